"""Running the study of a results file again, and comparing the numbers."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from boundkit.api.report import PathLike, load, study_runner, write_report
from boundkit.checks.results import Results, jsonable
from boundkit.report.text import printable
from boundkit.terms import InputError

# Another processor sums in another order; on one machine the numbers repeat to the last bit.
TOLERANCE = 1e-6
_NOT_COMPARED = ("versions", "timings")


@dataclass(frozen=True)
class Replay:
    results: Results
    identical: bool
    differences: tuple[str, ...]  # beyond the tolerance, each with its place in results.json
    changed_versions: tuple[str, ...]

    @property
    def agrees(self) -> bool:
        return not self.differences

    def __str__(self) -> str:
        if self.identical:
            lines = ["The replay agrees: every number and verdict is identical."]
        elif self.agrees:
            lines = [f"The replay agrees: every number is within a relative {TOLERANCE:g}."]
        else:
            count = len(self.differences)
            lines = [f"The replay differs in {count} place{'s' * (count > 1)}:"]
            lines += [f"  {line}" for line in self.differences[:10]] + ["  ..."] * (count > 10)
        if self.changed_versions:
            lines.append(f"Versions have changed: {', '.join(self.changed_versions)}.")
        return "\n".join(map(printable, lines))


def replay(
    results: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    data: Sequence[PathLike] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Replay:
    """Run the study stored in `results` again, and write its report to the folder `out`.

    `data` are the files that the study read, under any names and in any order.
    """
    from boundkit.report.render import blaming, compose

    old, name = load(results)
    with blaming(name):
        compose(old)
    if out is not None and Path(name).resolve() == (Path(out) / "results.json").resolve():
        raise InputError(f"`out` {out} holds the results being replayed; choose another folder")
    files = _matched(old, [Path(path) for path in data])
    rerun = import_module(f"boundkit.api.{old['kind']}").replay
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="replay"
    ) as runner:
        new = jsonable(rerun(old, data=files, runner=runner))
        if out is not None:
            write_report(new, out)
    before, after = ({k: v for k, v in r.items() if k not in _NOT_COMPARED} for r in (old, new))
    changed = [
        f"{package} {old['versions'][package]} to {version}"
        for package, version in new["versions"].items()
        if old["versions"].get(package, version) != version
    ]
    return Replay(new, before == after, tuple(_differences(before, after, "")), tuple(changed))


def _matched(results: Results, paths: list[Path]) -> list[Path]:
    """The file for each data set that is not bundled, found by its checksum."""
    wanted = [entry for entry in results["data"] if not entry.get("bundled")]
    found = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"`data` {path} cannot be read: {error.strerror}") from error
        if all(entry["sha256"] != checksum for entry in wanted):
            raise InputError(
                f"`data` {path} is not a file that the study read: its SHA-256 differs"
            )
        found[checksum] = path
    missing = [printable(entry["name"]) for entry in wanted if entry["sha256"] not in found]
    if missing:
        raise InputError(f"the study read {', '.join(missing)}; give each with `data`")
    return [found[entry["sha256"]] for entry in wanted]


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{place}.{key}" if place else key
            yield from _differences(old.get(key, "absent"), new.get(key, "absent"), inner)
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place}: had {len(old)} entries, now {len(new)}"
            return
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _differences(before, after, f"{place}[{index}]")
    elif old != new:
        numbers = isinstance(old, float) and isinstance(new, float)
        if not (numbers and math.isclose(old, new, rel_tol=TOLERANCE)):
            yield f"{place}: was {old!r:.70}, now {new!r:.70}"
