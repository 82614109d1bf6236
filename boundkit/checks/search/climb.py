"""A climb from one design: a random search along single directions, which learns which ones pay."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from random import Random

from boundkit.checks.exact.family import Design
from boundkit.checks.search import space
from boundkit.checks.search.score import ROUNDING, Candidate, Scorer

_JUMPS, _STRETCHES, _ONWARDS = 0.1, 0.08, 0.25  # the chances of the moves that take no direction
_TRAIL = 10  # how many of its last designs a climb remembers
_WORTH = 0.005  # a gain that makes its direction likelier


@dataclass(frozen=True)
class _Habit:
    """How often a direction is taken, and how far, as the logarithm of a factor."""

    weight: float
    length: float = 1


# A number at 0 is often best left there, as is the noise in a problem that has none.
_AT_ZERO, _UNTRIED = _Habit(0.1), _Habit(1)


@dataclass
class Climb:
    """Yields each design that it tries. It moves to a better one if `within` allows that."""

    scorer: Scorer
    rng: Random
    best: Candidate
    fixed: frozenset[str] = frozenset()
    within: Callable[[Candidate], bool] = lambda _: True
    trail: list[Design] = field(default_factory=list)
    habits: dict[space.Direction, _Habit] = field(default_factory=dict)

    def branch(self, start: Candidate, within: Callable[[Candidate], bool]) -> "Climb":
        """Another climb, which starts with what this one has learnt."""
        trail, habits = [*self.trail, self.best.design], dict(self.habits)
        return replace(self, best=start, within=within, trail=trail, habits=habits)

    def restart(self, start: Candidate) -> None:
        """It keeps what it has learnt of which directions pay, but not of how far to go."""
        self.best, self.trail = start, []
        self.habits = {direction: _Habit(x.weight) for direction, x in self.habits.items()}

    def __iter__(self) -> Iterator[Candidate]:
        rng = self.rng
        while True:
            design = self.best.design
            names = space.movable(design, self.scorer.losses.fixed | self.fixed)
            if rng.random() < _JUMPS:
                yield from self._try(space.jumped(design, rng.choice(names), rng))
            elif design.get("pieces") and rng.random() < _STRETCHES:
                yield from self._try(space.stretched(design, rng))
            elif len(self.trail) > 1 and rng.random() < _ONWARDS:  # this follows a narrow ridge
                earlier = rng.choice(self.trail[-_TRAIL:-1])
                yield from self._pursue(space.onwards(earlier, design, rng))
            else:
                directions = space.directions(design, names)
                weights = [self._habit(x).weight for x in directions]
                yield from self._along(*rng.choices(directions, weights))

    def _habit(self, direction: space.Direction) -> _Habit:
        return self.habits.get(direction, _AT_ZERO if self._at_zero(direction) else _UNTRIED)

    def _at_zero(self, direction: space.Direction) -> bool:
        return not any(self.best.design[name] for name, _ in direction)

    def _along(self, direction: space.Direction) -> Iterator[Candidate]:
        """One way, and if that loses, the other."""
        habit, before, at_zero = self._habit(direction), self.best.score, self._at_zero(direction)
        shift = self.rng.choice((-1, 1)) * habit.length * self.rng.lognormvariate(0, 0.5)
        for sign in (1,) if at_zero else (1, -1):
            first, moves = yield from self._pursue({x: sign * shift * k for x, k in direction})
            if first >= -ROUNDING:
                break
        level = abs(first) <= 10 * ROUNDING
        weight = habit.weight * (2 if self.best.score > before + _WORTH else 0.3 if level else 0.7)
        length = habit.length * (2 if level else 2 ** max(moves - 2, 0) if first > 0 else 0.4)
        least = 0.02 if level or at_zero else 0.25  # what matters may come to pay again
        self.habits[direction] = _Habit(min(max(weight, least), 2), min(max(length, 0.02), 4))

    def _pursue(self, move: space.Move) -> Generator[Candidate, None, tuple[float, int]]:
        """Repeats it, twice as far, while it gains. Returns the first gain, and the moves made."""
        gains: list[float] = []
        while not gains or gains[-1] > _WORTH / 5:
            longer = {name: shift * 2 ** len(gains) for name, shift in move.items()}
            gains.append((yield from self._try(space.moved(self.best.design, longer))))
        return gains[0], len(gains)

    def _try(self, design: Design) -> Generator[Candidate, None, float]:
        """Returns the gain."""
        found = self.scorer.candidate(design, self.best.algorithm)
        if found.design == self.best.design:  # at the end of a range, so the other way may gain
            return -math.inf
        gain = found.score - self.best.score if self.within(found) else -math.inf
        if gain > ROUNDING:
            self.trail.append(self.best.design)
            self.best = found
        yield found
        return gain
