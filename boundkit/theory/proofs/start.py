"""The certificates of the trivial bound and of the cap on the radius."""

from sympy import Expr, sqrt

from boundkit.theory.proofs import facts, lipschitz_facts
from boundkit.theory.proofs.algebra import Claim, norm2
from boundkit.theory.proofs.facts import best, g, x
from boundkit.theory.proofs.steps import (
    At,
    AtLeast,
    Combine,
    Condition,
    Multiples,
    Premise,
    Root,
    Suppose,
    conclude,
    schwarz,
)
from boundkit.theory.symbols import G, H, L, path_risk, radius, risk_start, sigma, start_distance

_start_error = path_risk[1] - best
_strong = Suppose(Claim(0, "<", sigma))
_start_slope = Combine(
    "the gradient at the start",
    Claim(norm2(g, 0), "<=", 2 * L * risk_start),
    {At(facts.risk_self_bounding, 0): 1, facts.start_bound: 2 * L},
)
_no_negative_risk = Combine(
    "no risk is negative", Claim(_start_error, "<=", risk_start), {facts.start_bound: 1}, best
)


def _by_slope(name: str, slope: Premise, length: Expr) -> Combine:
    """`slope` shows that the gradient at the start has at most this length."""
    product = schwarz(x, g, ((facts.radius_bound, radius), (slope, length)), time=0)
    claim = Claim(_start_error, "<=", radius * length)
    by: Multiples = {At(facts.convex, 0): 1, product: 1}
    return Combine(f"the error at the start, {name}", claim, by, sigma * norm2(x, 0) / 2)


trivial = AtLeast(
    "the trivial bound",
    _start_error,
    H,
    (
        _no_negative_risk,
        Combine(
            "the error at the start, when w* minimises F",
            Claim(_start_error, "<=", L * radius**2 / 2),
            {facts.smooth_from_best: 1, facts.stationary: 1 / sigma, facts.radius_bound: L / 2},
            given=(_strong,),
        ),
        _by_slope("against any w* within the radius", _start_slope, sqrt(2 * L * risk_start)),
    ),
)

TRIVIAL = conclude({trivial: 1, facts.start_error: 1})

_gentle = _by_slope("for a Lipschitz loss", At(lipschitz_facts.slope_bound, 0), G)
_least = AtLeast("the trivial bound", _start_error, H, (_no_negative_risk, _gentle))
TRIVIAL_LIPSCHITZ = conclude({_least: 1, facts.start_error: 1})

_signs = (Condition(Claim(0, "<", sigma)),)
_growth = Combine(
    "the risk grows quadratically from w*",
    Claim(start_distance**2, "<=", 2 * risk_start / sigma),
    {
        facts.start_distance: 1,
        facts.convex_from_best: 2 / sigma,
        facts.stationary: -2 / sigma**2,
        facts.start_bound: 2 / sigma,
    },
    2 * best / sigma,
    given=_signs,
)
RADIUS_CAP = conclude({Root(_growth): 1}, given=_signs)
