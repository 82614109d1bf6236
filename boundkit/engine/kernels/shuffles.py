"""Operations that move numbers between lanes: running sums and sorting networks."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types

from boundkit.engine.kernels.lanes import LANES, VECTOR, WIDTH, broadcast, operation, pick

GROUP = 8
_TWO: Any = types.Tuple((LANES, LANES))  # type: ignore[no-untyped-call]


def _running(builder: Any, vector: Any, carried: Any, rising: bool) -> Any:
    # Sklansky's scan: in each span, every lane of the later half adds the earlier half's last.
    for half in (2**level for level in range(WIDTH.bit_length() - 1)):
        last = [
            lane - lane % (2 * half) + half - rising
            if bool(lane & half) == rising
            else WIDTH + lane
            for lane in range(WIDTH)
        ]
        vector = builder.fadd(vector, pick(builder, vector, last), flags=["nsz"])
    return builder.fadd(vector, pick(builder, carried, [(WIDTH - 1) * rising] * WIDTH))


@operation(LANES)
def rising(builder: Any, vector: Any, carried: Any) -> Any:
    """rising(lanes, carried): running sums from the first lane, on top of carried's last lane."""
    return _running(builder, vector, carried, rising=True)


@operation(LANES)
def falling(builder: Any, vector: Any, carried: Any) -> Any:
    """falling(lanes, carried): running sums from the last lane, on top of carried's first lane."""
    return _running(builder, vector, carried, rising=False)


@operation(types.boolean)
def any_below(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@operation(LANES)
def among_first(builder: Any, rows: Any, count: Any) -> Any:
    """among_first(rows, count): for lanes loaded from integers, 1 below `count` and else 0."""
    limit = broadcast(builder, count)
    below = builder.icmp_signed("<", builder.bitcast(rows, limit.type), limit)
    return builder.select(below, VECTOR([1.0] * WIDTH), VECTOR(None))


def _network(builder: Any, keys: Any, rows: Any, sizes: list[int]) -> Any:
    """Batcher's bitonic merges, of sorted halves into groups of each size in turn."""
    for size in sizes:
        for flip in (size - 1, *(size >> level for level in range(2, size.bit_length()))):
            partners = [lane ^ flip for lane in range(WIDTH)]
            first = [lane < partner for lane, partner in enumerate(partners)]
            others = pick(builder, keys, partners)
            low = builder.select(builder.fcmp_ordered("<", keys, others), keys, others)
            high = builder.select(builder.fcmp_ordered(">", keys, others), keys, others)
            chosen = builder.select(ir.VectorType(ir.IntType(1), WIDTH)(first), low, high)
            stays = builder.fcmp_ordered("==", chosen, keys)
            keys, rows = chosen, builder.select(stays, rows, pick(builder, rows, partners))
    pair = builder.insert_value(ir.ArrayType(VECTOR, 2)(None), keys, 0)
    return builder.insert_value(pair, rows, 1)


@operation(_TWO)
def sort_groups(builder: Any, keys: Any, rows: Any) -> Any:
    """sort_groups(keys, rows): both, with each GROUP of lanes sorted by its keys."""
    return _network(builder, keys, rows, [2**level for level in range(1, GROUP.bit_length())])


@operation(_TWO)
def merge_groups(builder: Any, keys: Any, rows: Any) -> Any:
    """merge_groups(keys, rows): the same, where each half of a group is sorted already."""
    return _network(builder, keys, rows, [GROUP])
