"""A short search among large samples, where no author can call a counterexample a corner case."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from boundkit.checks.search.optimise import Candidate, Optimiser, best_of
from boundkit.checks.search.score import FAR, Scorer
from boundkit.checks.search.space import COUPLED, moved
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Statement

LARGE = 100

_CLIMB = 150  # evaluations


def with_large_n(claim: Statement) -> Statement:
    return replace(claim, conditions=(*claim.conditions, sym.n >= LARGE))


def on_large_samples(
    claim: Statement, seen: Sequence[Candidate], best: Candidate, seed: int, *, free: bool
) -> tuple[Optimiser, Candidate] | None:
    """The best design with n >= LARGE, near `best` or among `seen`, and what can go on from it.

    Unless the claim is solved for a `free` constant, any violation will do.
    """
    scorer = Scorer(with_large_n(claim), ratio_only=free)
    shift = math.log(LARGE / best.design["n"])
    found = [x for x in seen if x.design["n"] >= LARGE and (free or x.score <= 0)]
    for together in ({"n": 1}, *(x for x in COUPLED if "n" in x), {"n": 1, "T": 1, "p": -1}):
        move = {name: shift * power / together["n"] for name, power in together.items()}
        design = scorer.fitted(moved(best.design, move), best.algorithm)
        found.append(Candidate(design, best.algorithm, scorer(design, best.algorithm)))
    optimiser, leader = Optimiser(scorer, claim.algorithms, seed), best_of(*found)
    if leader.score <= FAR:
        return None
    for tried in islice(optimiser.climb(leader), _CLIMB):
        if leader.score > 0 and not free:
            break
        leader = best_of(leader, tried)
    return (optimiser, leader) if free or leader.score > 0 else None
