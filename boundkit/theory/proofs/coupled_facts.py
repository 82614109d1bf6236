"""Facts about coupled runs of RCD or gradient descent that never see point i.

F_{-i} is the empirical risk of the other points, or 0 if they hold no pair.
"""

from sympy import Expr, Rational

from boundkit.terms import Assumption
from boundkit.theory.proofs.algebra import Claim, dot, norm2
from boundkit.theory.proofs.facts import ALGORITHMS, LAST_ITERATE, F, coordinate_update, g
from boundkit.theory.proofs.lemmas import co_coercive, self_bounding
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import FactList, Kind
from boundkit.theory.proofs.unknowns import vector
from boundkit.theory.symbols import T, n, sigma, stability

FACTS = FactList()
_any, _descent = FACTS.about(ALGORITHMS), FACTS.about(LAST_ITERATE)
_SMOOTH, _CONVEX = Assumption.SMOOTH, Assumption.CONVEX
_THREE_POINTS = (Claim(3, "<=", n),)


class Coupled:
    """The run less this coupled run is delta, and their gradients differ by a + e.

    The coupled run descends the function `name`, whose strong convexity is `strength`. e is the
    gradient of F_S less that of this function, at the run's iterate.
    """

    def __init__(self, name: str, mark: str, e: Expr, strength: Expr = 0) -> None:
        self.e, self.strength = e, strength
        self.delta = delta = vector(
            f"delta_{mark}",
            f"the iterate, less that of a run with the same draws on {name}, without point i",
        )
        self.a = a = vector(f"a_{mark}", f"how the gradient of {name} changes over delta_{mark}")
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


pull = vector("p_i", "the pull of point i: the gradient of F_S less that of F_{-i}, at the iterate")
pulls = vector("p_ii'", "the sum of the pulls of the points i and i'")
spread = vector("s", "the gradient of the loss of (z_i, z_i'), averaged over both orders, less g")
point_pull = vector("q_i", "the gradient of F_S, less that of the other points' losses over n")

THETA = 1 - Rational(3, 2) / n
LEFT_OUT = Coupled("F_{-i}", "out", pull, sigma)
SHRUNK = Coupled("(1 - 3/(2n)) F_{-i}", "shrunk", (1 - THETA) * g + THETA * pull)
POINTWISE = Coupled("the other points' losses", "point", point_pull)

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
