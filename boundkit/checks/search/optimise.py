"""The seeded search of a family: a survey of designs, and then a race of the regions' best.

Many claims have a wide plateau of safe ratios, which a free climb soon reaches and never leaves. So
each region keeps its own best design and its own climb, and the turns go to those that still gain.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from random import Random

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import Design
from boundkit.checks.exact.near_worst import near_worst
from boundkit.checks.exact.needs import takes_quadratics
from boundkit.checks.search import space
from boundkit.checks.search.climb import Climb
from boundkit.checks.search.losses import at_full_size
from boundkit.checks.search.score import INAPPLICABLE, ROUNDING, Candidate, Scorer, best_of
from boundkit.checks.search.simplify import simplify

_TURNS = {True: 5, False: 2}  # one design in so many has pieces: for smooth convex losses, and not
_HEAD_START = 100  # for the quadratics, whose counterexamples are the easiest to read
_LONGER = 0.3  # of the random designs, where the claim allows steps past 1/L

# Parts of a family's budget.
_SURVEY = 0.15
_FIRST_TURNS = 0.45  # until so much is spent, a region that has had no turn goes first
_PATIENCE = 0.05  # for coming into the claim's class, with `_LEAST_PATIENCE` evaluations more

_LEAST_PATIENCE = 150
_SHORTEST_TURN, _LONGEST_TURN = 10, 30  # evaluations
_PACE = 0.8  # early evaluations are often dearer than later ones
_MEMORY = 0.4  # the weight of its earlier turns in a region's gain
_STALLED = 0.02  # a gain in one turn


class Optimiser:
    """Without `known_starts`, the survey leaves out the near-worst problems."""

    region = staticmethod(space.region)
    widening = 60  # evaluations spent on making a slight violation clear
    quick: float = space.QUICK

    def __init__(self, scorer: Scorer, seed: int, known_starts: bool = True) -> None:
        self.scorer, self._rng, self._known_starts = scorer, Random(seed), known_starts

    def candidates(self, budget: int) -> Iterator[Candidate]:
        """One for each evaluation. They end early if the work is spent, or none is in the class."""
        for found in islice(self._by_turns(budget), budget):
            yield found
            if self.scorer.budget.used >= 1:
                break

    def climb(self, start: Candidate) -> Iterator[Candidate]:
        """It adds no third point and no varying steps, as they clutter a witness."""
        absent = frozenset(name for name in ("q", "decay") if not start.design.get(name))
        return iter(Climb(self.scorer, self._rng, start, absent))

    def climbed(self, best: Candidate, evaluations: int, enough: float) -> Candidate:
        """The best of a short climb, which ends once the score is above `enough`."""
        goes_on = self.scorer.budget.follow_up()
        for found in islice(self.climb(best), evaluations):
            if best.score > enough or not goes_on():
                break
            best = best_of(best, found)
        return best

    def simplified(self, found: Candidate, least: float, most: float = math.inf) -> Candidate:
        """A simpler design whose score lies between `least` and `most`, and is quick to confirm."""
        scorer, algorithm, design = self.scorer, found.algorithm, found.design
        if space.rare_points(design) > self.quick:
            rarer = scorer.candidate({**design, "p": self.quick / 10 / design["n"]}, algorithm)
            design = rarer.design if least <= rarer.score <= most else design
        limit = max(space.rare_points(design), self.quick)
        design = simplify(
            design,
            lambda x: scorer.fitted(x, algorithm),
            lambda x: space.rare_points(x) <= limit and least <= scorer(x, algorithm) <= most,
            scorer.budget.follow_up(),
        )
        if design == found.design:
            return found
        return Candidate(design, algorithm, scorer(design, algorithm))

    def _starts(self, pieces: bool) -> list[tuple[Design, Algorithm]]:
        algorithms = self.scorer.claim.algorithms if self._known_starts else ()
        starts = [(x.design, a) for a in algorithms for x in near_worst(a, pieces=pieces)]
        losses = self.scorer.losses
        if pieces and not (losses.smooth and losses.convex):
            # Coupled runs may then part so fast that only a long run on a large sample shows it.
            starts += [(at_full_size(x), a) for x, a in starts]
        return starts

    def _by_turns(self, budget: int) -> Iterator[Candidate]:
        """So that an easy claim falls early. If one family ends, the other takes its turns."""
        losses, both = self.scorer.losses, takes_quadratics(self.scorer.claim)
        turn = _TURNS[losses.smooth and losses.convex] if both else 1
        quadratic = self._family(budget - budget // turn, pieces=False) if both else iter(())
        yield from islice(quadratic, _HEAD_START)
        for found in self._family(budget // turn, pieces=True):
            yield found
            yield from islice(quadratic, turn - 1)
        yield from quadratic

    def _family(self, budget: int, *, pieces: bool) -> Iterator[Candidate]:
        race = _Race(self.scorer, self._rng, budget, pieces)
        starts, drawn = self._starts(pieces), iter(lambda: self._random(pieces), None)
        designs = (self.scorer.candidate(*x) for x in chain(starts, drawn))
        for found in islice(self._approach(designs), _LEAST_PATIENCE + int(_PATIENCE * budget)):
            yield found
            race.enter(found)
            if found.score >= INAPPLICABLE:
                break
        else:
            return
        for found in designs:
            yield found
            # Pieces are drawn on small samples and in short runs, and stretched while that pays.
            while race.enter(found) and pieces:
                longer = space.stretched(found.design, self._rng)
                yield (found := self.scorer.candidate(longer, found.algorithm))
            if race.part >= _SURVEY and race.spent >= len(starts):
                break
        yield from race

    def _approach(self, designs: Iterator[Candidate]) -> Iterator[Candidate]:
        """By turns, new designs and a climb from the one that is nearest to the claim's class."""
        climb = None
        while True:
            drawn = []
            for found in islice(designs, _LONGEST_TURN):
                drawn.append(found)
                yield found
            if not climb or best_of(*drawn).score >= climb.best.score:
                climb = Climb(self.scorer, self._rng, best_of(*drawn))
            yield from islice(climb, 2 * _LONGEST_TURN)

    def _random(self, pieces: bool) -> tuple[Design, Algorithm]:
        losses, rng = self.scorer.losses, self._rng
        design = losses.random_pieces(rng) if pieces else losses.random_quadratics(rng)
        if self.scorer.longest > 1 and rng.random() < _LONGER:
            design = {**design, "step": design["step"] * min(self.scorer.longest, 10)}
        return design, rng.choice(self.scorer.claim.algorithms)


@dataclass
class _Region:
    leader: Candidate
    climb: Climb
    gain: float = 1  # in its recent turns; hopeful before the first
    turns: int = 0


class _Race:
    """Yields the designs that the climbs try, for ever. `spent` counts all that were entered."""

    def __init__(self, scorer: Scorer, rng: Random, budget: int, pieces: bool) -> None:
        self._scorer, self._rng, self._budget = scorer, rng, max(budget, 1)
        self._length = min(max(budget // 50, _SHORTEST_TURN), _LONGEST_TURN)
        # Additive quadratics are among the others, and would only hold a climb back.
        self._fixed = frozenset(() if pieces else ["additive"])
        self._regions: dict[object, _Region] = {}
        self.spent = 0

    @property
    def part(self) -> float:
        """Of its evaluations or of the search's work, if that goes much faster."""
        return min(max(self.spent / self._budget, _PACE * self._scorer.budget.used), 1)

    def enter(self, found: Candidate, source: Climb | None = None) -> bool:
        """Whether it takes the lead of its region. If so, the climb there goes on from it."""
        self.spent += 1
        name = space.region(found.design)
        region, within = self._regions.get(name), self._within(name)
        if not within(found) or (region and found.score <= region.leader.score + ROUNDING):
            return False
        if not source:
            climb = Climb(self._scorer, self._rng, found, self._fixed, within)
        else:
            climb = source if region and region.climb is source else source.branch(found, within)
        if region:
            region.leader, region.climb = found, climb
        else:
            self._regions[name] = _Region(found, climb)
        return True

    def _within(self, name: object) -> Callable[[Candidate], bool]:
        """The search goes on past a violation only if balls did not confirm it."""
        most = self._scorer.most
        return lambda found: found.score <= most and space.region(found.design) == name

    def __iter__(self) -> Iterator[Candidate]:
        while self._regions:
            top = max(0, *(x.leader.score for x in self._regions.values()))
            region = max(self._regions.values(), key=lambda x: self._promise(x, top))
            climb, led, stood = region.climb, region.leader.score, region.climb.best.score
            for found in islice(climb, self._length):
                yield found
                self.enter(found, climb)
            gain = min(region.leader.score - led, 1 + top - region.leader.score)
            region.gain = _MEMORY * region.gain + (1 - _MEMORY) * gain if region.turns else gain
            region.turns += 1
            behind = region.leader.score - climb.best.score
            if region.gain < _STALLED and climb.best.score - stood < max(_STALLED, behind / 2):
                yield from self._shake(region)

    def _promise(self, region: _Region, top: float) -> tuple[bool, float]:
        """Its gain over its distance from the top, which counts for more as the budget runs out."""
        part = self.part
        hope = region.gain + _STALLED / (1 + region.turns / 2)
        first = not region.turns and part < _FIRST_TURNS
        return first, hope / (1 + top - region.leader.score) ** (1 + 3 * part**2)

    def _shake(self, region: _Region) -> Iterator[Candidate]:
        """A climb that has stalled starts again, a little way from the leader."""
        leader, climb = region.leader, region.climb
        found = self._scorer.candidate(space.shaken(leader.design, self._rng), leader.algorithm)
        yield found
        self.enter(found, climb)
        if climb.within(found):
            climb.restart(found)
