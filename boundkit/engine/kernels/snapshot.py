"""What numba freezes when it compiles a user's function: all that it reads besides its argument."""

import builtins
import dis
import inspect
import math
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np
from numba.extending import is_jitted

_LIBRARIES = builtins, math, np
_NOTHING: Any = object()


class Untracked(Exception):
    """A function reads something that could change unnoticed."""


def snapshot(function: Callable[..., Any]) -> object:
    """A value that stays equal for as long as `function` computes the same; or raises Untracked."""
    if not inspect.isfunction(function):
        return _frozen(function)
    code, cells = function.__code__, function.__closure__ or ()
    scopes = {
        "LOAD_GLOBAL": vars(builtins) | function.__globals__,
        "LOAD_DEREF": dict(zip(code.co_freevars, (c.cell_contents for c in cells), strict=True)),
    }
    defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
    return code, _frozen((*defaults, *_reads(code, scopes)))


def _reads(code: CodeType, scopes: dict[str, dict[str, Any]]) -> Iterator[Any]:
    """The value of each outer variable in the code, and of `module.name` in place of a module."""
    steps = (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    value = _NOTHING
    for step in steps:
        if inspect.ismodule(value) and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            value = getattr(value, step.argval, _NOTHING)
            continue
        if value is not _NOTHING:
            yield value
        value = scopes.get(step.opname, {}).get(step.argval, _NOTHING)
        if isinstance(step.argval, CodeType):
            yield from _reads(step.argval, scopes)


def _frozen(value: Any) -> object:
    if isinstance(value, tuple):
        return type(value), *map(_frozen, value)
    if value is None or type(value) in (bool, int, float, complex, str):
        return repr(value)
    if (type(value) is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufc":
        return value.dtype, value.shape, value.tobytes()
    if is_jitted(value):  # it runs what it has compiled, whoever calls it
        versions: Any = value.overloads.values()
        return value, *(version.library for version in versions)
    name = getattr(value, "__name__", "")
    if callable(value) and any(vars(library).get(name) is value for library in _LIBRARIES):
        return value
    raise Untracked
