"""Follow the worst designs as n, T, d or 1/sigma grows, for a family on which no C will do."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import REACHES, Design, build, curvatures
from boundkit.checks.search import growth
from boundkit.checks.search.growth import Family, Variable
from boundkit.checks.search.score import FAR, Candidate, Scorer, best_of
from boundkit.checks.search.simplify import simplify
from boundkit.checks.search.space import QUICK, WHOLE, rare_points, region, tidy
from boundkit.engine.exact.counts import TooLarge
from boundkit.theory.statement import Statement

Powers = Mapping[str, float]

# The power of the variable with which each number of a design moves; the plainest come first.
# "weak" is each curvature well below L, and "reach" the width of each quadratic piece.
_RAYS: tuple[tuple[Variable, Powers], ...] = (
    ("n", {"n": 1}),
    ("T", {"T": 1}),
    ("d", {"d": 1}),
    ("1/sigma", {"weak": -1}),
    ("n", {"n": 1, "p": -1}),
    ("n", {"n": 1, "p": -1, "scale": 0.5}),
    ("T", {"T": 1, "step": -1}),
    ("d", {"d": 1, "T": 1}),
    ("1/sigma", {"weak": -1, "T": 1}),
    ("1/sigma", {"weak": -1, "T": 1, "p": -1}),
    ("T", {"T": 1, "reach": -1}),
    ("T", {"T": 1, "step": -0.5}),
    ("T", {"T": 1, "n": 1, "p": -1}),
    ("1/sigma", {"weak": -1, "T": 1, "n": 1, "p": -1}),
)
_LEADERS = 3  # designs that are followed at a time, each of another region
_DECADES = 20
_SLOW = 10 * QUICK  # rare points
_NOTABLE = math.log(1e3)  # the least score at which growth is worth a mention


@dataclass(frozen=True)
class _Ladder:
    """A design at every power of ten, up to the last at which the claim has a ratio."""

    designs: list[Design]
    exponent: float
    score: float


@dataclass(frozen=True)
class _Members:
    """The designs of a ladder that balls are to confirm."""

    designs: list[Design]
    algorithm: Algorithm
    variable: Variable

    @property
    def rare_points(self) -> float:
        return max(map(rare_points, self.designs), default=0)


class Follower:
    """`trend` is growth that floats saw, and that refuted nothing. `reached` has each ray's end."""

    def __init__(self, claim: Statement, scorer: Scorer) -> None:
        self._claim, self._enough = claim, math.log(growth.enough(claim))
        self._scorer = scorer
        self._tried: list[tuple[Design, Algorithm]] = []
        self._waiting: list[_Members] = []
        self._best = _NOTABLE
        self.reached: list[Candidate] = []
        self.trend: str | None = None

    def follow(self, seen: Iterable[Candidate], *, thorough: bool) -> Family | None:
        """A family without doubt, through one of the best designs that has not been followed.

        Those that are slow in balls wait until it is `thorough`, and then the quickest is tried.
        """
        leaders: dict[object, Candidate] = {}
        for found in (x for x in seen if x.score > FAR):
            leaders[region(found.design)] = best_of(leaders.get(region(found.design), found), found)
        ranked = sorted(leaders.values(), key=lambda x: -x.score)[:_LEADERS]
        starts = [(self._in_units(x.design, x.algorithm), x.algorithm) for x in ranked]
        starts = [x for x in starts if x[0] and x not in self._tried]
        self._tried += starts
        goes_on = self._scorer.budget.follow_up()
        for (variable, powers), (design, algorithm) in product(_RAYS, starts):
            if not goes_on():
                break
            ladder = self._ladder(design, algorithm, variable, powers)
            if ladder and ladder.score > self._enough:
                simple = self._simplified(ladder, algorithm, powers)
                for each in filter(
                    None, (self._ladder(simple, algorithm, variable, powers), ladder)
                ):
                    members = self._members(each, algorithm, variable)
                    if members.rare_points > _SLOW:
                        self._waiting.append(members)
                    elif family := self._confirmed(members):
                        return family
            if ladder and ladder.score > self._best:
                self._best, self.trend = ladder.score, growth.power_text(variable, ladder.exponent)
        if not (thorough and self._waiting):
            return None
        self._waiting.sort(key=lambda x: x.rare_points)
        return self._confirmed(self._waiting.pop(0))

    def ratio_in_units(self, found: Candidate) -> float | None:
        """Its ratio with L and the lengths near 1, if that takes away nine tenths of it."""
        design = self._in_units(found.design, found.algorithm)
        score = self._scorer(design, found.algorithm) if design else found.score
        return math.exp(score) if score < min(found.score - math.log(10), 700) else None

    def _in_units(self, design: Design, algorithm: Algorithm) -> Design:
        """With L and the lengths near 1, so that a constant that an O(.) hides adds nothing.

        Empty if the claim's class has no such form of it.
        """
        constants = build({**design, "L": 1, "scale": 1}, algorithm)[0].constants
        lengths = (float(constants.get(x, 0)) for x in ("radius", "G"))
        length = max(*lengths, math.sqrt(float(constants["risk_start"])), 1)
        for L, scale in product((1, 10, 0.1, 100, 0.01), repeat=2):
            units = {"L": L, "scale": scale / 10 ** math.floor(math.log10(length))}
            found = self._scorer.fitted({**design, **units}, algorithm)
            if self._scorer(found, algorithm) > FAR:
                return found
        return {}

    def _ladder(
        self, design: Design, algorithm: Algorithm, variable: Variable, powers: Powers
    ) -> _Ladder | None:
        """None unless the ratio grows as a power at its top."""
        designs = list(self._rungs(design, algorithm, powers))
        score = FAR
        while designs and (score := self._scorer(designs[-1], algorithm)) <= FAR:
            designs.pop()
        self.reached += [
            Candidate(x, algorithm, score) for x in designs[-1:] if rare_points(x) <= QUICK
        ]
        if len(designs) < growth.FEWEST or score < _NOTABLE:
            return None
        scores = [*(self._scorer(x, algorithm) for x in designs[-3:-1]), score]
        trials = [self._scorer.trial(x, algorithm) for x in designs[-3:]]
        exponent = growth.exponent([growth.size(variable, x.constants) for x in trials], scores)
        if exponent is None or growth.drift(self._claim, *trials[-2:]):
            return None
        return _Ladder(designs, exponent, score)

    def _rungs(self, design: Design, algorithm: Algorithm, powers: Powers) -> Iterator[Design]:
        """Those within the search's ranges."""
        for decades in range(-_DECADES, _DECADES + 1) if _spread(design, powers) else ():
            wanted = _moved(design, powers, decades)
            found = self._scorer.losses.fitted(wanted, algorithm) if "pieces" in wanted else wanted
            found = tidy(found, max(float(design["step"]), 2))
            if all(math.isclose(found[x], wanted[x], rel_tol=0.02) for x in wanted):
                yield self._scorer.fitted(found, algorithm)

    def _simplified(self, ladder: _Ladder, algorithm: Algorithm, powers: Powers) -> Design:
        """Its top in round numbers, with much the same growth."""
        top, gain = ladder.designs[-1], 0.9 * ladder.exponent * math.log(10)
        kept = {name: top[name] for name in _spread(top, powers).keys() & {*WHOLE}}

        def fit(design: Design) -> Design:
            return self._scorer.fitted(design, algorithm)

        def grows(design: Design) -> bool:
            if any(design[name] < value / 10 for name, value in kept.items()):
                return False
            score = self._scorer(design, algorithm)
            if score <= max(self._enough, ladder.score - math.log(10)):
                return False
            return FAR < self._scorer(fit(_moved(design, powers, -1)), algorithm) <= score - gain

        simple = simplify(top, fit, grows, self._scorer.budget.follow_up())
        return self._in_units(simple, algorithm) or top

    def _members(self, ladder: _Ladder, algorithm: Algorithm, variable: Variable) -> _Members:
        """Its top is left to floats, as far as that is slow in balls and is not needed."""
        designs = list(ladder.designs)
        while len(designs) > growth.FEWEST and rare_points(designs[-1]) > QUICK:
            if self._scorer(designs[-2], algorithm) <= self._enough + 0.01:
                break
            designs.pop()
        stride = math.ceil(len(designs) / growth.MOST)
        members: list[Design] = []
        for design in designs[::-stride]:
            if self._scorer(design, algorithm) <= FAR:
                break
            members.insert(0, design)
        return _Members(members, algorithm, variable)

    def _confirmed(self, members: _Members) -> Family | None:
        problems = (build(x, members.algorithm) for x in members.designs)
        try:
            with self._scorer.budget.confirmation():
                family = growth.judge_family(self._claim, members.variable, problems)
        except TooLarge:
            return None
        return None if family.doubt else family


def _spread(design: Design, powers: Powers) -> Powers:
    """By the design's own names; none if it has nothing that one of them stands for."""
    groups = {
        "weak": [x for x in curvatures(design) if 0 < design[x] < 0.5],
        "reach": [x for x in REACHES if x in design],
    }
    if not all(groups.get(name, True) for name in powers):
        return {}
    return {x: power for name, power in powers.items() for x in groups.get(name, [name])}


def _moved(design: Design, powers: Powers, decades: int) -> Design:
    spread = _spread(design, powers).items()
    return {**design, **{x: design[x] * 10.0 ** (power * decades) for x, power in spread}}
