"""S2 to S6 for a constant step."""

from sympy import Expr, Rational, sqrt

from boundkit.papers.sharp.proofs import excess
from boundkit.papers.sharp.proofs.optimization import (
    KEEP,
    kappa_sign,
    keep_sign,
    optimization,
    training_risk,
)
from boundkit.papers.sharp.proofs.stability import PAIR_PULL, SIZES, contracts, update
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Premise,
    Suppose,
    Unfold,
    defined,
    induction,
    nonnegative,
    norm2,
    t,
)
from boundkit.theory.proofs.common import linear_rate
from boundkit.theory.proofs.coupled_facts import LEFT_OUT
from boundkit.theory.proofs.facts import F
from boundkit.theory.symbols import T, d, eta, sigma, stability, v_T


def _rate(level: Expr, contraction: Premise, start: tuple[Premise, Expr], _: Premise) -> Premise:
    return linear_rate(KEEP, level, contraction, start, kappa_sign, keep_sign)


def recurrence(pulled: tuple[Premise, Expr]) -> Combine:
    """S3, from a premise |pull|^2 <= scale F_t and that scale."""
    v, upper = defined(v_T), defined(sym.risk_T)
    claim = Claim(norm2(LEFT_OUT.delta), "<=", v / 2)
    so_far = Suppose(claim)
    signs = (
        nonnegative("v_t", claim.left, v / 2, so_far),
        nonnegative("risk_t", F, upper, _training),
    )
    further, _ = update((so_far, sqrt(v / 2)), (_training, upper), *signs, pulled=pulled)
    keeps = Combine(
        "the recurrence keeps a nonnegative part",
        Claim(eta * sigma * (2 - eta * sigma) / d, "<=", 1),
        slack=(1 - eta * sigma) ** 2 / d + (d - 1) / d,
    )
    path = induction(
        "the recurrence",
        claim,
        base={LEFT_OUT.same_start: 1, Unfold(v_T, 0): -Rational(1, 2)},
        step={further: 1, Unfold(v_T, t + 1, given=(*SIZES, *signs)): -Rational(1, 2)},
        keep=0,
        given=(contracts, keeps),
    )
    return Combine("S3", Claim(stability, "<=", v_T), {LEFT_OUT.copies: 1, At(path, T): 2})


_error = optimization(eta * t / d, {}, _rate)
_training = training_risk(_error)

S2, S3, S4, S5, S6 = excess.certificates(_rate, _error, _training, recurrence(PAIR_PULL))
