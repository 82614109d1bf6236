"""S2 to S6 for steps that vary, with closed forms in place of the recurrence."""

from sympy import Expr, Sum, exp, sqrt

from boundkit.papers.sharp.notation import kappa, tau
from boundkit.papers.sharp.proofs import excess
from boundkit.papers.sharp.proofs.optimization import (
    KEEP,
    TIME,
    kappa_sign,
    keep_sign,
    optimization,
    training_risk,
)
from boundkit.papers.sharp.proofs.stability import PULL, SIZES, closed, contracts, plateau, update
from boundkit.papers.wu_hu_lei.proofs.lemmas import SQUARED_STEPS, weighted_sum
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    AtLeast,
    Claim,
    Combine,
    Premise,
    Root,
    Suppose,
    Tangent,
    Unfold,
    defined,
    induction,
    norm2,
    t,
)
from boundkit.theory.proofs.common import SMOOTH
from boundkit.theory.proofs.coupled_facts import LEFT_OUT
from boundkit.theory.proofs.facts import F, eta
from boundkit.theory.symbols import L, T, d, j, n, risk_start, sigma, stability, step


def _rate(level: Expr, contraction: Premise, start: tuple[Premise, Expr], sign: Premise) -> Premise:
    (first, size), signs = start, (kappa_sign,)
    before, power, after = (-sigma * defined(tau, time) / kappa for time in (0, t, t + 1))
    pace = sigma * size / kappa
    return induction(
        "the linear rate",
        Claim(F - level, "<=", exp(power) * size),
        base={first: 1, Tangent(0, before, given=signs): size, Unfold(tau, 0): pace},
        step={
            contraction: 1,
            Tangent(power, after, given=signs): size,
            Unfold(tau, t + 1): pace * exp(power),
            Unfold(tau, t): -pace * exp(power),
        },
        keep=KEEP,
        given=(kappa_sign, keep_sign, sign),
    )


def _drift() -> Combine:
    """The runs drift apart with the sum of the steps, and the draws add the root of a sum."""
    squares = Sum(step[j] ** 2, (j, 1, t))
    width, later = sqrt(d - 1) / d, squares.xreplace({t: t + 1})
    span = TIME + width * sqrt(squares)
    u = sqrt(PULL * risk_start) * span
    claim = Claim(norm2(LEFT_OUT.delta), "<=", u**2)
    further, rho = update((Suppose(claim, given=SIZES), u), (SMOOTH.below_start, risk_start))
    rises = Root(Combine("the squares add up", Claim(squares, "<=", later), slack=eta**2))
    path = induction(
        "the coupled runs' drift",
        claim,
        base={LEFT_OUT.same_start: 1},
        step={further: 1, rises: 2 * rho**2 * width * (TIME + eta / d)},
        keep=0,
        slack=eta * sigma * u * ((1 - eta * sigma) * u + u + 2 * eta * rho) / d,
        given=(*SIZES, contracts),
    )
    last, named = span.xreplace({t: T}), tau + width * sqrt(SQUARED_STEPS)
    return Combine(
        "the stability, by the drift",
        Claim(stability, "<=", 2 * rho**2 * named**2),
        {LEFT_OUT.copies: 1, At(path, T): 2, Unfold(tau, T): -2 * rho**2 * (last + named)},
        given=SIZES,
    )


_small = Combine("every step is below 2/L", Claim(eta * L, "<=", 2), {SMOOTH.small: 1}, 1)
_scale = 16 * L * (T / d + 1) / (n**2 * d)
_by_risks = Combine(
    "the stability, by Lemma 2",
    Claim(stability, "<=", _scale * (sym.risk_best * SQUARED_STEPS + d * step[1] * sym.B / 2)),
    {closed(_small): 1, weighted_sum(SMOOTH): _scale / 2},
)
_stable = AtLeast(
    "S3",
    stability,
    sym.v_T,
    (_drift(), _by_risks, plateau(Suppose(Claim(0, "<", sigma)))),
    time=T,
    given=SIZES,
)
_elapsed = Combine("tau is nonnegative", Claim(0, "<=", defined(tau)), {Unfold(tau): -1}, TIME)
_error = optimization(defined(tau), {Unfold(tau): 1}, _rate, _elapsed)

S2, S3, S4, S5, S6 = excess.certificates(_rate, _error, training_risk(_error), _stable)
