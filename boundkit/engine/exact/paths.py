"""Every path of an algorithm's draws on a separable problem, with equal states merged."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from flint import arb

from boundkit.algorithms import Coordinate, Pick, Points
from boundkit.engine.exact.arithmetic import Numbers
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.linear import LinearStep, Terms
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.table import Law, LossTable, shortened

MOST_STEPS = 2000
MOST_ENTRIES = 4_000_000  # about a second in floats, and a minute in balls
_MOST_OUTCOMES = 2000
_FEW = 16  # in floats, so few states cost less than merging them

# The chance of an outcome on each sample, and its mixture for each run or its mask of coordinates.
Outcome = tuple[Numbers, Numbers]

_shortened = np.frompyfunc(shortened, 1, 1)


class Samples:
    """Coupled runs share the points that `rows` count, and each has one more: one of `own`.

    With no `own`, there is one run, and the rows count all its points.
    """

    def __init__(self, table: LossTable, rows: Any, own: tuple[int, ...] = ()) -> None:
        self.table, self.own, self.rows = table, own, np.array(rows, dtype=np.int64)
        extra = np.eye(self.rows.shape[1], dtype=np.int64)[list(own)] if own else 0
        self.empirical = table.empirical(self.rows[:, None] + extra)

    def draws(self, pointwise: bool, n: int) -> list[Outcome]:
        """One drawn pair or point. Draws that give each run the same loss count as one."""
        table, runs = self.table, max(len(self.own), 1)
        counts = list(table.lift(self.rows).T)
        points = [(a,) * runs for a in range(len(counts))]
        if self.own:
            counts, points = [*counts, 0 * counts[0] + 1], [*points, self.own]
        found: dict[tuple[int, ...], Numbers] = {}
        for a, b in product(range(len(points)), repeat=2):
            ways = counts[a] * (int(a == b) * (n - 1) if pointwise else counts[b] - int(a == b))
            if ways.any():
                kinds = tuple(table.kinds[points[a], points[b]])
                found[kinds] = found.get(kinds, 0) + ways / table.number(n * (n - 1))
        return [(chance, table.alone[list(kinds)]) for kinds, chance in found.items()]


class DrawPaths:
    """Unless `joint`, a drawn coordinate stands for all at once, with the chance that it has.

    Each coordinate then moves by its true law, which is all that a sum over them depends on.
    """

    def __init__(self, samples: Samples, run: ExactRun, dimension: int, joint: bool) -> None:
        self._samples, self._table, self._run = samples, samples.table, run
        self._dimension, self._joint = dimension, joint
        each = [self._outcomes(pick) for pick in run.algorithm.picks]
        self._require(math.prod(map(len, each)) <= _MOST_OUTCOMES and run.steps <= MOST_STEPS)
        drawn, one = list(product(*each)), self._table.lift([1] * len(samples.rows))
        self._chances = np.array([math.prod((x for x, _ in parts), start=one) for parts in drawn])
        self._drawn = [np.array([parts[k][1] for parts in drawn]) for k in range(len(each))]
        self._gradients: dict[int | None, Any] = {None: self._table.gradient(samples.empirical)}
        for k, pick in enumerate(run.algorithm.picks):
            if not isinstance(pick, Coordinate):
                self._gradients[k] = self._table.gradient(self._drawn[k][:, None])

    def __iter__(self) -> Iterator[Law]:
        """The laws of w_1 .. w_{T+1}, and then that of the output."""
        table, run = self._table, self._run
        first = np.tile(table.start, (1, 1, self._samples.empirical.shape[1], 1))
        state = [first * table.number(multiple) for multiple in run.update.start]
        state += [0 * first] * run.algorithm.averages  # the sum of the iterates
        chances, entries = table.lift([[1]]), 0
        for t in range(run.steps):
            yield Law(chances, state[0])
            entries += len(chances) * self._chances.size * len(table.start)
            self._require(entries <= MOST_ENTRIES)
            state = self._step(run.updates[t if run.schedule else 0], [x[:, None] for x in state])
            if len(self._chances) > 1:
                chances = (chances[:, None] * self._chances).reshape(len(state[0]), -1)
                if table.balls or len(chances) > _FEW:
                    chances, state = _merged(chances, state, table.balls)
        yield Law(chances, state[0])
        yield Law(chances, state[-1] / run.steps if run.algorithm.averages else state[0])

    def _step(self, step: LinearStep, before: list[Numbers]) -> list[Numbers]:
        """Each vector is [path, 1, sample, run, coordinate], and each outcome makes a new path."""
        table, vectors = self._table, before[: len(step.start)]

        def combination(terms: Terms) -> Numbers:
            parts = [
                vectors[k] if c == 1 else vectors[k] * table.number(c) for k, c in terms.items()
            ]
            return sum(parts[1:], parts[0]) if parts else 0 * vectors[0]

        for call in step.calls:
            gradient = self._gradients[call.on](combination(call.at))
            if call.along is not None:
                gradient = gradient * self._drawn[call.along][:, None, None]
            vectors.append(gradient)
        after = list(map(combination, step.state))
        if self._run.algorithm.averages:
            after.append(before[-1] + before[0])
        paths, outcomes = len(before[0]), len(self._chances)
        after = [x if x.shape[1] == outcomes else x.repeat(outcomes, 1) for x in after]
        after = [x.reshape(paths * outcomes, *x.shape[2:]) for x in after]
        return list(map(_shortened, after)) if table.balls else after

    def _outcomes(self, pick: Pick) -> list[Outcome]:
        table, d, moving = self._table, self._dimension, len(self._table.start)
        if isinstance(pick, Coordinate):
            masks = np.eye(moving, dtype=int) if self._joint else np.ones((1, moving), dtype=int)
            ways = [*((1, mask) for mask in masks), (d - len(masks), 0 * masks[0])]
            return [(table.number(k) / d, table.lift(mask)) for k, mask in ways if k]
        single, batch = self._samples.draws(isinstance(pick, Points), self._run.n), pick.width // 2
        if batch == 1:
            return single
        self._require(math.comb(len(single) + batch - 1, batch) <= _MOST_OUTCOMES and batch <= 100)
        batches = []
        for drawn in combinations_with_replacement(range(len(single)), batch):
            orders = math.factorial(batch) // math.prod(
                map(math.factorial, Counter(drawn).values())
            )
            chance = math.prod((single[k][0] for k in drawn), start=table.number(orders))
            batches.append((chance, sum(single[k][1] for k in drawn) / table.number(batch)))
        return batches

    def _require(self, within_reach: bool) -> None:
        if not within_reach:
            raise TooLarge(
                f"{self._run.steps} updates of {self._run.algorithm.title} have too many paths to "
                "follow on a piecewise-quadratic loss; take fewer, or a smaller batch or sample"
            )


def _merged(chances: Numbers, state: list[Numbers], balls: bool) -> tuple[Numbers, list[Numbers]]:
    """Two equal balls need not hold the same state, but either encloses both.

    Paths that no sample can take are left out.
    """
    taken = ~(chances == 0).all(axis=1)
    chances, state = chances[taken], [x[taken] for x in state]
    flat = np.hstack([x.reshape(len(x), -1) for x in state])
    if balls:
        keys: list[Any] = [tuple(map(_key, row)) for row in flat]
    else:  # but for the last 8 bits, which differ with the order of the same steps
        rounded = np.ascontiguousarray(((flat + 0.0).view(np.int64) + 128) >> 8)
        keys = rounded.view(f"V{rounded.strides[0]}").ravel().tolist()
    first: dict[Any, int] = {}
    owners = np.array([first.setdefault(key, k) for k, key in enumerate(keys)])
    kept, order = np.array(list(first.values())), owners.argsort()
    if balls:  # a chance need not stay exact
        chances = chances * arb(1)
    totals = np.add.reduceat(chances[order], owners[order].searchsorted(kept))
    return totals, [x[kept] for x in state]


def _key(x: Any) -> Any:
    if not isinstance(x, arb):
        return int(x.p), int(x.q)
    return (x.mid().man_exp(), x.rad().man_exp()) if x.is_finite() else None
