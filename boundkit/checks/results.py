"""The schema of what is stored: findings, statements and results, with their strict JSON."""

import json
import math
import platform
from collections.abc import Callable, Iterator, Mapping
from importlib import metadata
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
import pydantic
from pydantic import BeforeValidator, JsonValue, ValidationInfo

from boundkit.algorithms import Algorithm
from boundkit.terms import InputError, Verdict, suggestion

FORMAT_VERSION = 1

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
_LARGEST_MB = 200
_OMITTED = object()
_KEEP_UNKNOWN = object()
_T = TypeVar("_T")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {p: metadata.version(p) for p in _PACKAGES}


def jsonable(value: Any) -> Any:
    """`value` in JSON's own types. NaN and infinity become None, and a path its last part."""
    match value:  # the commonest first, as a test for an abstract class is slow
        case float():
            return float(value) if math.isfinite(value) else None
        case None | int():
            return value
        case list() | tuple():
            return [jsonable(item) for item in value]
        case str() | Algorithm():
            return str(value)
        case Mapping():
            return {str(key): jsonable(item) for key, item in value.items()}
        case np.ndarray() | np.generic():
            return jsonable(value.tolist())
        case pydantic.BaseModel():
            return jsonable(value.model_dump())
        case PurePath():
            return value.name
    raise TypeError(f"a {type(value).__name__} cannot go into JSON")


def _finite(value: object) -> object:
    return None if isinstance(value, float | np.floating) and not np.isfinite(value) else value


def _listed(value: object) -> object:
    return value if np.iterable(value) and not isinstance(value, str | Mapping) else [value]


# A number that may be undefined: NaN and infinity become None. A plain `float` refuses them.
Number = Annotated[float | None, BeforeValidator(_finite)]
# Free-form content, such as a witness.
JsonObject = Annotated[dict[str, JsonValue], BeforeValidator(jsonable)]
# `x: Omissible[int] = None` is written only if it was given, even as None.
Omissible = Annotated[_T | None, _OMITTED]
# A list, or one item that stands for a list of it.
Several = Annotated[list[_T], BeforeValidator(_listed)]


def checked_by(check: Callable[..., object], **limits: object) -> BeforeValidator:
    """`whole`, `real` or `choice` on a field: `Annotated[int, checked_by(whole, least=2)]`."""
    return BeforeValidator(lambda value, info: check(info.field_name, value, **limits))


class Model(pydantic.BaseModel):
    """Frozen, and written in the order of its fields. Only stored results may have other keys."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="allow", allow_inf_nan=False, defer_build=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, content: object, info: ValidationInfo) -> object:
        if isinstance(content, Mapping) and info.context is not _KEEP_UNKNOWN:
            for key in content:
                if not any(key in (x, y.alias) for x, y in cls.model_fields.items()):
                    raise InputError(
                        f"unknown key {key!r:.60}{suggestion(str(key), cls.model_fields)}"
                    )
        return content

    @pydantic.model_serializer(mode="wrap")
    def _omit(self, write: pydantic.SerializerFunctionWrapHandler) -> dict[str, object]:
        content: dict[str, object] = write(self)
        for name, field in type(self).model_fields.items():
            if _OMITTED in field.metadata and name not in self.model_fields_set:
                content.pop(name, None)
        return content


class Checkpointed(Model):
    """A record whose every list of numbers, at any depth, has one for each checkpoint."""

    @pydantic.model_validator(mode="after")
    def _one_length(self) -> Self:
        if len(lengths := set(_lengths(self))) > 1 or 0 in lengths:
            raise InputError("its lists of numbers are empty, or differ in length")
        return self


def _lengths(value: object) -> Iterator[int]:
    if isinstance(value, Model):
        value = {name: getattr(value, name) for name in type(value).model_fields}
    if isinstance(value, dict):
        yield from (length for item in value.values() for length in _lengths(item))
    elif isinstance(value, list) and not any(isinstance(item, str) for item in value):
        yield len(value)


class Unknown(Model):
    name: str  # as in a line's `claim`
    latex: str
    meaning: str


class ProofLine(Model):
    name: str
    kind: str
    follows: bool
    formula: Omissible[str] = None  # of the textbook rule that `kind` names
    claim: Omissible[str] = None  # what the line shows, as text
    latex: Omissible[str] = None  # the same, typeset
    unknowns: Omissible[list[Unknown]] = None  # those that no earlier line has
    premises: Omissible[list[int]] = None  # the lines that it follows from, counted from 1
    cites: Omissible[str] = None  # the id of a statement whose proof has lines of its own


class Finding(Model):
    """What one kind of evidence (`method`) says of one statement: an entry of `checks`."""

    statement: str  # its id
    method: str
    of_calculator: Omissible[bool] = None  # about the calculator, so no verdict on the statement
    verdict: Verdict
    summary: str
    share: Omissible[Number] = None  # the largest ratio of the left side to the right
    steps: Omissible[list[ProofLine]] = None
    trusted: Omissible[int] = None  # the facts that a proof rests on, with those of what it cites
    witness: Omissible[JsonObject] = None


class StatementText(Model):
    """A statement as it is printed. `formula`, `where` and `conditions` are LaTeX."""

    id: str
    title: str
    source: str
    edition: str
    sound: bool  # false if it is known to be false
    formula: str
    text: str
    where: list[str]
    conditions: list[str]
    assumptions: list[str]
    erratum: str
    note: Omissible[str] = None  # how it differs from what its source prints
    derived: Omissible[dict[str, str]] = None  # of a rate; None if it is only quoted
    algorithms: Omissible[list[str]] = None  # this and the next two, of a claim of `check`
    where_text: Omissible[list[str]] = None
    conditions_text: Omissible[list[str]] = None


class StatementRecord(StatementText):
    verdict: Verdict


class DataRecord(Model):
    name: str
    sha256: str
    bundled: Omissible[bool] = None  # true if it needs no file
    summary: Omissible[str] = None
    rows: Omissible[int] = None


class PaperRecord(Model):
    """A user's paper. `file` is a name to ask for, and is never opened; None if it had no file."""

    id: str
    file: str | None
    fingerprint: str


class Results(Model):
    """What every results.json has. Each kind narrows `kind` and `study`, and adds its own keys."""

    format_version: Literal[1] = 1
    kind: str
    title: str
    study: Model
    versions: dict[str, str]
    papers: list[PaperRecord] = pydantic.Field(default=[], exclude_if=lambda papers: not papers)
    data: list[DataRecord]
    statements: list[StatementRecord]
    checks: list[Finding]


def parse(model: type[_T], content: object, name: str = "", *, keep_unknown: bool = False) -> _T:
    """`content` as a `model`, or one line on its first fault, which starts with `name`.

    With no name, the keys are a function's arguments, and the line has them in backticks.
    """
    context = _KEEP_UNKNOWN if keep_unknown else None
    try:
        return pydantic.TypeAdapter(model).validate_python(content, context=context)
    except pydantic.ValidationError as error:
        line = _explain(error, arguments=not name)
        raise InputError(f"{name}: {line.replace('`', '')}" if name else line) from error


def _explain(error: pydantic.ValidationError, *, arguments: bool) -> str:
    fault = error.errors()[0]
    keys = [key for key in fault["loc"] if isinstance(key, str)]
    path = "".join(f"[{x}]" if isinstance(x, int) else f".{x:.60}" for x in fault["loc"])
    place = f"`{keys[0]}`" if len(keys) == 1 and arguments else path.removeprefix(".")
    match fault["type"]:
        case "missing":
            return f"{place} is missing"
        case "value_error":
            reason = str(fault["ctx"]["error"])
            if keys and reason.startswith(f"`{keys[-1]}` "):
                return place + reason.removeprefix(f"`{keys[-1]}`")
            return f"{place}: {reason}" if place else reason
        case "too_short" if fault["ctx"]["min_length"] == 1:
            return f"{place} must not be empty"
        case "too_long":
            wanted = f"must have at most {fault['ctx']['max_length']} items"
        case "model_type" | "dict_type":
            wanted = "must be a table"
        case _:
            wanted = fault["msg"].replace("Input should", "must").partition(", unable")[0]
    return f"{place or 'it'} {wanted}, got {fault['input']!r:.60}"


def load(
    path: Path,
    loads: Callable[[str], object] = json.loads,
    *,
    form: str = "JSON",
    most_mb: int = _LARGEST_MB,
) -> object:
    """The content of a file, for `parse`."""
    try:
        with path.open("rb") as file:
            content = file.read((most_mb << 20) + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > most_mb << 20:
        raise InputError(f"cannot read {path}: it is larger than {most_mb} MB")
    try:
        return loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {form}: {error}") from error


def require_format(version: object, name: str) -> None:
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name} has format_version {version!r:.40}, "
            f"and this boundkit reads only {FORMAT_VERSION}"
        )


def parse_results(content: object, name: str, kinds: Mapping[str, type[Results]]) -> Results:
    """Stored results, as the model of their kind. Keys that it does not know are kept."""
    if not isinstance(content, Mapping) or "format_version" not in content:
        raise InputError(f"{name} is not a boundkit results file: it has no format_version")
    require_format(content["format_version"], name)
    if content.get("kind") == "witness":
        raise InputError(f"{name} is a witness, and no results file: give it to check --replay")
    if content.get("kind") not in list(kinds):
        raise InputError(f"{name} is damaged: its kind is not one of {', '.join(kinds)}")
    return parse(kinds[content["kind"]], content, f"{name} is damaged", keep_unknown=True)


def to_json(results: Model | Mapping[str, Any]) -> str:
    """Strict JSON with one record to a line: small, and it makes a readable diff."""

    def write(value: Any) -> str:
        return json.dumps(value, allow_nan=False)

    def entry(key: str, value: Any) -> str:
        if isinstance(value, list) and value:
            return f" {write(key)}: [\n  " + ",\n  ".join(map(write, value)) + "\n ]"
        return f" {write(key)}: {write(value)}"

    return "{\n" + ",\n".join(entry(*item) for item in jsonable(results).items()) + "\n}\n"
