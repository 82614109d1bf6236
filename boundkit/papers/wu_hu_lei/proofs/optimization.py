"""The optimization error of RCD: Lemma 2, and its linear rate."""

from functools import cache

from sympy import Expr, Sum

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Premise,
    Square,
    Unfold,
    conclude,
    defined,
    facts,
    induction,
    norm2,
    t,
)
from boundkit.theory.proofs.facts import F, F_next, best, eta, g, x
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import L, T, d, j, path_risk, risk, risk_start, sigma, step

B, H = defined(sym.B), defined(sym.H)
_STEP_SUM = Sum(step[j], (j, 1, t))
SQUARED_STEPS = Sum(step[j] ** 2, (j, 1, T))


@cache
def small_step(smoothness: Expr, most: int = 1) -> Premise:
    """eta_t smoothness <= most, from the statement's condition on the largest step."""
    condition = Condition(Claim(sym.eta_max, "<=", most / smoothness))
    return Combine(
        "every step is small",
        Claim(eta * smoothness, "<=", most),
        {condition: smoothness, facts.largest_step: smoothness},
    )


class Descent:
    """What follows from `small`, which shows eta_t smoothness <= 1."""

    def __init__(self, smoothness: Expr, small: Premise) -> None:
        self.small = small
        gain = eta / (2 * d) * norm2(g)
        self.decrease = Combine(
            "an update lowers the risk",
            Claim(F_next, "<=", F - gain),
            {facts.smooth_update[smoothness]: 1, small: gain},
        )
        self.monotone = Combine(
            "the risk never rises", Claim(F_next, "<=", F), {self.decrease: 1}, gain
        )
        self.potential = Combine(
            "the potential pays for the optimization error",
            Claim(
                norm2(x, t + 1) + 2 * eta * F_next + 2 * eta / d * (F - best),
                "<=",
                norm2(x) + 2 * eta * F,
            ),
            {facts.update: 1, self.decrease: 2 * eta, facts.convex: 2 * eta / d},
            eta * sigma / d * norm2(x),
        )
        self.below_start = induction(
            "the risk stays below its start",
            Claim(F, "<=", risk_start),
            base={facts.start_bound: 1},
            step={self.monotone: 1},
        )

    def contraction(self, level: Expr, offset: Expr, convex: Premise) -> Premise:
        """Eq. (9), against any point: its risk is `level`, and w less that point is `offset`."""
        return Combine(
            "an update contracts the optimization error",
            Claim(F_next - level, "<=", (1 - eta * sigma / d) * (F - level)),
            {self.decrease: 1, convex: eta * sigma / d, Square(g - sigma * offset): eta / (2 * d)},
        )

    def linear_rate(self) -> Premise:
        keep = 1 - sym.eta * sigma / d
        sign = Combine(
            "the contraction factor is nonnegative",
            Claim(0, "<=", keep),
            {self.small: 1, facts.curvatures: eta},
            eta * sigma * (d - 1) / d,
        )
        return induction(
            "the linear rate",
            Claim(F - best, "<=", keep**t * H),
            base={trivial: 1},
            step={self.contraction(best, x, facts.convex): 1},
            keep=keep,
            given=(sign,),
        )

    def last_iterate(self) -> Premise:
        """Eq. (7), against F(w*) itself."""
        spent = norm2(x) + 2 / d * _STEP_SUM * (F - best)
        update = Combine(
            "one update stays within the budget",
            Claim(spent.xreplace({t: t + 1}) + 2 * eta * F_next, "<=", spent + 2 * eta * F),
            {self.potential: 1, self.monotone: 2 / d * _STEP_SUM.xreplace({t: t + 1})},
        )
        budget = induction(
            "the budget is never exceeded",
            Claim(spent + 2 * eta * F, "<=", B),
            base={_budget: 1},
            step={update: 1, facts.nonincreasing: 2 * F_next},
        )
        weight = d / (2 * (_STEP_SUM.xreplace({t: T}) + step[T]))
        return Combine(
            "the optimization error of the last iterate",
            Claim(risk - best, "<=", weight * B),
            {At(budget, T - 1): weight, At(update, T - 1): weight, facts.output_risk: 1},
            weight * (norm2(x, T) + 2 * step[T] * ((d - 1) * path_risk[T + 1] + best) / d),
        )

    def weighted_sum(self) -> Premise:
        """Eq. (8)."""
        left_over = eta * norm2(x) + 2 * eta**2 * F
        errors = Sum(step[j] ** 2 * (path_risk[j] - best), (j, 1, t))
        budget = induction(
            "the weighted budget is never exceeded",
            Claim(left_over + 2 / d * errors, "<=", step[1] * B),
            base={_budget: step[1]},
            step={
                self.potential: eta,
                facts.nonincreasing: norm2(x, t + 1) + 2 * (eta + step[t + 2]) * F_next,
            },
        )
        return Combine(
            "the weighted sum of the optimization errors",
            Claim(2 * errors.xreplace({t: T, best: sym.risk_best}), "<=", d * step[1] * B),
            {At(budget, T): d, facts.best_bound: 2 * SQUARED_STEPS},
            d * left_over.xreplace({t: T}),
        )


_budget = Combine(
    "the budget at the start",
    Claim(norm2(x, 0) + 2 * step[1] * path_risk[1], "<=", B),
    {Unfold(sym.B): -1, facts.radius_bound: 1, facts.start_bound: 2 * step[1]},
)

SMOOTH = Descent(L, small_step(L))
_COORDINATE_SMOOTH = Descent(sym.L_coordinate, small_step(sym.L_coordinate))

_last_factor = 1 - step[T] * sigma / d
_contraction = _COORDINATE_SMOOTH.contraction(sym.risk_least, facts.y, facts.convex_least)

LEMMA2_OPTIMIZATION = conclude({_COORDINATE_SMOOTH.last_iterate(): 1, facts.best_bound: 1})
LEMMA2_SUM = conclude({_COORDINATE_SMOOTH.weighted_sum(): 1})
LEMMA2_CONTRACTION = conclude(
    {At(_contraction, T - 1): 1, facts.output_risk: 1, facts.previous_risk: -_last_factor}
)
