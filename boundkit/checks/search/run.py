"""From a claim to a confirmed counterexample, a bound on its constant, or the closest approach."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from flint import fmpq

from boundkit.checks.exact.family import build
from boundkit.checks.exact.near_worst import near_worst
from boundkit.checks.exact.needs import takes_quadratics
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search.claim import has_constant, solved_for_constant
from boundkit.checks.search.follow import Follower
from boundkit.checks.search.growth import Family, constant_below
from boundkit.checks.search.large_n import LARGE, on_large_samples
from boundkit.checks.search.losses import Losses
from boundkit.checks.search.optimise import Candidate, Optimiser, best_of
from boundkit.checks.search.score import FAR, INAPPLICABLE, Scorer
from boundkit.checks.search.space import RANGES, edges, region
from boundkit.checks.search.witness import Judgement, judge
from boundkit.engine.exact.arithmetic import DOUBLE, precision
from boundkit.engine.exact.counts import TooLarge
from boundkit.theory.statement import Statement

BUDGET = 4000

_TURNS = {True: 5, False: 2}  # one design in so many has pieces: for smooth convex losses, and not
_HEAD_START = 100  # for the quadratics, whose counterexamples are the easiest to read
_CLEAR = math.log(2)  # a violation that a reader sees at once
_WIDENING = 200  # evaluations spent on making a slight violation clear
_EXTRA_ROUNDS = 5  # past the budget, and a quarter of it in all
_RISE = 0.05  # of the score, in a round that earns another
_SIMPLICITY = 0.005  # the part of the best ratio that round numbers may cost
_CHECKPOINTS = (40, 250, 1000)  # evaluations after which the growth of the best is followed
_DOUBTS = 5  # violations in floats that balls may reject, in one region


@dataclass(frozen=True)
class SearchOutcome:
    """`witness` refutes the claim, at C = `constant` if it has one. `closest` is in floats."""

    evaluations: int
    applicable: int
    spans: dict[str, tuple[float, float]]  # of the designs to which the claim applied
    unconfirmed: int
    witness: Judgement | None = None
    constant: fmpq | None = None
    closest: Trial | None = None
    ratio: float | None = None
    obstacle: str | None = None  # if no design was in the claim's class, what the nearest missed
    edges: tuple[str, ...] = ()  # what the witness for a constant has at the end of its range
    family: Family | None = None  # on which no constant will do
    trend: str | None = None  # growth that fell short of that
    in_units: float | None = None  # the witness's ratio with L and lengths near 1, if far less
    only_small_n: bool | None = None  # whether a witness with n >= LARGE was sought in vain
    large: tuple[Judgement, fmpq] | None = None  # a witness and a constant with n >= LARGE


@dataclass(frozen=True)
class _LowerBound:
    found: Candidate
    witness: Judgement
    constant: fmpq


@precision(DOUBLE)
def search(
    claim: Statement,
    seed: int = 0,
    budget: int = BUDGET,
    progress: Callable[[float, float], None] | None = None,
    *,
    known_starts: bool = True,
    pieces: bool = True,
    bounded: bool = False,
) -> SearchOutcome:
    """Search within `budget` evaluations; simplifying what is found takes a few hundred more.

    So may a climb that is still rising at the end. The search never starts from a paper's hard
    problems, and without `known_starts` not from the near-worst problems either. Without `pieces`,
    it keeps to quadratics, and follows nothing to larger sizes. No growth is sought for a free
    constant that is known to be `bounded`.
    """
    free = has_constant(claim)
    target = solved_for_constant(claim) if free else claim
    optimiser = Optimiser(Scorer(target, ratio_only=free), claim.algorithms, seed)
    follower = Follower(claim) if free and pieces and not bounded else None
    seen: list[Candidate] = []
    rejected: Counter[object] = Counter()
    candidates = _candidates(optimiser, claim, budget, known_starts, pieces)
    for found in chain(candidates, _late_violation(optimiser, seen) if pieces and not free else ()):
        if progress:
            progress(len(seen), budget)
        seen.append(found)
        if found.score > 0 and not free and rejected[region(found.design)] < _DOUBTS:
            if witness := _confirmed(claim, _clear_forms(optimiser, found)):
                outcome = _outcome(seen, rejected.total())
                if pieces and witness.trial.run.n < LARGE:
                    larger = on_large_samples(claim, seen, found, seed, free=False)
                    other = _confirmed(claim, _clear_forms(*larger)) if larger else None
                    witness, outcome = other or witness, replace(outcome, only_small_n=not other)
                ratio = witness.sides.ratio if witness.sides else None
                return replace(outcome, witness=witness, ratio=ratio)
            rejected[region(found.design)] += 1
        if follower and len(seen) in (*_CHECKPOINTS, budget) and (family := follower.follow(seen)):
            return replace(_outcome(seen, 0), family=family)
    outcome = replace(_outcome(seen, rejected.total()), trend=follower.trend if follower else None)
    if not outcome.applicable:
        return replace(outcome, obstacle=_obstacle(target, seen))
    # What floats put above 0 and balls did not confirm is rounding, and no approach.
    most = math.inf if free else 0
    seen += follower.reached if follower else []
    ranked = sorted((x for x in seen if FAR < x.score <= most), key=lambda x: -x.score)
    if not ranked:
        return outcome
    simple = optimiser.simplified(ranked[0], ranked[0].score - _SIMPLICITY, most)
    if free:
        overall = _bounding(claim, (simple, *ranked[:: len(ranked) // _DOUBTS + 1]))
        if not overall:
            return outcome
        large = _large_bound(claim, seen, overall, seed) if pieces else None
        best = large if large and large.constant > overall.constant else overall
        return replace(
            outcome,
            witness=best.witness,
            constant=best.constant,
            edges=edges(best.found.design),
            large=(large.witness, large.constant) if large else None,
            in_units=follower.ratio_in_units(best.found) if follower else None,
        )
    closest = Trial(*build(simple.design, simple.algorithm), rough=True).under(claim)
    return replace(outcome, closest=closest, ratio=closest.compare(claim).ratio)


def _candidates(
    optimiser: Optimiser, claim: Statement, budget: int, known_starts: bool, pieces: bool
) -> Iterator[Candidate]:
    """Quadratic designs and those with pieces by turns, so that an easy claim falls early."""

    def family(count: int, pieces: bool) -> Iterator[Candidate]:
        known = claim.algorithms if known_starts else ()
        starts = [(x.design, a) for a in known for x in near_worst(a, pieces=pieces)]
        return optimiser.candidates(starts, count, pieces=pieces)

    if not pieces:
        yield from family(budget, False)
        return
    losses = Losses.of(claim)
    turn = _TURNS[losses.smooth and losses.convex] if takes_quadratics(claim) else 1
    quadratic, bent = family(budget - budget // turn, False), family(budget // turn, True)
    yield from islice(quadratic, _HEAD_START)
    for found in bent:
        yield found
        yield from islice(quadratic, turn - 1)
    yield from quadratic


def _late_violation(optimiser: Optimiser, seen: list[Candidate]) -> Iterator[Candidate]:
    """If the best was still rising when the budget ran out, its climb goes on while it rises."""
    part = len(seen) // 4
    before, best = best_of(*seen[: len(seen) - part]), best_of(*seen)
    climb = optimiser.climb(best)
    for _ in range(_EXTRA_ROUNDS):
        if not before.score + _RISE < best.score <= 0:
            return
        before = best
        for tried in islice(climb, part // _EXTRA_ROUNDS):
            if tried.score > 0:
                yield tried
                return
            best = best_of(best, tried)


def _clear_forms(optimiser: Optimiser, found: Candidate) -> Iterator[Candidate]:
    """Simple first, and then as it was found, in case the simple one is an artefact of floats."""
    best = found
    for tried in islice(optimiser.climb(found), _WIDENING):
        if best.score >= _CLEAR:
            break
        best = best_of(best, tried)
    yield optimiser.simplified(best, min(best.score / 2, _CLEAR))
    yield found


def _confirmed(
    claim: Statement, candidates: Iterable[Candidate], constant: fmpq | None = None
) -> Judgement | None:
    for found in candidates:
        try:
            judgement = judge(claim, *build(found.design, found.algorithm), constant)
        except TooLarge:
            continue
        if judgement.doubt is None:
            return judgement
    return None


def _obstacle(claim: Statement, seen: list[Candidate]) -> str | None:
    """None if some design is in the claim's class, and only left a side with no value."""
    top = best_of(*seen).score
    nearest = (Trial(*build(x.design, x.algorithm), rough=True) for x in seen if x.score == top)
    for trial in nearest:
        try:
            if not (obstacle := trial.obstacle(claim)):
                trial.compare(claim)
                break
        except TooLarge as error:
            return f"is out of reach: {error}"
    return obstacle


def _bounding(claim: Statement, candidates: Iterable[Candidate]) -> _LowerBound | None:
    """From the first that balls confirm."""
    for found in candidates:
        constant = constant_below(found.score)
        if witness := _confirmed(claim, [found], constant):
            return _LowerBound(found, witness, constant)
    return None


def _large_bound(
    claim: Statement, seen: list[Candidate], overall: _LowerBound, seed: int
) -> _LowerBound | None:
    if overall.witness.trial.run.n >= LARGE:
        return overall
    large = on_large_samples(solved_for_constant(claim), seen, overall.found, seed, free=True)
    if not large:
        return None
    optimiser, found = large
    return _bounding(claim, (optimiser.simplified(found, found.score - _SIMPLICITY), found))


def _outcome(seen: list[Candidate], unconfirmed: int) -> SearchOutcome:
    designs = [x.design for x in seen if x.score > INAPPLICABLE]
    columns = {name: [float(design[name]) for design in designs] for name in RANGES if designs}
    spans = {name: (min(column), max(column)) for name, column in columns.items()}
    return SearchOutcome(len(seen), len(designs), spans, unconfirmed)
