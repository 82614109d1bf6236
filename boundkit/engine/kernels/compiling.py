"""How kernels are compiled, joined, announced and interrupted."""

# mypy: disable-error-code="no-untyped-call"

import gc
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic

from boundkit.engine.kernels.cache import cache_for

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, which would cost more than a small
# sum. They may fuse a product with a sum, but keep the order of their arithmetic.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
FORCED_INLINE: Any = _OPTIONS | {"forceinline": True}
REORDERED = {"contract", "reassoc", "nsz"}  # the `fastmath` with which sums vectorise
_LONG = 2e7  # multiplications; a thread costs as much as a million of them

_log = logging.getLogger(__name__)
_entries: set[object] = set()
addresses: dict[object, int] = {}  # of each function that `address` has compiled


def entry(function: _Function, **options: Any) -> _Function:
    """A kernel that Python calls: compiled at first use for the types it meets, and cached."""
    compiled: Any = numba.njit(**_OPTIONS | options, nogil=True)(function)
    compiled._cache = cache_for(function)
    _entries.add(compiled)
    return cast(_Function, compiled)


def inner(function: _Function, **options: Any) -> _Function:
    """A function that only kernels call."""
    options = _OPTIONS | options | {"no_cpython_wrapper": True}
    return cast(_Function, numba.njit(**options)(function))


def summing(function: _Function) -> _Function:
    """An inner function that is free to reorder its sums."""
    return inner(function, fastmath=REORDERED)


def address(function: Callable[..., Any], *examples: Any, **options: Any) -> int:
    """Compile and cache a function on its own, for arguments like these.

    Kernels reach it by `value_at` if it returns a float, and by `run_at` if nothing; nothing checks
    their types. So one loop serves every loss, and numba does not optimise it again in each caller.
    """
    if function not in addresses:
        jitted = entry(function, no_cpython_wrapper=True, **options)
        addresses[function] = address_of(jitted, *examples)
    return addresses[function]


def address_of(jitted: Any, *examples: Any) -> int:
    kinds = tuple(map(numba.typeof, examples))
    jitted.compile(kinds)
    compiled = jitted.overloads[kinds]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _caller(result: Any) -> Any:
    def call(typing: Any, address: Any, *kinds: Any) -> Any:
        plain = [numba.types.unliteral(kind) for kind in kinds]

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            convention = context.call_conv
            pointer = convention.get_function_type(result, plain).as_pointer()
            callee = builder.inttoptr(values[0], pointer)
            arguments = [builder.extract_value(values[1], at) for at in range(len(plain))]
            status, value = convention.call_function(builder, callee, result, plain, arguments)
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
            return value

        return result(address, numba.types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(call)


value_at: Callable[..., float] = _caller(numba.float64)
run_at: Callable[..., None] = _caller(numba.none)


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


class _Listener(event.Listener):
    """numba raises this event only when its cache has nothing to offer.

    The garbage collector rests meanwhile, as its passes would take a tenth of the time.
    """

    said = collecting = False

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] not in _entries:
            return
        if not self.said:
            self.said = True
            _log.warning("boundkit: compiling kernels, a few seconds each; later runs reuse them")
        self.collecting = gc.isenabled()
        gc.disable()

    def on_end(self, happening: Any) -> None:
        if happening.data["dispatcher"] in _entries and self.collecting:
            gc.enable()


event.register("numba:compile", _Listener())
