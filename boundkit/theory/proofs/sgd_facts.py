"""What certificates about SGD may use without proof, in the conventions of `facts`."""

from sympy import Function, Sum, Symbol

from boundkit.algorithms import BUILT_IN, GD, SGD, Algorithm, PointwiseSGD
from boundkit.terms import Assumption
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t, vector
from boundkit.theory.proofs.facts import F, eta, g, x
from boundkit.theory.proofs.steps import Fact, Kind
from boundkit.theory.symbols import L, T, j, n, risk, risk_sum, stability

_listed: list[Fact] = []
_AVERAGED = (SGD(), PointwiseSGD())


def _fact(
    about: tuple[Algorithm, ...], name: str, kind: Kind, claim: Claim, *assumptions: Assumption
) -> Fact:
    _listed.append(Fact(name, kind, claim, assumptions, about))
    return _listed[-1]


noise = Function("noise", nonnegative=True)(t)  # the squared norm of the drawn loss's gradient
sgd_update = _fact(
    (GD(), *_AVERAGED),
    "SGD's gradient is unbiased",
    Kind.PROBABILITY,
    Claim(norm2(x, t + 1), "==", norm2(x) - 2 * eta * dot(x, g) + eta**2 * noise),
)
noise_self_bounding = _fact(
    BUILT_IN,
    "self-bounding of the drawn loss",
    Kind.LEMMA,
    Claim(noise, "<=", 2 * L * F),
    Assumption.SMOOTH,
)
averaged_risk = _fact(
    _AVERAGED,
    "Jensen's inequality for the averaged iterate's risk",
    Kind.PROBABILITY,
    Claim(T * risk, "<=", risk_sum),
    Assumption.CONVEX,
)

# The coupled runs differ by delta. An update reads the replaced point with this `chance`: `hit` is
# then delta, and their gradients differ by e. Otherwise they differ by a.
chance = Symbol("P(hit)", nonnegative=True)
delta, a, e, hit = map(vector, ("drawn delta", "drawn a", "drawn e", "hit"))

same_start = _fact(
    BUILT_IN, "SGD's coupled runs start together", Kind.CONVENTION, Claim(norm2(delta, 0), "==", 0)
)
sgd_coupled_update = _fact(
    (GD(), *_AVERAGED),
    "the coupled runs' update, with and without the replaced point",
    Kind.CONVENTION,
    Claim(
        norm2(delta, t + 1),
        "==",
        norm2(delta) - 2 * eta * (dot(delta, a) + dot(hit, e)) + eta**2 * (norm2(a) + norm2(e)),
    ),
)
drawn_co_coercive = _fact(
    BUILT_IN,
    "co-coercivity of the drawn loss",
    Kind.LEMMA,
    Claim(norm2(a) / L, "<=", dot(delta, a)),
    Assumption.SMOOTH,
    Assumption.EACH_CONVEX,
)
averaged_stability = _fact(
    _AVERAGED,
    "Jensen's inequality for the averaged iterates' distance",
    Kind.PROBABILITY,
    Claim(T * stability, "<=", Sum(norm2(delta, j - 1), (j, 1, T))),
)
drawn_hit = _fact(
    BUILT_IN,
    "independence of the draw and the past",
    Kind.PROBABILITY,
    Claim(norm2(hit), "==", chance * norm2(delta)),
)
drawn_jensen = _fact(
    BUILT_IN,
    "Jensen's inequality over the coupled runs' two gradients, each self-bounding",
    Kind.PROBABILITY,
    Claim(norm2(e), "<=", 8 * L * chance * F),
    Assumption.SMOOTH,
)
drawn_chance: dict[Algorithm, Fact] = {
    algorithm: _fact(
        (algorithm,),
        f"the replaced point is drawn with chance {points / n}",
        Kind.PROBABILITY,
        Claim(chance, "==", points / n),
    )
    for algorithm, points in ((SGD(), 2), (PointwiseSGD(), 1))
}

FACTS = tuple(_listed)
