"""What certificates about SGD may use without proof, in the conventions of `facts`."""

from sympy import Function, Sum, Symbol

from boundkit.algorithms import RCD, SGD, Algorithm, PointwiseSGD
from boundkit.terms import Assumption
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t, vector
from boundkit.theory.proofs.facts import ALGORITHMS, F, eta, g, x
from boundkit.theory.proofs.lemmas import co_coercive, self_bounding
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import Fact, Kind
from boundkit.theory.symbols import T, j, n, risk, risk_sum, sigma, stability

_listed: list[Fact] = []
_AVERAGED = (SGD(), PointwiseSGD())
_WHOLE_STEPS = tuple(x for x in ALGORITHMS if x != RCD())


def _fact(
    about: tuple[Algorithm, ...],
    name: str,
    kind: Kind | Rule,
    claim: Claim,
    *assumptions: Assumption,
) -> Fact:
    _listed.append(Fact(name, kind, claim, assumptions, about))
    return _listed[-1]


noise = Function("noise", nonnegative=True)(t)  # the squared norm of the drawn loss's gradient
sgd_update = _fact(
    _WHOLE_STEPS,
    "SGD's gradient is unbiased",
    Rule.UNIFORM_DRAW,
    Claim(norm2(x, t + 1), "==", norm2(x) - 2 * eta * dot(x, g) + eta**2 * noise),
)
noise_self_bounding = _fact(
    ALGORITHMS,
    "self-bounding of the drawn loss",
    Kind.LEMMA,
    self_bounding(noise, F),
    Assumption.SMOOTH,
)
averaged_risk = _fact(
    _AVERAGED,
    "Jensen's inequality for the averaged iterate's risk",
    Rule.JENSEN,
    Claim(T * risk, "<=", risk_sum),
    Assumption.CONVEX,
)

# A twin of the run skips each update that reads point i, and the run less its twin is delta. An
# update reads that point with this `chance`: `hit` is then delta, and e is the drawn gradient.
# Otherwise these two are 0, and a is the run's drawn gradient less the twin's.
chance = Symbol("P(hit)", nonnegative=True)
delta, a, e, hit = map(vector, ("skipping delta", "drawn a", "drawn e", "hit"))
apart = Symbol("|output - twin's|^2", nonnegative=True)

same_start = _fact(
    ALGORITHMS, "the twin starts with the run", Kind.CONVENTION, Claim(norm2(delta, 0), "==", 0)
)
twin_update = _fact(
    _WHOLE_STEPS,
    "the twin's update, or its rest",
    Kind.CONVENTION,
    Claim(
        norm2(delta, t + 1),
        "==",
        norm2(delta) - 2 * eta * (dot(delta, a) + dot(hit, e)) + eta**2 * (norm2(a) + norm2(e)),
    ),
)
drawn_co_coercive = _fact(
    ALGORITHMS,
    "co-coercivity of the drawn loss",
    Kind.LEMMA,
    co_coercive(delta, a),
    Assumption.SMOOTH,
    Assumption.EACH_CONVEX,
)
drawn_monotone = _fact(
    ALGORITHMS,
    "strong convexity of the risk without point i, over which the other draws average",
    Kind.ASSUMPTION,
    Claim((1 - chance) * sigma * norm2(delta), "<=", dot(delta, a)),
    Assumption.STRONGLY_CONVEX,
)
drawn_hit, drawn_like_any = (
    _fact(ALGORITHMS, name, rule, Claim(norm2(part), "==", chance * whole))
    for name, rule, part, whole in (
        ("independence of the draw and the past", Rule.INDEPENDENCE, hit, norm2(delta)),
        ("symmetry: a draw that reads point i is like any other", Rule.EXCHANGEABILITY, e, noise),
    )
)
twin_ignores_point = _fact(
    ALGORITHMS,
    "the outputs on S and S_i are i.i.d., given the twin",
    Rule.COPIES,
    Claim(stability, "<=", 2 * apart),
)
last_apart = _fact(
    tuple(x for x in ALGORITHMS if not x.averages),
    "the twin's output is its last iterate",
    Kind.CONVENTION,
    Claim(apart, "==", norm2(delta, T)),
)
averaged_apart = _fact(
    _AVERAGED,
    "Jensen's inequality for the averaged iterates' distance",
    Rule.JENSEN,
    Claim(T * apart, "<=", Sum(norm2(delta, j - 1), (j, 1, T))),
)
drawn_chance = {
    points: _fact(
        (kind(), kind(output="last")),
        f"point i is drawn with chance {points / n}",
        Kind.CONVENTION,
        Claim(chance, "==", points / n),
    )
    for kind, points in ((SGD, 2), (PointwiseSGD, 1))
}

FACTS = tuple(_listed)
