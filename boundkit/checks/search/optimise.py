"""The seeded search: known near-worst designs and random ones, then a climb from the best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from random import Random

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import Design
from boundkit.checks.search import space
from boundkit.checks.search.score import Scorer
from boundkit.checks.search.simplify import simplify

# After the first part of the budget, each round climbs from fewer designs, for longer.
_CLIMBERS = (32, 12, 4)
_JUMPS = 0.15  # of the moves
_STRETCHES = 0.12  # with pieces, whose many numbers would crowd out n and T
_ONWARDS = 0.15
_LONGER = 0.3  # of the random designs, where the claim allows steps past 1/L
_TRAIL = 20
_PLATEAU = 0.05


@dataclass(frozen=True)
class Candidate:
    design: Design
    algorithm: Algorithm
    score: float


class Optimiser:
    def __init__(self, scorer: Scorer, algorithms: Sequence[Algorithm], seed: int) -> None:
        self._scorer, self._algorithms, self._rng = scorer, algorithms, Random(seed)

    def candidates(
        self, starts: Sequence[tuple[Design, Algorithm]], budget: int, *, pieces: bool = False
    ) -> Iterator[Candidate]:
        """One for each evaluation, `budget` in all."""
        part = budget // (len(_CLIMBERS) + 1)
        leaders: dict[object, Candidate] = {}
        yield from islice(self._survey(starts, leaders, pieces), budget - part * len(_CLIMBERS))
        climbers = list(leaders.values())
        for count in _CLIMBERS:
            climbers = _varied(climbers)[:count]
            for index, start in enumerate(climbers):
                for found in islice(self.climb(start), len(range(index, part, len(climbers)))):
                    yield found
                    climbers[index] = best_of(climbers[index], found)

    def _survey(
        self,
        starts: Sequence[tuple[Design, Algorithm]],
        leaders: dict[object, Candidate],
        pieces: bool,
    ) -> Iterator[Candidate]:
        """Keeps the best of each region. One with pieces is stretched, for as long as that pays."""
        known, found, leads = iter(starts), None, False
        while True:
            if found and leads and pieces:
                design, algorithm = space.stretched(found.design, self._rng), found.algorithm
            elif start := next(known, None):
                design, algorithm = start
            else:
                algorithm = self._rng.choice(self._algorithms)
                design = self._random_design(pieces)
            found = self._evaluate(design, algorithm)
            region = space.region(found.design)
            if leads := region not in leaders or found.score > leaders[region].score:
                leaders[region] = found
            yield found

    def climb(self, best: Candidate) -> Iterator[Candidate]:
        """Random moves from the best so far; one that gains is tried again, twice as far.

        Some moves carry on along the way that the climb has come, which follows a narrow ridge.
        """
        move, trail, fixed = None, [best.design], self._scorer.losses.fixed()
        while True:
            if move is None and best.design.get("pieces") and self._rng.random() < _STRETCHES:
                design = space.stretched(best.design, self._rng)
            elif move is None and self._rng.random() < _JUMPS:
                design = space.jumped(best.design, self._rng, fixed)
            else:
                if move is None and len(trail) > 2 and self._rng.random() < _ONWARDS:
                    move = space.onwards(
                        self._rng.choice(trail[-_TRAIL:-2]), best.design, self._rng
                    )
                move = move or space.random_move(best.design, self._rng, fixed)
                design = space.moved(best.design, move)
            design = self._scorer.fitted(design, best.algorithm)
            known = design == best.design
            found = best if known else self._evaluate(design, best.algorithm)
            yield found
            if found.score > best.score + 1e-7:
                best, move = found, move and {name: 2 * shift for name, shift in move.items()}
                trail.append(best.design)
            else:
                move = None

    def simplified(self, found: Candidate, least: float, most: float = math.inf) -> Candidate:
        """A simpler design whose score lies between `least` and `most`."""
        algorithm = found.algorithm
        design = simplify(
            found.design,
            lambda x: self._scorer.fitted(x, algorithm),
            lambda x: least <= self._scorer(x, algorithm) <= most,
        )
        return Candidate(design, algorithm, self._scorer(design, algorithm))

    def _random_design(self, pieces: bool) -> Design:
        design = (self._scorer.losses if pieces else space).random_design(self._rng)
        if self._scorer.longest > 1 and self._rng.random() < _LONGER:
            return {**design, "step": design["step"] * min(self._scorer.longest, 10)}
        return design

    def _evaluate(self, design: Design, algorithm: Algorithm) -> Candidate:
        design = self._scorer.fitted(design, algorithm)
        return Candidate(design, algorithm, self._scorer(design, algorithm))


def _varied(candidates: list[Candidate]) -> list[Candidate]:
    """Best first, but last if a better one has almost the same score: they are on one plateau."""
    distinct: list[Candidate] = []
    alike: list[Candidate] = []
    for found in sorted(candidates, key=attrgetter("score"), reverse=True):
        level = distinct and distinct[-1].score - found.score < _PLATEAU
        (alike if level else distinct).append(found)
    return distinct + alike


def best_of(*candidates: Candidate) -> Candidate:
    return max(candidates, key=attrgetter("score"))
