"""results.json: the envelope that every kind of results shares, and its strict JSON."""

import json
import math
import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from boundkit.algorithms import Algorithm
from boundkit.terms import InputError

FORMAT_VERSION = 1
KINDS = ("verify", "check", "experiment")
Results = dict[str, Any]
Record = dict[str, Any]  # one entry of a list in the results

# The packages that a number can depend on.
_PACKAGES = (
    "boundkit",
    "hypothesis",
    "numba",
    "numpy",
    "python-flint",
    "scikit-learn",
    "scipy",
    "sympy",
)
_SHAPE = {
    "title": str,
    "study": dict,
    "versions": dict,
    "data": list,
    "statements": list,
    "checks": list,
}
_LARGEST = 200 * 2**20


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {p: metadata.version(p) for p in _PACKAGES}


def envelope(
    kind: str,
    title: str,
    study: Mapping[str, Any],
    *,
    data: Sequence[Mapping[str, Any]] = (),
    statements: Sequence[Mapping[str, Any]] = (),
    checks: Sequence[Mapping[str, Any]] = (),
    **own: Any,
) -> Results:
    """The results of a study, just as they will be read back; `own` are the keys of its kind."""
    head = {"format_version": FORMAT_VERSION, "kind": kind, "title": title, "study": study}
    body = {"versions": versions(), "data": data, "statements": statements, "checks": checks}
    results: Results = jsonable(head | body | own)
    return results


def jsonable(value: Any) -> Any:
    """`value` in JSON's own types. NaN and infinity become None, and a path its last part."""
    match value:
        case np.ndarray() | np.generic():
            return jsonable(value.tolist())
        case float():
            return value if math.isfinite(value) else None
        case str() | Algorithm():
            return str(value)
        case None | int():
            return value
        case PurePath():
            return value.name
        case Mapping():
            return {str(key): jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [jsonable(item) for item in value]
    raise TypeError(f"a {type(value).__name__} cannot go into JSON")


def to_json(results: Mapping[str, Any]) -> str:
    """Strict JSON with one record to a line: small, and it makes a readable diff."""

    def write(value: Any) -> str:
        return json.dumps(value, allow_nan=False)

    def entry(key: str, value: Any) -> str:
        if isinstance(value, list) and value:
            return f" {write(key)}: [\n  " + ",\n  ".join(map(write, value)) + "\n ]"
        return f" {write(key)}: {write(value)}"

    return "{\n" + ",\n".join(entry(*item) for item in jsonable(results).items()) + "\n}\n"


def read_results(path: Path) -> Results:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > _LARGEST:
        raise InputError(f"{path} is larger than the {_LARGEST >> 20} MB that results can be")
    try:
        results = jsonable(json.loads(content))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    return validated(results, str(path))


def validated(results: object, name: str) -> Results:
    """`results`, if it has the envelope that this version writes."""
    if not isinstance(results, dict) or "format_version" not in results:
        raise InputError(f"{name} is not a boundkit results file: it has no format_version")
    if results["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{name} has format_version {results['format_version']!r:.40}, "
            f"and this boundkit reads only {FORMAT_VERSION}"
        )
    if results.get("kind") not in KINDS:
        raise InputError(f"{name} is damaged: its kind is not one of {', '.join(KINDS)}")
    for key, shape in _SHAPE.items():
        if not isinstance(results.get(key), shape):
            raise InputError(f"{name} is damaged: {key} is missing or is not a {shape.__name__}")
    return results
