"""Runs jobs in this process, on local processes or on a Dask cluster, to the same values."""

import hashlib
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

from boundkit.checks.results import versions
from boundkit.terms import InputError, WorkerCrash

Job = Callable[[], bytes]
Finished = Generator[tuple[int, bytes], None, None]

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# The limit on threads and the precision of ball arithmetic belong to a whole process.
_ALONE = threading.RLock()
_ATTEMPTS = 3
_PATIENCE = 5  # seconds to reach a scheduler
_RESUME = "the same command resumes from the finished jobs"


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


def _perform(job: Job) -> bytes:
    # A threaded BLAS sums in another order. SciPy has a BLAS of its own, and a limit reaches only
    # the libraries that are loaded.
    import scipy.linalg  # noqa: F401

    with _ALONE, threadpool_limits(1):
        return job()


@dataclass
class _Packed:
    """Unpickled only when it is called: a pool would take an error there for a worker's death."""

    job: Job

    def __call__(self) -> bytes:
        return self.job()

    def __reduce__(self) -> tuple[object, ...]:
        return partial, (_unpack_and_call, cloudpickle.dumps(self.job))


def _unpack_and_call(packed: bytes) -> bytes:
    job: Job = pickle.loads(packed)
    return job()


def _on_processes(jobs: Sequence[Job], count: int) -> Finished:
    # Unlike the standard pool, loky's does not import the user's script again in each worker.
    from joblib.externals.loky import ProcessPoolExecutor

    # loky renews a worker whose memory has grown, as it does when kernels compile.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    waiting, failures = dict(enumerate(jobs)), 0
    lifeline, _held = Pipe(duplex=False)
    while waiting:
        pool = ProcessPoolExecutor(count, initializer=_serve, initargs=(lifeline,), env=_ONE_THREAD)
        try:
            with _interrupts_blocked():
                futures = {pool.submit(_perform, _Packed(job)): i for i, job in waiting.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
                del waiting[futures[future]]
                failures = 0
        except BrokenExecutor as error:
            failures += 1
            if failures == _ATTEMPTS:
                raise WorkerCrash(
                    f"a worker died {_ATTEMPTS} times in a row, perhaps for want of memory; "
                    f"try fewer `workers` ({_RESUME})"
                ) from error
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process started here inherits the block, so Ctrl-C cannot catch it while it imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it: only it holds the pipe's other end."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    if find_spec("distributed") is None:
        raise InputError('`scheduler` needs Dask: pip install "dask[distributed]"')
    distributed = import_module("distributed")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, AssertionError) as error:
        raise InputError(f"`scheduler` {address} cannot be reached: {error}") from error
    with _silenced(logging.getLogger("distributed.client")), client:
        if not client.nthreads():
            warnings.warn(f"the scheduler {address} has no workers; waiting for one", stacklevel=1)
        # Inside a partial, Dask cannot mistake a job's arguments for tasks or keys.
        calls = [partial(_perform_as, fingerprint(), _Packed(job)) for job in jobs]
        futures = {client.submit(call, pure=False, priority=-i): i for i, call in enumerate(calls)}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
        except distributed.KilledWorker as error:
            raise WorkerCrash(f"workers of `scheduler` keep dying on one job; {_RESUME}") from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise WorkerCrash(f"`scheduler` {address} was lost; {_RESUME}") from error


@contextmanager
def _silenced(logger: logging.Logger) -> Iterator[None]:
    """Dask's client logs a traceback for the failures that are reported here in one line."""
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _perform_as(expected: str, job: Job) -> bytes:
    if fingerprint() != expected:
        raise InputError("a worker of `scheduler` has another version of boundkit or its libraries")
    return _perform(job)
