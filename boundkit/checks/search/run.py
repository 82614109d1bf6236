"""From a claim to a confirmed counterexample, a bound on its constant, or the closest approach."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from boundkit.checks.exact.family import build
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search.budget import BUDGET, Budget
from boundkit.checks.search.claim import has_constant
from boundkit.checks.search.follow import Follower
from boundkit.checks.search.format_1 import FirstOptimiser
from boundkit.checks.search.growth import Family, constant_below
from boundkit.checks.search.large_n import LARGE, on_large_samples
from boundkit.checks.search.optimise import Optimiser
from boundkit.checks.search.score import FAR, INAPPLICABLE, Candidate, Scorer, best_of
from boundkit.checks.search.space import RANGES, edges, rare_points
from boundkit.checks.search.witness import Judgement, judge
from boundkit.engine.exact.arithmetic import DOUBLE, precision
from boundkit.engine.exact.counts import TooLarge
from boundkit.theory.statement import Statement

_CLEAR = math.log(2)  # a violation that a reader sees at once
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
    format_1: bool = False,
    bounded: bool = False,
) -> SearchOutcome:
    """Search within `budget` evaluations, or fewer if they are dear; follow-ups take some more.

    The search never starts from a paper's hard problems, and without `known_starts` not from the
    near-worst problems either. With `format_1` it is that of version 0.1, which follows nothing
    to larger sizes. No growth is sought for a free constant that is known to be `bounded`.
    """
    free = has_constant(claim)
    work = Budget(math.inf if format_1 else budget, free=free)
    scorer = Scorer(claim, work)
    optimiser = (FirstOptimiser if format_1 else Optimiser)(scorer, seed, known_starts)
    follower = Follower(claim, scorer) if free and not (format_1 or bounded) else None
    seen: list[Candidate] = []
    rejected: Counter[object] = Counter()
    if progress:
        progress(0, budget)
    for found in optimiser.candidates(budget):
        if progress:
            progress(max(len(seen), int(min(work.used, 1) * budget)), budget)
        seen.append(found)
        if found.score > scorer.most and rejected[optimiser.region(found.design)] < _DOUBTS:
            if witness := _confirmed(claim, _clear_forms(optimiser, found), work):
                outcome = _outcome(seen, rejected.total())
                if not format_1 and witness.trial.run.n < LARGE:
                    larger = on_large_samples(claim, seen, found, seed, work)
                    other = _confirmed(claim, _clear_forms(*larger), work) if larger else None
                    witness, outcome = other or witness, replace(outcome, only_small_n=not other)
                ratio = witness.sides.ratio if witness.sides else None
                return replace(outcome, witness=witness, ratio=ratio)
            rejected[optimiser.region(found.design)] += 1
        if follower and len(seen) in _CHECKPOINTS:
            family = follower.follow(seen, thorough=len(seen) > _CHECKPOINTS[0])
            if family:
                return replace(_outcome(seen, 0), family=family)
    if follower and (family := follower.follow(seen, thorough=True)):
        return replace(_outcome(seen, 0), family=family)
    outcome = replace(_outcome(seen, rejected.total()), trend=follower.trend if follower else None)
    if not outcome.applicable:
        return replace(outcome, obstacle=_obstacle(scorer, best_of(*seen)))
    seen += follower.reached if follower else []
    # What floats put above 0 and balls did not confirm is rounding, and no approach.
    ranked = sorted((x for x in seen if FAR < x.score <= scorer.most), key=lambda x: -x.score)
    if not ranked:
        return outcome
    simple = optimiser.simplified(ranked[0], ranked[0].score - _SIMPLICITY, scorer.most)
    if not free:
        closest = scorer.trial(simple.design, simple.algorithm)
        return replace(outcome, closest=closest, ratio=closest.compare(claim).ratio)
    quick = [x for x in ranked if rare_points(x.design) <= optimiser.quick]
    overall = _bounding(claim, (simple, *quick[:: len(quick) // _DOUBTS + 1]), work)
    if not overall:
        return outcome
    large = None if format_1 else _large_bound(claim, seen, overall, seed, work)
    best = large if large and large.constant > overall.constant else overall
    return replace(
        outcome,
        witness=best.witness,
        constant=best.constant,
        edges=edges(best.found.design),
        large=(large.witness, large.constant) if large else None,
        in_units=follower.ratio_in_units(best.found) if follower else None,
    )


def _clear_forms(optimiser: Optimiser, found: Candidate) -> Iterator[Candidate]:
    """Simple first, and then as it was found, in case the simple one is an artefact of floats."""
    best = optimiser.climbed(found, optimiser.widening, _CLEAR)
    yield optimiser.simplified(best, min(best.score / 2, _CLEAR))
    yield found


def _confirmed(
    claim: Statement, candidates: Iterable[Candidate], work: Budget, constant: fmpq | None = None
) -> Judgement | None:
    for found in candidates:
        try:
            with work.refutation() if constant is None else work.confirmation():
                judgement = judge(claim, *build(found.design, found.algorithm), constant)
        except TooLarge:
            continue
        if judgement.doubt is None:
            return judgement
    return None


def _obstacle(scorer: Scorer, nearest: Candidate) -> str | None:
    """None if it is in the claim's class, and only leaves a side with no value."""
    trial = scorer.trial(nearest.design, nearest.algorithm)
    try:
        with scorer.budget.evaluation():
            if not (obstacle := trial.obstacle(scorer.claim)):
                trial.compare(scorer.claim)
    except TooLarge as error:
        return f"is out of reach: {error}"
    return obstacle


def _bounding(
    claim: Statement, candidates: Iterable[Candidate], work: Budget
) -> _LowerBound | None:
    """From the first that balls confirm."""
    for found in candidates:
        constant = constant_below(found.score)
        if witness := _confirmed(claim, [found], work, constant):
            return _LowerBound(found, witness, constant)
    return None


def _large_bound(
    claim: Statement, seen: list[Candidate], overall: _LowerBound, seed: int, work: Budget
) -> _LowerBound | None:
    if overall.witness.trial.run.n >= LARGE:
        return overall
    large = on_large_samples(claim, seen, overall.found, seed, work)
    if not large:
        return None
    optimiser, found = large
    simple = optimiser.simplified(found, found.score - _SIMPLICITY)
    return _bounding(claim, (simple, found), work)


def _outcome(seen: list[Candidate], unconfirmed: int) -> SearchOutcome:
    designs = [x.design for x in seen if x.score > INAPPLICABLE]
    columns = {name: [float(design[name]) for design in designs] for name in RANGES if designs}
    spans = {name: (min(column), max(column)) for name, column in columns.items()}
    return SearchOutcome(len(seen), len(designs), spans, unconfirmed)
