"""Running the study of a results file again, and comparing the numbers."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from math import isclose
from pathlib import Path
from typing import Any, Literal

from boundkit.api.papers import Papers, library
from boundkit.api.report import (
    PathLike,
    Stored,
    read_results,
    results_file,
    study_runner,
    write_report,
)
from boundkit.checks.results import Results, Several, jsonable, parse
from boundkit.report.text import printable
from boundkit.terms import InputError

# Another processor sums in another order; on one machine the numbers repeat to the last bit.
TOLERANCE = 1e-6
_NOT_COMPARED = ("versions", "timings")
# The places of sentences, the list of symbols and a proof's lines, which vary by version.
_WORDING = re.compile(r"(.*\.)?(summary|erratum|title|y_label)|notation|checks\[\d+\]\.steps")
_Change = Literal["rounding", "wording", "value"]


@dataclass(frozen=True)
class Replay:
    results: dict[str, Any]  # the content of the new results.json
    identical: bool
    differences: tuple[str, ...]  # beyond the tolerance, each with its place in results.json
    changed_versions: tuple[str, ...]
    reworded: tuple[str, ...]  # the places of other sentences, and of keys that are new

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
        if self.reworded:
            places = ", ".join(self.reworded[:3]) + ", ..." * (len(self.reworded) > 3)
            lines.append(f"New or reworded, and not compared ({len(self.reworded)}): {places}")
        if self.changed_versions:
            lines.append(f"Versions have changed: {', '.join(self.changed_versions)}.")
        return "\n".join(map(printable, lines))


def replay(
    results: Stored,
    out: PathLike | None = None,
    *,
    data: PathLike | Sequence[PathLike] = (),
    paper: Papers = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Replay:
    """Run the study stored in `results` again, and write its report to the folder `out`.

    `data` are the files that the study read, under any names and in any order. `paper` is what
    the study was given as `paper`: no code is loaded because `results` names it.
    """
    old = read_results(results)
    source = None if isinstance(results, Mapping) else results_file(results).resolve()
    if out is not None and source == Path(out, "results.json").resolve():
        raise InputError(f"`out` {out} holds the results being replayed; choose another folder")
    files, papers = _matched(old, parse(Several[Path], data, "data")), library(paper)
    if missing := [x for x in old.papers if all(x.id != own.id for own in papers.own)]:
        names = printable(", ".join(x.file or x.id for x in missing))
        raise InputError(f"the study used {names:.200}; read it, then give it with `paper`")
    rerun = import_module(f"boundkit.api.{old.kind}").replay
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="replay"
    ) as runner:
        new = rerun(old, data=files, runner=runner, library=papers)
        if out is not None:
            write_report(new, out)
    changes = list(_changes(jsonable(old), jsonable(new), ""))
    return Replay(
        jsonable(new),
        identical=not changes,
        differences=tuple(line for kind, line in changes if kind == "value"),
        changed_versions=tuple(
            f"{package} {old.versions[package]} to {version}"
            for package, version in new.versions.items()
            if old.versions.get(package, version) != version
        ),
        reworded=tuple(line for kind, line in changes if kind == "wording"),
    )


def _matched(results: Results, paths: list[Path]) -> list[Path]:
    """The file for each data set that is not bundled, found by its checksum."""
    wanted = [entry for entry in results.data if not entry.bundled]
    found = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"`data` {path} cannot be read: {error.strerror}") from error
        if all(entry.sha256 != checksum for entry in wanted):
            raise InputError(
                f"`data` {path} is not a file that the study read: its SHA-256 differs"
            )
        found[checksum] = path
    missing = [printable(entry.name) for entry in wanted if entry.sha256 not in found]
    if missing:
        raise InputError(f"the study read {', '.join(missing)}; give each with `data`")
    return [found[entry.sha256] for entry in wanted]


def _changes(old: object, new: object, place: str) -> Iterator[tuple[_Change, str]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{place}.{key}" if place else key
            if inner in _NOT_COMPARED:
                continue
            if key not in old or (_WORDING.fullmatch(inner) and old[key] != new.get(key)):
                yield "wording", inner
            else:
                yield from _changes(old[key], new.get(key, "absent"), inner)
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield "value", f"{place}: had {len(old)} entries, now {len(new)}"
            return
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _changes(before, after, f"{place}[{index}]")
    elif old != new:
        close = (
            isinstance(old, float)
            and isinstance(new, float)
            and isclose(old, new, rel_tol=TOLERANCE)
        )
        yield "rounding" if close else "value", f"{place}: was {old!r:.70}, now {new!r:.70}"
