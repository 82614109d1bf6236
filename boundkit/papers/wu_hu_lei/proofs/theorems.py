"""Theorems 3 and 4. One induction gives (10) and the repaired (14), with no running maximum."""

from sympy import Expr, Integer, Product, Rational, Sum

from boundkit.papers.wu_hu_lei.proofs.lemmas import best_gap, last_iterate, weighted_sum
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Square,
    Unfold,
    common,
    conclude,
    defined,
    dot,
    evident,
    facts,
    induction,
    norm2,
    t,
)
from boundkit.theory.proofs.common import SMOOTH, Descent, excess_risk, replaced_pairs, three_points
from boundkit.theory.proofs.facts import F, a, best, delta, e, eta, shared_sigma
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import L, T, d, j, k, n, risk, risk_start, sigma, stability, step

_scale = 128 * L * (t + d) / (n * d) ** 2
_last_scale = _scale.xreplace({t: T})


class _Coupled:
    """Stability, from `small` (eta_t L <= beta) and `room` (beta <= 1). Theorem 3 has beta = 1."""

    def __init__(self, beta: Expr, small: Premise, room: Premise) -> None:
        self.rate = 2 * eta * (1 - beta) * shared_sigma / d
        keep, half = 1 - self.rate, Rational(1, 2)
        memory = Product(keep.xreplace({eta: step[k]}), (k, j + 1, t))
        self.risks = Sum(memory * step[j] ** 2 * sym.path_risk[j], (j, 1, t))
        slow = Combine(
            "an update contracts by at most a half",
            Claim(half, "<=", keep),
            {small: 2 * (1 - beta), facts.curvatures: 2 * (1 - beta) * eta},
            (1 - 2 * beta) ** 2 / 2 + 2 * (1 - beta) * eta * sigma * (n * (d - 1) + 2) / (n * d),
            given=(room,),
        )
        self.keeps = Combine("and keeps a nonnegative part", Claim(0, "<=", keep), {slow: 1}, half)
        coercive = Combine(
            "the shared pairs pull the coupled runs together",
            Claim(eta * norm2(a) + (1 - beta) * shared_sigma * norm2(delta), "<=", dot(delta, a)),
            {facts.shared_co_coercive: beta, facts.shared_monotone: 1 - beta, small: norm2(a) / L},
            given=(room,),
        )
        young, push = 1 / (2 * (t + d)), 2 * eta**2 * (t + 2 * d) / d**2
        update = Combine(
            "one update of the coupled runs",
            Claim(norm2(delta, t + 1), "<=", (keep + young) * norm2(delta) + push * norm2(e)),
            {
                facts.coupled_update: 1,
                coercive: 2 * eta / d,
                Square(a - e): eta**2 / d,
                Square(delta + eta / (d * young) * e): young,
            },
        )
        path = induction(
            "the coupled runs' distance",
            Claim(norm2(delta), "<=", _scale * self.risks),
            base={facts.same_start: 1},
            step={update: 1, replaced_pairs: push},
            keep=keep * (t + 1 + d) / (t + d),
            slack=(keep - half) * norm2(delta) / (t + d)
            + 64 * L * eta**2 * F * (t + 2) / (n * d) ** 2,
            given=(slow, self.keeps),
        )
        self.stability: Multiples = {At(path, T): 1, facts.output_stability: 1}


def _excess_risk(error: Multiples, stable: Multiples, signs: tuple[Premise, ...] = ()) -> Combine:
    """Either theorem's excess risk, from what shows the right sides of opt_T and of v_T."""
    opt = defined(sym.opt_T, T)
    optimization = Combine(
        "the optimization error",
        Claim(risk - best, "<=", opt),
        {**error, Unfold(sym.opt_T, T): -1},
    )
    upper = sym.risk_best + opt
    training = Combine(
        "the training risk", Claim(risk, "<=", upper), {optimization: 1, facts.best_bound: 1}
    )
    below = Combine(
        "the stability",
        Claim(stability, "<=", defined(sym.v_T, T)),
        {**stable, Unfold(sym.v_T, T, given=signs): -1},
        given=signs,
    )
    return excess_risk(optimization, (training, upper), below, best_gap, 2)


def _strongly_convex() -> Combine:
    beta = sym.beta
    small = Combine(
        "every step is small",
        Claim(eta * L, "<=", beta),
        {Condition(Claim(sym.eta_max * L, "<=", beta)): 1, facts.largest_step: L},
    )
    return conclude(_Coupled(beta, small, Condition(Claim(beta, "<=", 1))).stability)


def _strongly_convex_excess_risk() -> Combine:
    room = Condition(Claim(eta * L, "<", 1))
    runs = _Coupled(eta * L, evident("beta is eta L", Claim(eta * L, "<=", eta * L)), room)
    descent, rate = Descent(L, room), runs.rate
    signs = (room, Condition(Claim(0, "<", sigma)), three_points)
    discounted = induction(
        "the discounted risks",
        Claim(rate**2 * runs.risks, "<=", eta**2 * risk_start),
        base={},
        base_slack=eta**2 * risk_start,
        step={descent.below_start: rate**2 * eta**2},
        keep=1 - rate,
        slack=eta**2 * risk_start * rate * (1 - rate),
        given=(*signs, runs.keeps),
    )
    keep = 1 - sym.eta * sigma / d
    keeps = Combine(
        "the contraction factor is nonnegative",
        Claim(0, "<=", keep),
        {room: 1, facts.curvatures: eta},
        eta * sigma * (d - 1) / d,
    )
    contracts = common.contraction(descent.decrease, 1, best, facts.x, facts.convex)
    error = common.linear_rate(keep, best, contracts, (trivial, sym.H), keeps)
    return _excess_risk(
        {At(error, T): 1, facts.output_risk: 1},
        {**runs.stability, At(discounted, T): _last_scale / rate**2},
        signs,
    )


_convex = _Coupled(Integer(1), SMOOTH.small, evident("beta is 1", Claim(1, "<=", 1)))

THEOREM3_STABILITY = conclude(_convex.stability)
THEOREM3_EXCESS_RISK = _excess_risk(
    {last_iterate(SMOOTH): 1}, {**_convex.stability, weighted_sum(SMOOTH): _last_scale / 2}
)
THEOREM4_STABILITY = _strongly_convex()
THEOREM4_EXCESS_RISK = _strongly_convex_excess_risk()
