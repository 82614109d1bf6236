"""The steps of S2, for any steps up to 1/L. A constant step is the case eta_max = eta."""

from collections.abc import Callable

from sympy import Expr, Rational, Sum, sqrt

from boundkit.papers.sharp.notation import kappa
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    AtLeast,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Unfold,
    common,
    defined,
    evident,
    facts,
    induction,
    norm2,
    sign_of,
    t,
)
from boundkit.theory.proofs.common import SMOOTH
from boundkit.theory.proofs.facts import F, F_next, best, eta, g
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import H, L, d, eta_max, j, path_risk, radius, risk_start, sigma

# From `contraction` and a premise that bounds the error at the start by a nonnegative value, a step
# that bounds the error at every time by the linear rate times that value.
Rate = Callable[[Expr, Premise, tuple[Premise, Expr], Premise], Premise]

TIME, HEAD_START = Sum(sym.step[j], (j, 1, t)) / d, eta_max * kappa
KEEP = 1 - eta * sigma / (kappa * d)

_room = 2 - eta_max * L
_room_sign = Combine(
    "the steps are below 2/L", Claim(0, "<", _room), {Condition(Claim(eta_max, "<=", 1 / L)): L}, 1
)
_kappa = Unfold(kappa, given=(_room_sign,))
kappa_sign = sign_of(kappa, _room_sign, strict=True)
_signs = (kappa_sign,)
gain = Combine(
    "kappa serves every step",
    Claim(1 / kappa, "<=", 2 - eta * L),
    {facts.largest_step: L, _kappa: -_room / kappa},
    given=_signs,
)
decrease = Combine(
    "the descent lemma",
    Claim(F_next, "<=", F - eta * norm2(g) / (2 * kappa * d)),
    {facts.smooth_update[L]: 1, gain: eta * norm2(g) / (2 * d)},
    given=_signs,
)
keep_sign = Combine(
    "the linear rate is nonnegative",
    Claim(0, "<=", KEEP),
    {facts.curvatures: eta / kappa, gain: eta * L},
    (1 - eta * L) ** 2 + eta * sigma * (d - 1) / (kappa * d),
    given=_signs,
)
H_sign = AtLeast(
    "H is nonnegative",
    0,
    H,
    tuple(
        evident("a term of H is nonnegative", Claim(0, "<=", term))
        for term in (risk_start, L * radius**2 / 2, radius * sqrt(2 * L * risk_start))
    ),
)


def potential(level: Expr, offset: Expr, update: Premise, convex: Premise) -> Premise:
    """Against any point: its risk is `level`, and w less that point is `offset`."""
    later, weight = TIME.xreplace({t: t + 1}), eta * norm2(g) / (2 * d)
    return induction(
        "the potential never rises",
        Claim(
            norm2(offset) / 2 + (TIME + HEAD_START) * (F - level),
            "<=",
            norm2(offset, 0) / 2 + HEAD_START * (path_risk[1] - level),
        ),
        base={},
        step={
            update: Rational(1, 2),
            decrease: later + HEAD_START,
            convex: eta / d,
            facts.largest_step: weight,
        },
        slack=eta * sigma * norm2(offset) / (2 * d) + weight * later / kappa,
        given=_signs,
    )


def contraction(level: Expr, offset: Expr, convex: Premise) -> Premise:
    return common.contraction(decrease, kappa, level, offset, convex, kappa_sign)


def optimization(time: Expr, elapsed: Multiples, rate: Rate, *given: Premise) -> Premise:
    """S2 at every t. The margins of `elapsed` add up to TIME - time."""
    weight = 1 / (time + HEAD_START)
    sublinear = Combine(
        "the sublinear rate",
        Claim(F - best, "<=", weight * (radius**2 / 2 + HEAD_START * H)),
        {
            potential(best, facts.x, facts.update, facts.convex): weight,
            facts.radius_bound: weight / 2,
            trivial: weight * HEAD_START,
            **{premise: part * weight * (F - best) for premise, part in elapsed.items()},
        },
        weight * norm2(facts.x) / 2,
        given=(*_signs, *given),
    )
    linear = rate(best, contraction(best, facts.x, facts.convex), (trivial, H), H_sign)
    return AtLeast("S2", F - best, sym.opt_T, (sublinear, linear), given=(*_signs, *given))


def training_risk(error: Premise) -> Premise:
    by_error = Combine(
        "the risk, by S2",
        Claim(F, "<=", sym.risk_best + defined(sym.opt_T)),
        {error: 1, facts.best_bound: 1},
    )
    return AtLeast("the training risk", F, sym.risk_T, (SMOOTH.below_start, by_error))
