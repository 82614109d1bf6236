"""The search of version 0.1, move for move: its results.json replays only by the same moves."""

import math
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from boundkit.checks.exact.family import Design
from boundkit.checks.search import space
from boundkit.checks.search.optimise import Optimiser
from boundkit.checks.search.score import ROUNDING, Candidate, best_of

# After the first part of the budget, each round climbs from fewer designs, for longer.
_CLIMBERS = (32, 12, 4)
_JUMPS = 0.15  # of the moves
_ONWARDS = 0.15
_TRAIL = 20
_PLATEAU = 0.05


class FirstOptimiser(Optimiser):
    """It keeps to quadratics."""

    widening, quick = 200, math.inf

    @staticmethod
    def region(design: Design) -> tuple[object, ...]:
        time = math.log10(float(design["step"]) * design["T"] / design["d"])
        sizes = min(max(round(time), -1), 3), design["n"] > 30, float(design["step"]) < 1e-3
        return space.is_noisy(design), *sizes

    def candidates(self, budget: int) -> Iterator[Candidate]:
        part, starts = budget // (len(_CLIMBERS) + 1), self._starts(pieces=False)
        leaders: dict[object, Candidate] = {}
        for index in range(budget - part * len(_CLIMBERS)):
            if index < len(starts):
                design, algorithm = starts[index]
            else:
                algorithm = self._rng.choice(self.scorer.claim.algorithms)
                design = space.random_design(self._rng)
            yield (found := self.scorer.candidate(design, algorithm))
            region = self.region(found.design)
            leaders[region] = best_of(leaders.get(region, found), found)
        climbers = list(leaders.values())
        for count in _CLIMBERS:
            climbers = _varied(climbers)[:count]
            for index, start in enumerate(climbers):
                for found in islice(self.climb(start), len(range(index, part, len(climbers)))):
                    yield found
                    climbers[index] = best_of(climbers[index], found)

    def climb(self, start: Candidate) -> Iterator[Candidate]:
        """Random moves from the best so far; one that gains is tried again, twice as far."""
        rng, best, move, trail = self._rng, start, None, [start.design]
        while True:
            if move is None and rng.random() < _JUMPS:
                design = space.jumped(best.design, rng.choice(space.movable(best.design)), rng)
            else:
                if move is None and len(trail) > 2 and rng.random() < _ONWARDS:
                    move = space.onwards(rng.choice(trail[-_TRAIL:-2]), best.design, rng)
                move = move or self._move(best.design)
                design = space.moved(best.design, move)
            yield (found := self.scorer.candidate(design, best.algorithm))
            if found.score > best.score + ROUNDING:
                best, move = found, move and {name: 2 * shift for name, shift in move.items()}
                trail.append(best.design)
            else:
                move = None

    def _move(self, design: Design) -> space.Move:
        rng = self._rng
        move: dict[str, float] = {}
        names = [*space.movable(design, space.SWITCHES), "n", "T", "step", "p"]
        size = 10 ** rng.uniform(-1.7, 0.6)
        for _ in range(rng.choice((1, 1, 2, 3))):
            together = rng.choice(space.COUPLED) if rng.random() < 0.25 else {rng.choice(names): 1}
            shift = rng.gauss(0, size)
            move |= {name: power * shift for name, power in together.items()}
        return move


def _varied(candidates: list[Candidate]) -> list[Candidate]:
    """Best first, but last if a better one has almost the same score: they are on one plateau."""
    distinct: list[Candidate] = []
    alike: list[Candidate] = []
    for found in sorted(candidates, key=attrgetter("score"), reverse=True):
        level = distinct and distinct[-1].score - found.score < _PLATEAU
        (alike if level else distinct).append(found)
    return distinct + alike
