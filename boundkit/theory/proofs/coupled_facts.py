"""Facts about coupled runs of RCD or gradient descent that never see point i.

F_{-i} is the empirical risk of the other points, or 0 if they hold no pair.
"""

from sympy import Expr, Rational

from boundkit.terms import Assumption
from boundkit.theory.proofs.algebra import Claim, dot, norm2, vector
from boundkit.theory.proofs.facts import ALGORITHMS, LAST_ITERATE, F, FactList, coordinate_update, g
from boundkit.theory.proofs.lemmas import co_coercive, self_bounding
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import Kind
from boundkit.theory.symbols import T, n, sigma, stability

FACTS = FactList()
_any, _descent = FACTS.about(ALGORITHMS), FACTS.about(LAST_ITERATE)
_SMOOTH, _CONVEX = Assumption.SMOOTH, Assumption.CONVEX
_THREE_POINTS = (Claim(3, "<=", n),)


class Coupled:
    """The run less this coupled run is delta, and their gradients differ by a + e.

    a is how the run's own gradient changes over delta, and e is the rest, taken at the run's
    iterate. `strength` is the strong convexity of what the coupled run descends.
    """

    def __init__(self, name: str, e: Expr, strength: Expr = 0) -> None:
        self.e, self.strength = e, strength
        self.delta, self.a = delta, a = vector(f"delta of {name}"), vector(f"a of {name}")
        provided = _THREE_POINTS if strength else ()
        self.same_start = _any(
            f"the leave-one-out run on {name} starts with the run",
            Kind.CONVENTION,
            Claim(norm2(delta, 0), "==", 0),
        )
        self.update = _descent(
            f"the mean over the coordinate drawn for the leave-one-out run on {name}",
            Rule.UNIFORM_DRAW,
            coordinate_update(delta, a + e),
        )
        self.co_coercive = _any(
            f"co-coercivity of {name}",
            Kind.LEMMA,
            co_coercive(delta, a, strength),
            _SMOOTH,
            _CONVEX,
            provided=provided,
        )
        self.monotone = _any(
            f"convexity of {name}, from the run and from the leave-one-out run",
            Kind.ASSUMPTION,
            Claim(strength * norm2(delta), "<=", dot(delta, a)),
            _CONVEX,
            provided=provided,
        )
        self.copies = _descent(
            f"the outputs on S and S_i are i.i.d., given the leave-one-out run on {name}",
            Rule.COPIES,
            Claim(stability, "<=", 2 * norm2(delta, T)),
        )


# At the run's iterate: pull is the gradient of F_S - F_{-i}, pulls is its sum for i and i', and
# spread is the gradient of that pair's loss, averaged over its two orders, less g.
pull, pulls, spread = vector("pull"), vector("pulls"), vector("spread")
# The gradient of F_S less that of the sum of f(.; z, z)/n over the other points.
point_pull = vector("point pull")

THETA = 1 - Rational(3, 2) / n
LEFT_OUT = Coupled("F_{-i}", pull, sigma)
SHRUNK = Coupled("(1 - 3/(2n)) F_{-i}", (1 - THETA) * g + THETA * pull)
POINTWISE = Coupled("the other points' losses", point_pull)

spread_centred, spread_pulls = (
    _any(name, Rule.UNIFORM_DRAW, Claim(left, "==", right))
    for name, left, right in (
        ("the pairs' gradients have the mean g", dot(g, spread), 0),
        ("a point's pairs make up its pull", dot(spread, pulls), (n - 2) * norm2(pull)),
    )
)
pull_centred, pulls_cancel = (
    _any(name, Rule.UNIFORM_DRAW, Claim(left, "==", right), provided=_THREE_POINTS)
    for name, left, right in (
        ("the pulls have the mean 0", dot(g, pull), 0),
        ("the other points' pulls cancel one", norm2(pulls), 2 * (n - 2) / (n - 1) * norm2(pull)),
    )
)
pair_self_bounding = _any(
    "self-bounding of a pair's loss along the run",
    Kind.LEMMA,
    self_bounding(norm2(g + spread), F),
    _SMOOTH,
)
point_self_bounding = _any(
    "self-bounding of a point's loss along the run",
    Kind.LEMMA,
    self_bounding(norm2(n * point_pull), F),
    _SMOOTH,
    Assumption.POINTWISE,
)
point_gradient = _any(
    "self-bounding of a point's loss, whose gradient is g plus n - 1 times its pull",
    Kind.LEMMA,
    self_bounding(norm2(g + (n - 1) * pull), F),
    _SMOOTH,
    Assumption.POINTWISE,
    provided=_THREE_POINTS,
)
