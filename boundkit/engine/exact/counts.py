"""How often each point occurs in a sample, which is all that an empirical risk depends on."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from boundkit.engine.exact.arithmetic import Numbers, precision
from boundkit.terms import InputError

MAX_COUNTS = 100_000

_ALIASING = 40  # a thinned sum of smooth terms errs by about exp(-40)

Rows = NDArray[np.int64]  # a row for each sample, and a column for each point


class TooLarge(InputError):
    """The exact sum would take too long."""


@dataclass(frozen=True, eq=False)
class Counts:
    """The likely rows of counts, their chances, and the chance of all the rows left out."""

    rows: Rows
    chances: Numbers
    missing: arb
    complete: bool


@lru_cache(maxsize=64)
def likely_counts(size: int, chances: tuple[fmpq, ...], depth: int, thin: bool) -> Counts:
    """The counts of `size` draws, leaving out tails whose chance is about exp(-depth).

    `thin` keeps every h-th count of a wide binomial, at h times its chance. That is accurate for
    smooth terms, and makes the cost independent of `size`, but it is no enclosure.
    """
    with precision(80 + size.bit_length() + (0 if thin else 2 * depth)):
        found = list(islice(_rows(size, chances, depth, thin), MAX_COUNTS + 1))
        if len(found) > MAX_COUNTS:
            raise TooLarge(
                f"an exact sum over samples of {size} from {len(chances)} points needs more than "
                f"{MAX_COUNTS} terms; lower `n`"
            )
        rows, weights = zip(*found, strict=True)
        complete = len(rows) == math.comb(size + len(chances) - 1, len(chances) - 1)
        missing = 1 - sum(weights, arb(0))
        return Counts(np.array(rows), np.fromiter(weights, object), missing, complete)


def _rows(
    size: int, chances: tuple[fmpq, ...], depth: float, thin: bool
) -> Iterator[tuple[tuple[int, ...], arb]]:
    """The first count is binomial, and given it, the rest are counts of fewer points."""
    if len(chances) == 1 or size == 0:
        yield (size, *[0] * (len(chances) - 1)), arb(1)
        return
    chance = chances[0] / sum(chances)
    log_yes, log_no = float(arb(chance).log()), float(arb(1 - chance).log())

    def surprise(count: int) -> float:
        """Chernoff's exponent: the tail beyond `count` has chance at most exp(-surprise)."""
        rest = size - count
        yes = count and count * (math.log(count / size) - log_yes)
        return yes + (rest and rest * (math.log(rest / size) - log_no))

    first, mode, last = _window(size, chance, max(depth, 0))
    low = first + bisect_left(range(first, mode), True, key=lambda c: surprise(c) <= depth)
    high = mode + bisect_left(range(mode + 1, last + 1), True, key=lambda c: surprise(c) > depth)
    stride = _stride(min(c * (size - c) / size for c in (low, high))) if thin else 1
    for count, weight in _binomial(size, chance, range(low, high + 1, stride), stride):
        if len(chances) == 2:
            yield (count, size - count), weight
        else:
            for row, given in _rows(size - count, chances[1:], depth - surprise(count), thin):
                yield (count, *row), weight * given


def _window(size: int, chance: fmpq, depth: float) -> tuple[int, int, int]:
    """A binomial's mode, between the counts beyond which a tail's chance is below exp(-depth).

    That is by Bernstein's inequality.
    """
    variance = float(size * chance * (1 - chance))
    width = math.ceil(math.sqrt(2 * depth * variance) + 2 * depth / 3) + 2
    mode = int(((size + 1) * chance).floor())
    return max(mode - width, 0), mode, min(mode + width, size)


def _binomial(
    size: int, chance: fmpq, counts: Iterable[int], factor: int = 1
) -> Iterator[tuple[int, arb]]:
    """Each count, and `factor` times its chance. That follows quickly from its neighbour's."""
    odds, before, weight = arb(chance / (1 - chance)), None, arb(0)
    log_odds, common = odds.log(), arb(size + 1).lgamma() + size * arb(1 - chance).log()
    for count in counts:
        if count - 1 == before:
            weight = weight * odds * (size - count + 1) / count
        else:
            orders = arb(count + 1).lgamma() + arb(size - count + 1).lgamma()
            weight = factor * (common + count * log_odds - orders).exp()
        before = count
        yield count, weight


def _stride(variance: float) -> int:
    """By Poisson summation, taking every h-th term errs by exp(-2 variance sin(pi/h)^2)."""
    if 2 * variance <= _ALIASING:
        return 1
    return int(math.pi / math.asin(math.sqrt(_ALIASING / (2 * variance))))


@dataclass(frozen=True)
class Updates:
    """Blocks of likely counts, each from a first to a last. The rest has at most `missing`."""

    firsts: list[int]
    lasts: list[int]
    chances: list[Any]
    missing: arb | None


@lru_cache(maxsize=16)
def likely_updates(
    steps: int, chance: fmpq, depth: float, most: int, balls: bool, blocks: bool
) -> Updates:
    """How often a coordinate is drawn, but for tails whose chance is below exp(-depth).

    A wide binomial is thinned in floats; in balls, it may be cut in `blocks`.
    """
    if chance == 1 or steps == 0:
        return Updates([steps], [steps], [1], None)
    variance = float(steps * chance * (1 - chance))
    low, mode, high = _window(steps, chance, depth)
    stride = max(1, int(math.sqrt(variance) / 16) * blocks) if balls else _stride(variance / 4)
    if (high - low) // stride > most:
        raise TooLarge(
            f"an exact sum over the draws needs more than {most} terms; take fewer updates"
        )
    with precision(80 + steps.bit_length()):
        firsts = list(range(low, high + 1, stride))
        if not balls:
            thinned = dict(_binomial(steps, chance, firsts, stride))
            return Updates(firsts, firsts, list(thinned.values()), None)
        lasts = [min(first + stride - 1, high) for first in firsts]
        weight = dict(_binomial(steps, chance, sorted({*firsts, *lasts, mode})))
        chances = [  # the weights rise to the mode, and then fall
            (last - first + 1)
            * weight[first].union(weight[last]).union(weight[min(max(mode, first), last)])
            for first, last in zip(firsts, lasts, strict=True)
        ]
        complete = stride == 1 and high - low == steps
        return Updates(firsts, lasts, chances, None if complete else 2 * arb(-depth).exp())
