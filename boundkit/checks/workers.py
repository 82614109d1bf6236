"""Runs jobs in this process, on loky's processes or on a Dask cluster, to the same values."""

import gc
import hashlib
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

import cloudpickle
from joblib.externals import loky
from threadpoolctl import threadpool_limits

from boundkit.checks.results import versions
from boundkit.terms import InputError, WorkerCrash

Call = Callable[[], bytes]
_Submit = Callable[[Call], Future[bytes]]

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# The limit on threads and the precision of ball arithmetic belong to a whole process.
_ALONE = threading.RLock()
_ATTEMPTS = 3
_PATIENCE = 5  # seconds to reach a scheduler
_RESUME = "the same command resumes from the finished jobs"


def run(
    calls: Sequence[Call], workers: int | None, scheduler: str | None
) -> Generator[tuple[int, bytes], None, None]:
    """Each call's index and value as it finishes. Closing the generator stops the work."""
    processes = min(workers or loky.cpu_count(), len(calls))
    if processes <= 1 and not scheduler:
        yield from enumerate(map(_perform, calls))
        return
    waiting, losses = dict(enumerate(calls)), 0
    while waiting:
        if losses == _ATTEMPTS:
            raise WorkerCrash(
                f"a worker died {_ATTEMPTS} times in a row, perhaps for want of memory; "
                f"try fewer `workers` ({_RESUME})"
            )
        pool = _cluster(scheduler) if scheduler else _processes(processes)
        with suppress(BrokenExecutor), pool as submit:
            futures = {submit(_Packed(call)): index for index, call in waiting.items()}
            finished: SimpleQueue[Future[bytes]] = SimpleQueue()
            for future in futures:
                future.add_done_callback(finished.put)
            while waiting:
                future = finished.get()
                yield futures[future], future.result()
                del waiting[futures[future]]
                losses = 0
        losses += 1


@cache
def fingerprint() -> str:
    """A hash of the package's source and of the versions of what it computes with."""
    return source_hash(Path(__file__).parents[1], versions())


def source_hash(package: Path, installed: Mapping[str, str]) -> str:
    paths = sorted([*package.rglob("*.py"), *package.rglob("*.toml")])
    files = {path.relative_to(package).as_posix(): path.read_bytes() for path in paths}
    return hashlib.sha256(repr([installed, files]).encode()).hexdigest()


def _perform(call: Call) -> bytes:
    # A threaded BLAS sums in another order. SciPy has a BLAS of its own, and a limit reaches only
    # the libraries that are loaded.
    import scipy.linalg  # noqa: F401

    with _ALONE, threadpool_limits(1):
        return call()


@dataclass
class _Packed:
    """Unpickled only when it is called: a pool would take an error there for a worker's death."""

    call: Call

    def __call__(self) -> bytes:
        return _perform(self.call)

    def __reduce__(self) -> tuple[object, ...]:
        return partial, (_unpack_and_perform, cloudpickle.dumps(self.call))


def _unpack_and_perform(packed: bytes) -> bytes:
    return _perform(pickle.loads(packed))


@contextmanager
def _processes(size: int) -> Iterator[_Submit]:
    """Unlike the standard pool, loky's does not import the user's script again in each worker."""

    def submit(call: Call) -> Future[bytes]:
        with _interrupts_blocked():
            future: Future[bytes] = pool.submit(call)
        return future

    # loky renews a worker whose memory has grown, as it does when kernels compile.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    lifeline, _held = Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(size, initializer=_serve, initargs=(lifeline,), env=_ONE_THREAD)
    try:
        yield submit
    finally:
        # Once it has killed the workers, loky's thread may look up a job that it has just dropped.
        hook = threading.excepthook
        threading.excepthook = lambda error: error.exc_type is KeyError or hook(error)
        try:
            pool.shutdown(kill_workers=True)
        finally:
            threading.excepthook = hook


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

    gc.set_threshold(100_000)  # or it would keep going through all that it has imported
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[_Submit]:
    def submit(call: Call) -> Future[bytes]:
        # Inside a partial, Dask cannot mistake a job's arguments for tasks or keys.
        task = partial(_call_as, fingerprint(), call)
        future: Future[bytes] = client.submit(task, pure=False, priority=next(priorities))
        return future

    if find_spec("distributed") is None:
        raise InputError('`scheduler` needs Dask: pip install "dask[distributed]"')
    distributed, priorities = import_module("distributed"), count(step=-1)
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, AssertionError) as error:
        raise InputError(f"`scheduler` {address} cannot be reached: {error}") from error
    # Dask's client logs a traceback for the failures that are reported here in one line.
    logger = logging.getLogger("distributed.client")
    before, logger.disabled = logger.disabled, True
    try:
        with client:
            if not client.nthreads():
                warnings.warn(
                    f"the scheduler {address} has no workers; waiting for one", stacklevel=1
                )
            yield submit
    except distributed.KilledWorker as error:
        raise WorkerCrash(f"workers of `scheduler` keep dying on one job; {_RESUME}") from error
    except (CancelledError, distributed.comm.CommClosedError) as error:
        raise WorkerCrash(f"`scheduler` {address} was lost; {_RESUME}") from error
    finally:
        logger.disabled = before


def _call_as(expected: str, call: Call) -> bytes:
    if fingerprint() != expected:
        raise InputError("a worker of `scheduler` has another version of boundkit or its libraries")
    return call()
