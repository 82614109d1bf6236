"""A study file: TOML, checked key by key, with the default study filling in what it omits."""

import json
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from importlib import resources
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from boundkit.algorithms import BUILT_IN, PointwiseSGD, named
from boundkit.checks.search.claim import parse_claim
from boundkit.problems.families import Family
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Task
from boundkit.terms import InputError, Verdict, choice, real, suggestion, whole
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import RATES
from boundkit.theory.statement import Statement

Study = dict[str, Any]
Check = Callable[[str, Any], Any]

MOST_PROBLEMS = 20_000
MOST_WORK = 10**12
_LARGEST_FILE = 2**20
_DEFAULT = tomllib.loads(resources.files(__package__).joinpath("default.toml").read_text("utf-8"))


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, got {value!r:.60}")
    return value


def _many(check: Check, *, empty: bool = False) -> Check:
    """A list, or one item that stands for a list of it."""

    def each(name: str, value: Any) -> list[Any]:
        items = value if isinstance(value, list | tuple) else [value]
        if not (items or empty):
            raise InputError(f"{name} must not be empty")
        return [check(name, item) for item in items]

    return each


def _table(checks: Mapping[str, Check], defaults: Mapping[str, Any]) -> Check:
    def table(name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise InputError(f"{name} must be a table, got {value!r:.60}")
        prefix = f"{name}." if name else ""
        for key in value:
            if key not in checks:
                raise InputError(
                    f"unknown key {prefix + str(key)!r:.60}{suggestion(str(key), checks)}"
                )
        full = {**defaults, **value}
        for key in checks.keys() - full.keys():
            raise InputError(f"{prefix}{key} is missing")
        return {key: check(prefix + key, full[key]) for key, check in checks.items()}

    return table


def _one_of(options: Any) -> Check:
    return lambda name, value: str(choice(name, value, options))


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _pattern(name: str, value: Any) -> str:
    known = [*STATEMENTS, *RATES]
    if not any(fnmatchcase(id, _text(name, value)) for id in known):
        raise InputError(f"{name} has {value!r:.60}, which matches no id{suggestion(value, known)}")
    return str(value)


_SIZES = _many(partial(whole, least=2, most=1e5))
_TRIALS = partial(whole, least=30, most=1e6)
_AXES = {
    "family": _many(_one_of(Family)),
    "task": _many(_one_of(Task)),
    "loss": _many(_one_of(LOSSES)),
    "algorithm": _many(_one_of(list(map(str, BUILT_IN)))),
    "n": _SIZES,
    "d": _many(partial(whole, least=1, most=100)),
    "eta": _many(partial(real, least=1e-12, most=100)),
}
_GRID = _AXES | {
    "T": partial(whole, least=1, most=1e6),
    "trials": _TRIALS,
    "neighbours": partial(whole, least=1),
}
_CLAIM = {
    "claim": _text,
    "name": _optional(_text),
    "assume": _optional(_text),
    "where": _many(_text, empty=True),
    "algorithm": _optional(_text),
}
# Records from outside tools. They are copied into the results, and cannot claim a proof.
_OUTSIDE = {
    "statement": _one_of(STATEMENTS),
    "method": _one_of(["pepit"]),
    "verdict": _one_of([Verdict.HOLDS, Verdict.INCONCLUSIVE, Verdict.REFUTED]),
    "summary": _text,
    "share": real,
}
_STUDY = _table(
    {
        "title": _text,
        "seed": whole,
        "error_rate": partial(real, least=1e-12, most=0.5),
        "statements": _many(_pattern, empty=True),
        "evidence": _many(_one_of(_DEFAULT["evidence"])),
        "examples": partial(whole, least=1, most=1e5),
        "sampled": _many(_table(_GRID, _DEFAULT["sampled"][0]), empty=True),
        "scaling": _table({"n": _SIZES, "trials": _TRIALS}, _DEFAULT["scaling"]),
        "claim": _many(_table(_CLAIM, dict.fromkeys(list(_CLAIM)[1:]) | {"where": []}), empty=True),
        "outside": _many(_table(_OUTSIDE, {}), empty=True),
        "include": _many(_text, empty=True),
    },
    _DEFAULT | {"claim": [], "outside": []},
)


def read_study(path: Path) -> Study:
    """The checked study of a file, with the records of the files that it includes."""
    content = _parse(path, tomllib.loads)
    try:
        study = _STUDY("", content)
        for name in study.pop("include"):
            records = _parse(path.parent / name, json.loads)
            study["outside"] += records if isinstance(records, list) else [records]
        return checked(study)
    except InputError as error:
        raise InputError(f"{path}: {error}".replace("`", "")) from error


def checked(content: Mapping[str, Any]) -> Study:
    """The study with every key present and valid. Checking it again changes nothing."""
    study: Study = _STUDY("", content)
    if study.pop("include"):
        raise InputError("include can only stand in a study file")
    if len(set(study["scaling"]["n"])) < 2:
        raise InputError("scaling.n needs two or more sample sizes")
    size = sum(prod(len(grid[axis]) for axis in _AXES) for grid in study["sampled"])
    if size > MOST_PROBLEMS:
        raise InputError(f"sampled has {size} problems, and the limit is {MOST_PROBLEMS}")
    for problem in problems(study):
        if named(problem["algorithm"]) == PointwiseSGD() and problem["task"] != Task.POINTWISE:
            raise InputError("sampled.algorithm pointwise-sgd needs the task pointwise")
        # A step visits each of the support's rows, or for a metric each pair of them.
        rows = (4 * problem["d"] + 8) ** (2 if problem["task"] == Task.METRIC else 1)
        runs = problem["trials"] * (1 + min(problem["neighbours"], problem["n"]))
        if runs * (problem["T"] * rows + problem["n"]) > MOST_WORK:
            raise InputError("sampled asks for hours on one problem: lower its T, trials or d")
    if study["claim"] and not {"exact", "sampled"} & {*study["evidence"]}:
        raise InputError("a claim needs exact or sampled among the evidence")
    names = [statement.id for statement in statements(study)]
    if len(set(names)) < len(names) or {x["name"] for x in study["claim"]} & {*STATEMENTS, *RATES}:
        raise InputError("each claim.name must differ from the others and from the built-in ids")
    if not names and not selected(study):
        raise InputError("the study has no statements and no claim")
    return study


def selected(study: Study) -> list[str]:
    """The ids of the built-in statements and rates that the study covers."""
    patterns = study["statements"]
    return [id for id in (*STATEMENTS, *RATES) if any(fnmatchcase(id, x) for x in patterns)]


def statements(study: Mapping[str, Any]) -> list[Statement]:
    """The study's claims, then its built-in statements."""
    claims = [
        parse_claim(x["claim"], x["assume"], x["where"], x["algorithm"], x["name"] or f"claim{i}")
        for i, x in enumerate(study["claim"], start=1)
    ]
    return [*claims, *(STATEMENTS[id] for id in selected(dict(study)) if id in STATEMENTS)]


def problems(study: Study) -> list[dict[str, Any]]:
    """One entry, with the keys of a grid, for each combination that the grids ask for."""
    found = [
        grid | dict(zip(_AXES, values, strict=True))
        for grid in study["sampled"]
        for values in product(*(grid[axis] for axis in _AXES))
    ]
    return list({str(problem): problem for problem in found}.values())


def _parse(path: Path, loads: Callable[[str], Any]) -> Any:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_FILE + 1)
        if len(text) > _LARGEST_FILE:
            raise ValueError("it is larger than 1 MB")
        return loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
