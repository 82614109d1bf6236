"""Co-coercivity and self-bounding: proved once for a function g, and then applied by name.

Each lemma is linear in the quantities that are put into it, so it also holds for their means.
"""

from dataclasses import dataclass

from sympy import Expr

from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.algebra import Claim, dot, norm2
from boundkit.theory.proofs.steps import Combine, FactList, Kind, conclude
from boundkit.theory.proofs.unknowns import number, vector
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import L, sigma

_SMOOTH, _CONVEX = Assumption.SMOOTH, Assumption.CONVEX


def upper(end: Expr, start: Expr, slope: Expr, move: Expr, smoothness: Expr = L) -> Claim:
    """Smoothness, integrated along a segment."""
    return Claim(end, "<=", start + dot(slope, move) + smoothness * norm2(move) / 2)


def lower(end: Expr, start: Expr, slope: Expr, move: Expr, strength: Expr = 0) -> Claim:
    """Convexity, or strong convexity."""
    return Claim(start + dot(slope, move) + strength * norm2(move) / 2, "<=", end)


apart = vector("w - w'", "the move between any two points")
slope = vector("g'(w)", "the gradient of the function g at w")
change = vector("g'(w) - g'(w')", "the change of the gradient of g")
other = number("g(w')", "the value of g at w'")
near = number("g(p)", "the value of g at p = w - (g'(w) - g'(w'))/L")
far = number("g(p')", "the value of g at p' = w' + (g'(w) - g'(w'))/L")
lowered = number("g(q)", "the value of g at q = w - g'(w)/L")
_value, _other_slope = sym.value, slope - change

FACTS = FactList()
_fact = FACTS.about(())

distance, gradient, gradient_change, alignment = (
    _fact(f"the meaning of {symbol}", Kind.CONVENTION, Claim(symbol**power, "==", meaning))
    for symbol, power, meaning in (
        (sym.distance, 2, norm2(apart)),
        (sym.gradient, 2, norm2(slope)),
        (sym.change, 2, norm2(change)),
        (sym.alignment, 1, dot(apart, change)),
    )
)
sandwiches = tuple(
    _fact(name, Kind.ASSUMPTION, claim, assumption)
    for name, claim, assumption in (
        ("smoothness near w", upper(near, _value, slope, -change / L), _SMOOTH),
        ("convexity near w", lower(near, other, _other_slope, apart - change / L), _CONVEX),
        ("smoothness near w'", upper(far, other, _other_slope, change / L), _SMOOTH),
        ("convexity near w'", lower(far, _value, slope, change / L - apart), _CONVEX),
    )
)
strong_both_ways = tuple(
    _fact(f"strong convexity from {name}", Kind.ASSUMPTION, claim, Assumption.STRONGLY_CONVEX)
    for name, claim in (
        ("w", lower(other, _value, slope, -apart, sigma)),
        ("w'", lower(_value, other, _other_slope, apart, sigma)),
    )
)
_stepped = upper(lowered, _value, slope, -slope / L)
gradient_step = _fact("smoothness along a gradient step", Kind.ASSUMPTION, _stepped, _SMOOTH)
whole_space = _fact("g is nonnegative on the whole space", Kind.CONVENTION, Claim(0, "<=", lowered))

co_coercivity = Combine(
    "co-coercivity",
    Claim(sym.change**2 / L, "<=", sym.alignment),
    {**dict.fromkeys(sandwiches, 1), alignment: -1, gradient_change: 1 / L},
)
LEMMA3 = conclude({co_coercivity: 1})
LEMMA4 = conclude({gradient_step: 2 * L, whole_space: 2 * L, gradient: 1})


def _lemma(name: str, left: Expr, right: Expr, proof: Combine, *needs: Assumption) -> Statement:
    return Statement(name, name, name, left, right, assumptions=needs, algorithms=(), proof=proof)


_CO_COERCIVE = _lemma("co-coercivity", sym.change**2 / L, sym.alignment, LEMMA3, _SMOOTH, _CONVEX)
_SELF_BOUNDING = _lemma("self-bounding", sym.gradient**2, 2 * L * sym.value, LEMMA4, _SMOOTH)


@dataclass(frozen=True)
class Applied(Claim):
    """The claim of a fact of the kind LEMMA. The checker goes through the lemma's proof."""

    lemma: Statement


def _applied(lemma: Statement, values: dict[Expr, Expr], times: Expr = 1) -> Applied:
    left, right = ((times * side).xreplace(values) for side in (lemma.left, lemma.right))
    return Applied(left, "<=", right, lemma)


def self_bounding(square: Expr, value: Expr, smoothness: Expr = L) -> Applied:
    """For a nonnegative function with this value, and this squared norm of its gradient."""
    return _applied(_SELF_BOUNDING, {sym.gradient**2: square, sym.value: value, L: smoothness})


def co_coercive(move: Expr, turn: Expr, strength: Expr = 0) -> Applied:
    """For a function less strength |w|^2 / 2, if its gradient changes by `turn` over `move`."""
    rest = turn - strength * move
    values = {sym.change**2: norm2(rest), sym.alignment: dot(move, rest), L: L - strength}
    return _applied(_CO_COERCIVE, values, 1 if strength == 0 else L)
