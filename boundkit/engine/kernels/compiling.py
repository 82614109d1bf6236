"""How kernels are compiled, cached, announced and interrupted."""

# mypy: disable-error-code="no-untyped-call"

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic, overload, register_jitable

from boundkit.engine.kernels.cache import cache_for

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, which would cost more than a small
# sum. They use no fast-math: the order of every sum is the one written.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
INLINED: Any = {**_OPTIONS, "forceinline": True}
_LONG = 2e7  # multiplications; a thread costs as much as a million of them

_log = logging.getLogger(__name__)
_entries: set[object] = set()


def entry(function: _Function, **options: bool) -> _Function:
    """A kernel that Python calls: compiled at first use for the types it meets, and cached."""
    settings = {**_OPTIONS, **options, "nogil": True, "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(**settings)(function)
    compiled._cache = cache_for(function)
    _entries.add(compiled)
    return cast(_Function, compiled)


def address(function: Callable[..., float], *examples: Any) -> int:
    """Compile and cache a function on its own, for arguments like these, to be run by `call_at`.

    numba optimises a callee again inside each of its callers, which would triple the wait.
    Nothing checks that the caller's types are these.
    """
    compiled: Any = entry(function, no_cpython_wrapper=True)
    kinds = tuple(map(numba.typeof, examples))
    compiled.compile(numba.float64(*kinds))
    result = compiled.overloads[kinds]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _typed_call(context: Any, address: Any, *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        callee = builder.inttoptr(
            values[0], convention.get_function_type(result, kinds).as_pointer()
        )
        arguments = [builder.extract_value(values[1], at) for at in range(len(kinds))]
        return convention.call_function(builder, callee, result, kinds, arguments)[1]

    return numba.float64(address, numba.types.StarArgTuple.from_types(kinds)), generate


call_at: Any = intrinsic(_typed_call)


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
            running = pool.submit(kernel, *arguments, cancelled)
            while not wait([running], timeout=0.1).done:  # on Windows no signal ends a wait
                pass
            running.result()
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


event.register("numba:compile", _Announcer())
