"""How kernels are compiled, cached, announced and interrupted."""

import hashlib
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, which would cost more than a small
# sum. They use no fast-math: the order of every sum is the one written.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
INLINED: Any = {**_OPTIONS, "forceinline": True}
_SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "plan.py"]
_EDITION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:10]
_LONG = 2e7  # multiplications; a thread costs as much as a million of them

_log = logging.getLogger(__name__)
_entries: set[object] = set()


def entry(function: _Function) -> _Function:
    """A kernel that Python calls: compiled at first use for the types it meets, and cached.

    numba caches beside the package or, if it cannot write there, in the user's cache folder.
    """
    # numba notices a change only in the entry's own file, so the cache is named after them all.
    function.__qualname__ += f"_{_EDITION}"
    try:
        compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder can be written
        compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    _entries.add(compiled)
    return cast(_Function, compiled)


def inner(function: _Function) -> _Function:
    """A function that only kernels call."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: _Function) -> _Function:
    return register_jitable(**INLINED)(function)


def method(name: str) -> Callable[..., Any]:
    """A function for kernels that runs the method `name` of its first argument, a named tuple.

    The choice is made while compiling, so only the classes that a call uses are compiled.
    """

    def call(owner: Any, *arguments: Any) -> Any:
        return getattr(owner, name)(*arguments)

    def choose(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, name)

    overload(call, jit_options=INLINED, strict=False)(choose)
    return call


def interruptible(kernel: Callable[..., None], work: float, *arguments: Any) -> None:
    """Call kernel(*arguments, cancelled) so that Ctrl-C, which compiled code ignores, stops it."""
    cancelled = np.zeros(1, np.bool_)
    if work < _LONG:
        kernel(*arguments, cancelled)
        return
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(kernel, *arguments, cancelled).result()
        finally:
            cancelled[0] = True


class _Announcer(event.Listener):
    """numba raises this event only when its cache has nothing to offer."""

    said = False

    def on_start(self, happening: Any) -> None:
        if not self.said and happening.data["dispatcher"] in _entries:
            self.said = True
            _log.warning("boundkit: compiling kernels, a few seconds each; later runs reuse them")

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
