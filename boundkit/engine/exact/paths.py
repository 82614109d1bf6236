"""Every path of an algorithm's draws on a separable problem, with equal states merged."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from flint import arb

from boundkit.algorithms import Coordinate, Pick, Points
from boundkit.engine.exact.arithmetic import Numbers, shortened
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.linear import LinearStep, combination
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.samples import Samples
from boundkit.engine.exact.table import Law, LossTable
from boundkit.engine.exact.work import spend

MOST_STEPS = 2000
MOST_ENTRIES = 4_000_000  # about a second in floats, and a minute in balls
_MOST_OUTCOMES = 2000
_FEW = 16  # in floats, so few states cost less than merging them

# The chance of an outcome on each sample, and its mixture for each run or its mask of coordinates.
Outcome = tuple[Numbers, Numbers]

_shortened = np.frompyfunc(shortened, 1, 1)


class DrawPaths:
    """Unless `joint`, a drawn coordinate stands for all at once, with the chance that it has.

    Each coordinate then moves by its true law, which is all that a sum over them depends on.
    """

    def __init__(self, table: LossTable, samples: Samples, run: ExactRun, joint: bool) -> None:
        self._table, self._samples, self._run, self._numerics = table, samples, run, table.numerics
        self._joint = joint
        each = [self._outcomes(pick) for pick in run.algorithm.picks]
        self._require(math.prod(map(len, each)) <= _MOST_OUTCOMES and run.steps <= MOST_STEPS)
        spend(320 + 2 * math.prod(map(len, each)))
        drawn, one = list(product(*each)), self._numerics.lift([1] * len(samples))
        self._chances = np.array([math.prod((x for x, _ in parts), start=one) for parts in drawn])
        self._drawn = [np.array([parts[k][1] for parts in drawn]) for k in range(len(each))]
        self._gradients = {
            on: table.gradient(samples.empirical if on is None else self._drawn[on][:, None])
            for on in {call.on for step in run.updates for call in step.calls}
        }

    def __iter__(self) -> Iterator[Law]:
        """The laws of w_1 .. w_{T+1}, and then that of the output."""
        numerics, run, start = self._numerics, self._run, self._table.start
        first = start + numerics.zeros(1, 1, len(self._samples.own) or 1, 1)
        state = [first * numerics.number(multiple) for multiple in run.update.start]
        state += [0 * first] * run.algorithm.averages  # the sum of the iterates
        chances, entries = numerics.lift([[1]]), 0
        for t in range(run.steps):
            yield Law(chances, state[0])
            entries += (new := len(chances) * self._chances.size * len(start))
            self._require(entries <= MOST_ENTRIES)
            moves = len(state) * state[0].size * len(self._chances)
            spend(20 + (new / 2 + 8 * moves if numerics.balls else (new + moves) / 80))
            step = run.updates[t if run.schedule else 0]
            if len(self._chances) == 1:
                state = self._step(step, state)
                continue
            # Each outcome makes a new path.
            chances = (chances[:, None] * self._chances).reshape(-1, len(self._samples))
            state = [self._branched(x) for x in self._step(step, [x[:, None] for x in state])]
            if t + 1 < run.steps and (numerics.balls or len(chances) > _FEW):
                chances, state = _merged(chances, state, numerics.balls)
        yield Law(chances, state[0])
        yield Law(chances, state[-1] / run.steps if run.algorithm.averages else state[0])

    def _step(self, step: LinearStep, before: list[Numbers]) -> list[Numbers]:
        """The last axes of each vector are the outcome, the sample, the run and the coordinate."""
        vectors, number = before[: len(step.start)], self._numerics.number
        for call in step.calls:
            gradient = self._gradients[call.on](combination(call.at, vectors, number))
            if call.along is not None:
                gradient = gradient * self._drawn[call.along][:, None, None]
            vectors.append(gradient)
        after = [combination(terms, vectors, number) for terms in step.state]
        if self._run.algorithm.averages:
            after.append(before[-1] + before[0])
        return list(map(_shortened, after)) if self._numerics.balls else after

    def _branched(self, vector: Numbers) -> Numbers:
        if vector.shape[1] == 1:  # it is the same for every outcome
            vector = vector.repeat(len(self._chances), axis=1)
        return vector.reshape(-1, *vector.shape[2:])

    def _outcomes(self, pick: Pick) -> list[Outcome]:
        samples, number = self._samples, self._numerics.number
        if isinstance(pick, Coordinate):
            d, moving = self._table.problem.dimension, len(self._table.start)
            masks = np.eye(moving, dtype=int) if self._joint else np.ones((1, moving), dtype=int)
            ways = [*((1, mask) for mask in masks), (d - len(masks), 0 * masks[0])]
            return [(number(k) / d, self._numerics.lift(mask)) for k, mask in ways if k]
        chances, kinds = samples.points if isinstance(pick, Points) else samples.pairs
        possible, batch = chances.any(axis=1), pick.width // 2
        chances, mixtures = chances[possible], samples.mixtures(kinds[possible])
        if batch > 1:
            count = math.comb(len(chances) + batch - 1, batch)
            self._require(count <= _MOST_OUTCOMES and batch <= 100)
            spend(count * batch * len(samples) * (1 if self._numerics.balls else 0.01))
            drawn, orders = _batches(len(chances), batch)
            chances = chances[drawn].prod(axis=1) * self._numerics.lift(orders)[:, None]
            mixtures = mixtures[drawn].sum(axis=1) / number(batch)
        return list(zip(chances, mixtures, strict=True))

    def _require(self, within_reach: bool) -> None:
        if not within_reach:
            raise TooLarge(
                f"{self._run.steps} updates of {self._run.algorithm.title} have too many paths to "
                "follow on a piecewise-quadratic loss; take fewer, or a smaller batch or sample"
            )


@lru_cache(maxsize=16)
def _batches(kinds: int, batch: int) -> tuple[Numbers, list[int]]:
    """Each batch of these kinds of draw, and in how many orders it can be drawn."""
    drawn = list(combinations_with_replacement(range(kinds), batch))
    repeats = (math.prod(map(math.factorial, Counter(x).values())) for x in drawn)
    return np.array(drawn), [math.factorial(batch) // x for x in repeats]


def _merged(chances: Numbers, state: list[Numbers], balls: bool) -> tuple[Numbers, list[Numbers]]:
    """Two equal balls need not hold the same state, but either encloses both.

    Paths that no sample can take are left out.
    """
    spend(120 + len(chances) / 2)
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
