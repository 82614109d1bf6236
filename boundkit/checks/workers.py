"""Runs jobs in this process, on local processes or on a Dask cluster, to the same values."""

import hashlib
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from boundkit.checks.results import jsonable, versions
from boundkit.terms import InputError

Job = tuple[Callable[..., Any], Mapping[str, Any]]
Finished = Generator[tuple[int, Any], None, None]

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_ATTEMPTS = 3
_RESUME = "the same command resumes from the finished cells"


def run(jobs: Sequence[Job], workers: int | None, scheduler: str | None) -> Finished:
    """Each job's index and value as it finishes. Closing the generator stops the work."""
    count = min(workers or joblib.cpu_count(), len(jobs))
    if scheduler and jobs:
        yield from _on_cluster(jobs, scheduler)
    elif count > 1:
        yield from _on_processes(jobs, count)
    else:
        yield from enumerate(map(_perform, jobs))


@cache
def fingerprint() -> str:
    """A hash of the package's source and of the versions of what it computes with."""
    return source_hash(Path(__file__).parents[1], versions())


def source_hash(package: Path, installed: Mapping[str, str]) -> str:
    digest = hashlib.sha256(repr(installed).encode())
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.toml")]):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def _perform(job: Job) -> Any:
    # A threaded BLAS sums in another order. SciPy has a BLAS of its own, and a limit reaches only
    # the libraries that are loaded.
    import scipy.linalg  # noqa: F401

    function, arguments = job
    with threadpool_limits(1):
        return jsonable(function(**arguments))


def _on_processes(jobs: Sequence[Job], count: int) -> Finished:
    # Unlike the standard pool, loky's does not import the user's script again in each worker.
    from joblib.externals.loky import ProcessPoolExecutor

    waiting, failures = dict(enumerate(jobs)), 0
    while waiting:
        pool = ProcessPoolExecutor(
            count, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        try:
            futures = {pool.submit(_perform, job): index for index, job in waiting.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
                del waiting[futures[future]]
                failures = 0
        except BrokenExecutor as error:
            failures += 1
            if failures == _ATTEMPTS:
                raise InputError(
                    f"a worker died {_ATTEMPTS} times in a row, perhaps for want of memory; "
                    f"try fewer `workers` ({_RESUME})"
                ) from error
        finally:
            pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    if find_spec("distributed") is None:
        raise InputError('`scheduler` needs Dask: pip install "dask[distributed]"')
    distributed = import_module("distributed")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"`scheduler` {address} cannot be reached: {error}") from error
    with client:
        futures = {
            client.submit(_perform_as, fingerprint(), job, pure=False, priority=-i): i
            for i, job in enumerate(jobs)
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()


def _perform_as(expected: str, job: Job) -> Any:
    if fingerprint() != expected:
        raise InputError("a worker of `scheduler` has another version of boundkit or its libraries")
    return _perform(job)
