"""A long study as independent cells: run anywhere, saved as they finish, resumed on demand."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib

from boundkit.checks import workers
from boundkit.checks.files import drafts_in, write_atomically
from boundkit.terms import InputError

Progress = Callable[[float, float], None]  # cost done, cost in all
_SUFFIX = ".cell"


@dataclass(frozen=True)
class Cell:
    """`function(**arguments)`, whose value depends on nothing else.

    The function is at module level. The arguments are JSON-able or numpy arrays; a cell that reads
    a file takes the file's checksum too. The value comes back as `results.jsonable` makes it.
    `cost` is a guess at the relative time: dear cells start first, and weigh more in the progress.
    """

    name: str
    function: Callable[..., Any]
    arguments: Mapping[str, Any] = field(default_factory=dict)
    cost: float = 1.0


@dataclass(frozen=True)
class Runner:
    """Where cells run and are saved. No field changes a number."""

    folder: Path | None = None  # None saves nothing
    workers: int | None = None  # None is every core; 1 is this process
    scheduler: str | None = None
    progress: Progress = lambda done, total: None


def seed_for(seed: int, name: str) -> int:
    """A 63-bit seed from the name of the work, so that scheduling cannot change a result."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{name}".encode()).digest()[:8]) >> 1


def run_cells(cells: Sequence[Cell], runner: Runner | None = None) -> dict[str, Any]:
    """Each cell's value by its name, in the order of `cells`."""
    runner = runner or Runner()
    if len({cell.name for cell in cells}) < len(cells):
        raise ValueError("two cells have the same name")
    paths = _paths(cells, runner.folder) if runner.folder else {}
    values = {name: saved[0] for name, path in paths.items() if (saved := _load(path))}
    waiting = sorted((c for c in cells if c.name not in values), key=lambda cell: -cell.cost)
    total = sum(cell.cost for cell in cells)
    done = sum(cell.cost for cell in cells if cell.name in values)
    runner.progress(done, total)
    jobs = [(cell.function, cell.arguments) for cell in waiting]
    with closing(workers.run(jobs, runner.workers, runner.scheduler)) as finished:
        for index, value in finished:
            cell = waiting[index]
            values[cell.name] = value
            if paths:
                _save(paths[cell.name], value)
            done += cell.cost
            runner.progress(done, total)
    return {cell.name: values[cell.name] for cell in cells}


def discard_cells(folder: Path) -> None:
    """Remove the saved cells, and the folder unless something else is in it."""
    for path in [*folder.glob(f"*{_SUFFIX}"), *drafts_in(folder)]:
        path.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def _paths(cells: Sequence[Cell], folder: Path) -> dict[str, Path]:
    """Each is named by a hash of all that its value depends on, so a stale cell is never found."""
    hashes: dict[int, str] = {}

    def hashed(array: object) -> str:  # many cells share one large array
        if id(array) not in hashes:
            hashes[id(array)] = joblib.hash(array, "sha1")
        return hashes[id(array)]

    def file_name(cell: Cell) -> str:
        function = f"{cell.function.__module__}.{cell.function.__qualname__}"
        text = json.dumps([workers.fingerprint(), function, cell.arguments], default=hashed)
        return hashlib.sha256(text.encode()).hexdigest()[:32] + _SUFFIX

    return {cell.name: folder / file_name(cell) for cell in cells}


def _load(path: Path) -> list[Any]:
    """The saved value in a list, or an empty list if it is absent or unreadable."""
    try:
        return [json.loads(path.read_bytes())["value"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _save(path: Path, value: Any) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps({"value": value}).encode())
    except OSError as error:
        raise InputError(f"cannot save progress in {path.parent}: {error.strerror}") from error
