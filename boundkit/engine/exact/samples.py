"""What is drawn from many samples at once, by the loss that it gives each run."""

from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.engine.exact.arithmetic import Numbers, Numerics, identity
from boundkit.engine.exact.counts import Rows
from boundkit.engine.exact.problem import FiniteProblem, mixed

Swap = tuple[int, ...]  # the replaced point and the point that replaces it, or nothing


class Draws(NamedTuple):
    """`chances`[outcome, sample], and `kinds`[outcome, run] among the problem's distinct losses."""

    chances: Numbers
    kinds: NDArray[np.intp]


class Samples:
    """Coupled runs share the points that `rows` count, and each has one more: one of `own`.

    With no `own`, there is one run, and the rows count all its points. A row may leave out
    the last points, which then do not occur.
    """

    def __init__(
        self, problem: FiniteProblem[Any], rows: Rows, own: Swap, numerics: Numerics
    ) -> None:
        self.own, self.numerics, self._problem = own, numerics, problem
        self._n = int(sum(rows[0])) + bool(own)
        self._counts = numerics.zeros(len(problem.chances) + 1, len(rows))
        self._counts[: rows.shape[1]], self._counts[-1] = rows.T, 1

    def __len__(self) -> int:
        return len(self._counts[0])

    @cached_property
    def pairs(self) -> Draws:
        first, second, same, starts, kinds = _alike(self._problem.kinds, self.own, pointwise=False)
        ways = self._counts[first] * (self._counts[second] - same)
        total = self.numerics.number(self._n * (self._n - 1))
        return Draws(np.add.reduceat(ways, starts) / total, kinds)

    @cached_property
    def points(self) -> Draws:
        first, _, _, starts, kinds = _alike(self._problem.kinds, self.own, pointwise=True)
        ways = np.add.reduceat(self._counts[first], starts)
        return Draws(ways / self.numerics.number(self._n), kinds)

    def mixtures(self, kinds: NDArray[np.intp]) -> Numbers:
        """Each of these losses as a mixture: a weight for each distinct loss, on a last axis."""
        return identity(len(self._problem.distinct), self.numerics.dtype)[kinds]

    @cached_property
    def empirical(self) -> Numbers:
        """F_S as a mixture, for each sample and run."""
        return mixed(self.pairs.chances.T, self.mixtures(self.pairs.kinds))


@cache
def _alike(
    kinds: tuple[tuple[int, ...], ...], own: Swap, pointwise: bool
) -> tuple[NDArray[np.intp], ...]:
    """Draws that give each run the same loss count as one.

    This gives the two points of each draw and whether they are the same, group by group; where each
    group starts; and its losses. The point that the runs do not share comes after the others.
    """
    points = [(a,) * max(len(own), 1) for a in range(len(kinds))] + [own] * bool(own)
    groups: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    for a, b in product(range(len(points)), repeat=2):
        if a == b if pointwise else not a == b == len(kinds):
            losses = tuple(kinds[x][y] for x, y in zip(points[a], points[b], strict=True))
            groups.setdefault(losses, []).append((a, b))
    first, second = np.concatenate(list(groups.values())).T
    starts = np.cumsum([0, *map(len, groups.values())])[:-1]
    return first, second, (first == second)[:, None].astype(int), starts, np.array(list(groups))
