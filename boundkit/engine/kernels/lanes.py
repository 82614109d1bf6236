"""Vectors of floats inside kernels, with their arithmetic.

Left to itself, LLVM vectorises only innermost loops, and runs their last rows one by one. The
series need whole recurrences in registers, and the sampled checks need short rows to be quick.
LLVM splits these vectors into whatever registers the processor has.
"""

# mypy: disable-error-code="no-untyped-call, import-untyped, attr-defined"

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from boundkit.engine.kernels.compiling import INLINED

# The series keep five vectors in registers: only AVX-512 has room for them at 32 lanes.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH = 32 if "+avx512f" in _FEATURES else 8
FOLDED = 8 if WIDTH == 32 else 4  # the width of a running sum that is kept in memory

Lanes = Any
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_I32 = ir.IntType(32)


class _LanesType(types.Type):
    pass


LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a kernel function of `emit(builder, *arguments)`. An array arrives as its address."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = []
            packed = cgutils.unpack_tuple(builder, values[0])
            for kind, value in zip(signature.args[0], packed, strict=True):
                if isinstance(kind, types.Array):
                    value = context.make_array(kind)(context, builder, value).data
                elif isinstance(kind, types.Integer):
                    value = context.cast(builder, value, kind, types.int64)
                arguments.append(value)
            value = emit(builder, *arguments)
            return context.get_dummy_value() if result is types.none else value

        def typed(context: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        typed.__name__, typed.__doc__ = emit.__name__, emit.__doc__
        function: Callable[..., Any] = intrinsic(typed)
        return function

    return define


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments)


def pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """These lanes of the vector; one past its end is zero."""
    return builder.shuffle_vector(vector, vector.type(None), ir.VectorType(_I32, len(lanes))(lanes))


def broadcast(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    single = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _I32(0))
    return pick(builder, single, [0] * WIDTH)


def _fold(builder: Any, vector: Any, width: int, combine: Callable[..., Any]) -> Any:
    while (half := vector.type.count // 2) >= width:
        low, high = (pick(builder, vector, list(range(at, at + half))) for at in (0, half))
        vector = combine(builder, low, high)
    return builder.extract_element(vector, _I32(0)) if width == 1 else vector


def _place(builder: Any, address: Any, at: Any, kind: Any = VECTOR) -> Any:
    return builder.bitcast(builder.gep(address, [at]), kind.as_pointer())


def _whole(builder: Any, at: Any, stop: Any) -> Any:
    return builder.if_else(builder.icmp_signed(">=", builder.sub(stop, at), at.type(WIDTH)), True)


def _mask(builder: Any, at: Any, stop: Any) -> Any:
    left = broadcast(builder, builder.trunc(builder.sub(stop, at), _I32))
    return builder.icmp_signed("<", ir.VectorType(_I32, WIDTH)(list(range(WIDTH))), left)


def _least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greatest(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@operation(LANES)
def spread(builder: Any, value: Any) -> Any:
    """spread(x): the float x in every lane."""
    return broadcast(builder, value)


@operation(LANES)
def load(builder: Any, address: Any, at: Any, stop: Any, filler: Any = None) -> Any:
    """load(array, at, stop[, filler]): the entries from `at`; the filler, or 0, from `stop` on."""
    place, rest = _place(builder, address, at), broadcast(builder, filler or VECTOR(None))
    vector = cgutils.alloca_once(builder, VECTOR)
    with _whole(builder, at, stop) as (whole, part):
        with whole:
            builder.store(builder.load(place, align=8), vector)
        with part:
            name, mask = f"llvm.masked.load.v{WIDTH}f64.p0", _mask(builder, at, stop)
            builder.store(_call(builder, name, VECTOR, place, _I32(8), mask, rest), vector)
    return builder.load(vector)


@operation(types.none)
def store(builder: Any, address: Any, at: Any, stop: Any, vector: Any) -> None:
    """store(array, at, stop, lanes): write from `at`, but nothing from `stop` on."""
    place = _place(builder, address, at)
    with _whole(builder, at, stop) as (whole, part):
        with whole:
            builder.store(vector, place, align=8)
        with part:
            name, mask = f"llvm.masked.store.v{WIDTH}f64.p0", _mask(builder, at, stop)
            _call(builder, name, ir.VoidType(), vector, place, _I32(8), mask)


@operation(types.none)
def accumulate(builder: Any, address: Any, at: Any, vector: Any) -> None:
    """accumulate(array, at, lanes): add the lanes into the FOLDED entries from `at`."""
    folded = _fold(builder, vector, FOLDED, ir.IRBuilder.fadd)
    place = _place(builder, address, at, folded.type)
    builder.store(builder.fadd(builder.load(place, align=8), folded), place, align=8)


@operation(types.float64)
def drain(builder: Any, address: Any, at: Any) -> Any:
    """drain(array, at): the sum of the FOLDED entries from `at`, which become zero."""
    kind = ir.VectorType(ir.DoubleType(), FOLDED)
    place = _place(builder, address, at, kind)
    folded = builder.load(place, align=8)
    builder.store(kind(None), place, align=8)
    return _fold(builder, folded, 1, ir.IRBuilder.fadd)


@operation(LANES)
def fma(builder: Any, *terms: Any) -> Any:
    """fma(a, b, c): a * b + c, each lanes or a float."""
    vectors = (broadcast(builder, term) for term in terms)
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f64", VECTOR, *vectors)


@operation(LANES)
def signs(builder: Any, vector: Any, value: Any) -> Any:
    """signs(lanes, x): 1 where the lane equals x, and -1 elsewhere."""
    equal = builder.fcmp_ordered("==", vector, broadcast(builder, value))
    return builder.select(equal, VECTOR([1.0] * WIDTH), VECTOR([-1.0] * WIDTH))


def _across(combine: Callable[..., Any]) -> Callable[..., Any]:
    return operation(types.float64)(lambda builder, vector: _fold(builder, vector, 1, combine))


total, least, greatest = _across(ir.IRBuilder.fadd), _across(_least), _across(_greatest)


def _lanewise(combine: Callable[..., Any]) -> Callable[..., Any]:
    return operation(LANES)(
        lambda builder, a, b: combine(builder, broadcast(builder, a), broadcast(builder, b))
    )


smaller, larger = _lanewise(_least), _lanewise(_greatest)


def _operator(symbols: tuple[Any, ...], combine: Callable[..., Any]) -> None:
    apply = _lanewise(combine)
    for symbol in symbols:
        overload(symbol, jit_options=INLINED)(
            lambda a, b: (lambda a, b: apply(a, b)) if LANES in (a, b) else None
        )


_operator((operator.add, operator.iadd), ir.IRBuilder.fadd)
_operator((operator.sub,), ir.IRBuilder.fsub)
_operator((operator.mul,), ir.IRBuilder.fmul)
