"""The weights of S6: Lambda is at least the sum of eta_t/(d theta_t), and 0 < Y < 2 tau."""

from typing import Literal

from sympy import Expr, log

from boundkit.papers.sharp.notation import Lambda, Y, kappa, tau, theta_1, theta_T
from boundkit.papers.sharp.proofs.optimization import TIME, gain, kappa_sign
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Tangent,
    Unfold,
    defined,
    facts,
    induction,
    t,
)
from boundkit.theory.proofs.facts import eta
from boundkit.theory.symbols import L, T, d, eta_max, step

# The next update's weights, and the time after it and after the last.
PACE, THETA, LATER = eta / d, defined(theta_T, t + 1), TIME + eta / d
ELAPSED = TIME.xreplace({t: T})


def theta_at(time: Expr, weight: Expr) -> Multiples:
    """Their margins add up to `weight` times: theta in terms of the steps, less theta."""
    given = (kappa_sign,)
    return {Unfold(theta_T, time, given=given): weight, Unfold(tau, time): weight / kappa}


_small, _theta_1 = Condition(Claim(eta_max, "<=", 1 / L)), Unfold(theta_1, given=(kappa_sign,))
_positive = Combine(
    "theta is positive",
    Claim(0, "<", THETA),
    {**theta_at(t + 1, -1), _small: 1},
    LATER / kappa,
    given=(kappa_sign,),
)
_first_positive = Combine(
    "theta_1 is positive",
    Claim(0, "<", theta_1),
    {_theta_1: -1, _small: 1},
    step[1] / (d * kappa),
    given=(kappa_sign,),
)
THETA_SIGNS = (kappa_sign, _first_positive, _positive)

_one, _next = defined(theta_T, 1), defined(theta_T, t + 2)
_signs = (*THETA_SIGNS, At(_positive, 0), At(_positive, t + 1))
_mismatch = (step[1] / (d * theta_1) + kappa) / _one
_starts = Combine(
    "Lambda covers the first update",
    Claim(step[1] / (d * _one), "<=", defined(Lambda, 1)),
    {
        Unfold(Lambda, 1, given=_signs): -1,
        Tangent(log(_one / theta_1), 0, given=_signs): kappa * theta_1 / _one,
        **theta_at(1, -_mismatch),
        _theta_1: _mismatch,
    },
    given=_signs,
)
_rises = Combine(
    "Lambda covers each further update",
    Claim(defined(Lambda, t + 1) + step[t + 2] / (d * _next), "<=", defined(Lambda, t + 2)),
    {
        Unfold(Lambda, t + 2, given=_signs): -1,
        Unfold(Lambda, t + 1, given=_signs): 1,
        Tangent(log(_next / theta_1), log(THETA / theta_1), given=_signs): kappa * theta_1 / _next,
        **theta_at(t + 1, kappa / _next),
        **theta_at(t + 2, -kappa / _next),
    },
    given=_signs,
)


def added_up(
    name: str,
    value: Expr,
    relation: Literal["<", "<="],
    size: Expr,
    by: Multiples,
    slack: Expr = 0,
    given: tuple[Premise, ...] = (),
) -> Premise:
    """`value` rises by at most size Lambda in all, if `by` shows size PACE/THETA for an update."""
    start, after = value.xreplace({t: 0}), value.xreplace({t: t + 1})
    claim = Claim(after, relation, value + size * PACE / THETA)
    once = Combine(f"{name}, in one update", claim, by, slack, given=(*THETA_SIGNS, *given))
    path = induction(
        name,
        Claim(after, relation, start + size * defined(Lambda, t + 1)),
        base={At(once, 0): 1, _starts: size},
        step={At(once, t + 1): 1, _rises: size},
        given=given,
    )
    return At(path, T - 1)


_scale = PACE / (THETA * (TIME + 1 / L) * (LATER + 1 / L))
_lower = added_up(
    "a lower bound on Lambda",
    TIME / (TIME + 1 / L),
    "<",
    1,
    {**theta_at(t + 1, _scale / L), facts.largest_step: _scale / L, gain: _scale * LATER / L},
    _scale * ((TIME + eta) * LATER + PACE * (d - 1) / L),
)
_long = Condition(Claim(1 / L, "<=", ELAPSED))
_given = (
    At(_positive, T - 1),
    Combine("tau is positive", Claim(0, "<", tau), {Unfold(tau, T): -1, _long: 1}, 1 / L),
    Combine("Lambda is positive", Claim(0, "<", Lambda), {_lower: 1}, ELAPSED / (ELAPSED + 1 / L)),
)
UNFOLD_Y = Unfold(Y, T, given=_given)
SIGNS: tuple[Premise, ...] = (
    *_given[1:],
    Combine(
        "Y is positive",
        Claim(0, "<", Y),
        {UNFOLD_Y: -1, Unfold(tau, T): -1, _long: 1},
        tau / Lambda,
        given=_given,
    ),
    Combine(
        "Y is below 2 tau",
        Claim(Y, "<", 2 * tau),
        {UNFOLD_Y: 1, _lower: (ELAPSED + 1 / L) / Lambda, Unfold(tau, T): 1 / Lambda - 1},
        given=_given,
    ),
)
