"""A hash of a value and of the code behind it, which is the same in every process.

A pickle will not do: its bytes vary with the order of sets and with which parts are shared, it
gives a user's class a random id, and it holds only the name of code that can be imported.
"""

import hashlib
import io
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType, ModuleType

import cloudpickle
import joblib
import numpy as np
import sympy
from sympy.core.function import UndefinedFunction


def digest(value: object) -> str:
    pickler = cloudpickle.Pickler(io.BytesIO())
    seen: dict[int, tuple[object, str]] = {}  # holds each object, so that its id is not reused
    dummies: dict[sympy.Dummy, int] = {}

    def visit(x: object) -> str:
        if x is None or type(x) in (bool, int, float, str, bytes):
            return repr(x)
        if isinstance(x, sympy.Dummy):  # its own index is random
            x = [x.name, sorted(x.assumptions0.items()), dummies.setdefault(x, len(dummies))]
        if id(x) not in seen:
            seen[id(x)] = x, f"a circle back to a {type(x).__name__}"
            parts = [visit(part) for part in _parts(x, pickler)]
            text = repr([type(x).__name__, sorted(parts) if type(x) in (set, frozenset) else parts])
            seen[id(x)] = x, hashlib.sha256(text.encode()).hexdigest()[:32]
        return seen[id(x)][1]

    return visit([value])


def _parts(x: object, pickler: cloudpickle.Pickler) -> list[object]:
    """What cloudpickle would rebuild `x` from, with the source of any module that it imports."""
    if isinstance(x, list | tuple | set | frozenset) and type(x).__module__ == "builtins":
        return list(x)
    if type(x) is dict:
        return list(x.items())
    if isinstance(x, np.ndarray):
        return [joblib.hash(x, "sha1")]
    if isinstance(x, UndefinedFunction):  # a class, whose assumptions are kept in a random order
        return [x.name, sorted(x.default_assumptions.items())]
    if isinstance(x, ModuleType):
        return [x.__name__, Path(file).read_bytes() if (file := vars(x).get("__file__")) else None]
    if isinstance(x, type | FunctionType):
        reduced = pickler.reducer_override(x)
        name: list[object] = [x.__module__, x.__qualname__]
        if reduced is NotImplemented or len(reduced) < 3:  # it is imported by its name
            own = x.__module__.partition(".")[0] == "boundkit"  # workers.fingerprint covers these
            return name if own else [*name, sys.modules.get(x.__module__)]
        return [*name, x.__bases__ if isinstance(x, type) else x.__code__, reduced[2]]
    if is_dataclass(x) and hasattr(x, "__dict__"):  # whatever it has cached, however it pickles
        cached = {k for k in vars(x) if isinstance(getattr(type(x), k, None), cached_property)}
        return [type(x), {k: item for k, item in vars(x).items() if k not in cached}]
    reduce = pickler.dispatch_table.get(type(x))
    reduced = reduce(x) if reduce else x.__reduce_ex__(4)
    if isinstance(reduced, str):  # a global's name, such as a compiled function's
        return [reduced, sys.modules.get(getattr(x, "__module__", ""))]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
