"""A long study as independent jobs: run anywhere, saved as they finish, resumed on demand."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import TypeAdapter

from boundkit.checks import workers
from boundkit.checks.files import drafts_in, write_atomically
from boundkit.checks.results import jsonable
from boundkit.terms import InputError

Progress = Callable[[float, float], None]  # cost done, cost in all
Value = TypeVar("Value", covariant=True)
_SUFFIX = ".job"


@dataclass(frozen=True)
class Job(Generic[Value]):
    """`function(**arguments)`, whose value depends on nothing else.

    The arguments are whatever cloudpickle takes; a job that reads a file takes its checksum too.
    The value travels as JSON, in which NaN and infinity are None, and is rebuilt as the function's
    return annotation says, so that it has one form whether it is fresh or resumed.
    `cost` is a guess at the relative time: dear jobs start first, and weigh more in the progress.
    """

    name: str
    function: Callable[..., Value]
    arguments: Mapping[str, object] = field(default_factory=dict)
    cost: float = 1.0


@dataclass(frozen=True)
class Runner:
    """Where jobs run and are saved. No field changes a number."""

    folder: Path | None = None  # None saves nothing
    workers: int | None = None  # None is every core; 1 is this process
    scheduler: str | None = None
    progress: Progress = lambda done, total: None


def seed_for(seed: int, name: str) -> int:
    """A 63-bit seed from the name of the work, so that scheduling cannot change a result."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{name}".encode()).digest()[:8]) >> 1


def run_jobs(jobs: Sequence[Job[Value]], runner: Runner | None = None) -> dict[str, Value]:
    """Each job's value by its name, in the order of `jobs`."""
    runner = runner or Runner()
    if len({job.name for job in jobs}) < len(jobs):
        raise ValueError("two jobs have the same name")
    paths = _paths(jobs, runner.folder) if runner.folder else {}
    texts = {name: text for name, path in paths.items() if (text := _load(path))}
    waiting = sorted((job for job in jobs if job.name not in texts), key=lambda job: -job.cost)
    total = sum(job.cost for job in jobs)
    done = sum(job.cost for job in jobs if job.name in texts)
    runner.progress(done, total)
    calls = [partial(_computed, job) for job in waiting]
    with closing(workers.run(calls, runner.workers, runner.scheduler)) as finished:
        for index, text in finished:
            job = waiting[index]
            texts[job.name] = text
            if paths:
                _save(paths[job.name], text)
            done += job.cost
            runner.progress(done, total)
    return {job.name: _schema(job.function).validate_json(texts[job.name]) for job in jobs}


def discard_jobs(folder: Path) -> None:
    """Remove the saved jobs, and the folder unless something else is in it."""
    for path in [*folder.glob(f"*{_SUFFIX}"), *drafts_in(folder)]:
        path.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


@lru_cache
def _schema(function: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function, include_extras=True).get("return", Any))


def _computed(job: Job[object]) -> bytes:
    value = job.function(**job.arguments)
    plain = _schema(job.function).dump_python(value, warnings=False)
    return json.dumps(jsonable(plain)).encode()


def _paths(jobs: Sequence[Job[object]], folder: Path) -> dict[str, Path]:
    """Each is named by a hash of all that its value depends on, so a stale job is never found."""
    from boundkit.checks.digest import digest  # it loads sympy, which a worker may not need

    shared = {id(x): x for job in jobs for x in (job.function, *job.arguments.values())}
    digests = {key: digest(x) for key, x in shared.items()}

    def file_name(job: Job[object]) -> str:
        arguments = {name: digests[id(x)] for name, x in job.arguments.items()}
        return digest([workers.fingerprint(), digests[id(job.function)], arguments]) + _SUFFIX

    return {job.name: folder / file_name(job) for job in jobs}


def _sealed(path: Path, text: bytes) -> bytes:
    """A saved job: a line with the checksum of its name and value, then the value."""
    return hashlib.sha256(path.name.encode() + text).hexdigest().encode() + b"\n" + text


def _load(path: Path) -> bytes | None:
    """The saved value, unless it is absent or is not just as it was written."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    text = content.partition(b"\n")[2]
    return text if content == _sealed(path, text) else None


def _save(path: Path, text: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _sealed(path, text))
    except OSError as error:
        raise InputError(f"cannot save progress in {path.parent}: {error.strerror}") from error
