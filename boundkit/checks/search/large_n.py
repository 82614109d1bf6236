"""A short search among large samples, where no author can call a counterexample a corner case."""

import math
from collections.abc import Sequence
from dataclasses import replace

from boundkit.checks.search.budget import Budget
from boundkit.checks.search.claim import has_constant
from boundkit.checks.search.optimise import Optimiser
from boundkit.checks.search.score import FAR, Candidate, Scorer, best_of
from boundkit.checks.search.space import COUPLED, moved
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Statement

LARGE = 100

_CLIMB = 150  # evaluations


def with_large_n(claim: Statement) -> Statement:
    return replace(claim, conditions=(*claim.conditions, sym.n >= LARGE))


def on_large_samples(
    claim: Statement, seen: Sequence[Candidate], best: Candidate, seed: int, budget: Budget
) -> tuple[Optimiser, Candidate] | None:
    """The best design with n >= LARGE, near `best` or among `seen`, and what can go on from it.

    Unless the claim has a free constant, any violation will do.
    """
    scorer, free = Scorer(with_large_n(claim), budget), has_constant(claim)
    shift = math.log(LARGE / best.design["n"])
    found = [x for x in seen if x.design["n"] >= LARGE and x.score <= scorer.most]
    for together in ({"n": 1}, *(x for x in COUPLED if "n" in x), {"n": 1, "T": 1, "p": -1}):
        move = {name: shift * power / together["n"] for name, power in together.items()}
        found.append(scorer.candidate(moved(best.design, move), best.algorithm))
    optimiser, leader = Optimiser(scorer, seed), best_of(*found)
    if leader.score <= FAR:
        return None
    leader = optimiser.climbed(leader, _CLIMB, scorer.most)
    return (optimiser, leader) if free or leader.score > 0 else None
