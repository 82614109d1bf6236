"""How far apart two runs can drift on a Lipschitz loss. `points` is how many the loss reads."""

from functools import cache

from sympy import Expr, S, Sum, sqrt

from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Premise,
    Suppose,
    Unsquare,
    dot,
    induction,
    norm2,
    t,
)
from boundkit.theory.proofs import lipschitz_facts as facts
from boundkit.theory.proofs.common import time_goes_on
from boundkit.theory.proofs.facts import eta
from boundkit.theory.proofs.lipschitz_facts import WORST, Lengths, a, delta, distance, e
from boundkit.theory.symbols import G, L, T, j, n, sigma, step, uniform_stability

_KEEP = WORST.keep


def rough_step(points: int, keep: Expr, given: tuple[Premise, ...] = ()) -> Combine:
    """With no smoothness, the shared terms are only monotone. `keep` is 1 - eta sigma, or 1."""
    pull = 4 * eta * keep * G * points / n * distance
    ridge = eta * (2 * eta * dot(delta, a + e) - (1 + _KEEP) * norm2(delta))
    return Combine(
        "one update of the worst two runs",
        Claim(norm2(delta, t + 1), "<=", keep**2 * norm2(delta) + pull + 4 * eta**2 * G**2),
        {
            facts.update: 1,
            facts.monotone: 2 * eta * keep,
            facts.pushed: 2 * eta * keep,
            facts.replaced_terms[points]: 2 * eta * keep * distance,
            facts.two_gradients: eta**2,
            **({facts.no_ridge: ridge} if keep == 1 else {}),
        },
        given=given,
    )


def _root(square: Premise, bound: Expr, given: tuple[Premise, ...] = ()) -> Premise:
    """distance <= bound, from |delta|^2 <= bound^2."""
    claim = Claim(distance**2, "<=", bound**2)
    squares = Combine("the squared distance", claim, {facts.jensen: 1, square: 1}, given=given)
    return Unsquare(squares, distance, bound, given=given)


@cache
def drift(points: int) -> Premise:
    """distance <= 2 eta G (sqrt(t) + points t/n), for a constant step."""
    p, scale = points / n, 2 * eta * G
    bound = scale * (sqrt(t) + p * t)
    claim = Claim(norm2(delta), "<=", bound**2)
    square = induction(
        "the worst two runs drift apart",
        claim,
        base={facts.same_start: 1},
        step={
            rough_step(points, 1): 1,
            _root(Suppose(claim), bound): 2 * p * scale,
            time_goes_on: 2 * p * (t + 1) * scale**2,
        },
        slack=(p * scale) ** 2,
    )
    return _root(square, bound)


def plateau(bound: Expr, given: tuple[Premise, ...]) -> Premise:
    """distance <= bound for pairs, which is 4 G/(n sigma) plus the noise of the steps."""
    pull = 4 * G / (n * sigma)
    claim, part = Claim(norm2(delta), "<=", bound**2), eta * sigma * pull
    square = induction(
        "the ridge holds the worst two runs together",
        claim,
        base={facts.same_start: 1},
        base_slack=bound**2,
        step={
            rough_step(2, _KEEP, given): 1,
            _root(Suppose(claim, given=given), bound, given): 2 * _KEEP * part,
        },
        keep=_KEEP**2,
        slack=part * (part + 2 * (bound - pull)),
        given=given,
    )
    return _root(square, bound, given)


def smooth_step(runs: Lengths, small: Premise) -> Combine:
    """The shared terms do not part the runs, as `small` shows eta_t L <= 2 keep."""
    kept = (1 + runs.keep**2) / 2 * runs.distance
    sign = Combine("keep is positive", Claim(0, "<=", runs.keep), {small: S.Half}, eta * L / 2)
    return Combine(
        "one update, on a smooth loss",
        Claim(norm2(runs.u, t + 1), "<=", kept + eta * runs.push),
        {runs.step: 1, runs.co_coercive: eta * runs.keep, small: eta * norm2(runs.b) / (2 * L)},
        given=(sign,),
    )


def smooth_drift(small: Premise) -> Premise:
    """distance <= 2 G (eta_1 + ... + eta_t)/n for one point; `small` shows eta_t L <= 2."""
    room = Combine(
        "the step is small", Claim(eta * L, "<=", 2 * _KEEP), {small: 1, facts.no_ridge: 2 * eta}
    )
    return induction(
        "each update adds 2 eta G/n at most",
        Claim(distance, "<=", 2 * G * Sum(step[j], (j, 1, t)) / n),
        base={WORST.start: 1},
        step={
            smooth_step(WORST, room): 1,
            facts.replaced_terms[1]: eta,
            facts.no_ridge: -eta * (1 + _KEEP) / 2 * distance,
        },
    )


def averaged(
    each: Premise, total: Expr, slack: Expr = 0, given: tuple[Premise, ...] = ()
) -> Combine:
    """The averaged iterate's stability. `total` grows by the bound of `each`, plus `slack`."""
    summed = induction(
        "the sum of the distances",
        Claim(Sum(distance.subs(t, j - 1), (j, 1, t)), "<=", total),
        base={},
        step={each: 1},
        slack=slack,
        given=given,
    )
    return Combine(
        "the stability of the averaged iterate",
        Claim(uniform_stability, "<=", total.subs(t, T) / T),
        {facts.averaged_output: 1 / T, At(summed, T): 1 / T},
        given=given,
    )
