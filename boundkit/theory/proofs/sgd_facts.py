"""What certificates about SGD may use without proof, in the conventions of `facts`."""

from sympy import Sum

from boundkit.algorithms import SGD, PointwiseSGD
from boundkit.terms import Assumption
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t
from boundkit.theory.proofs.anchor_facts import BEST
from boundkit.theory.proofs.facts import F, best, eta, g, x
from boundkit.theory.proofs.lemmas import co_coercive, self_bounding
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import FactList, Kind
from boundkit.theory.proofs.unknowns import number, sequence, vector
from boundkit.theory.symbols import T, j, n, risk, risk_sum, sigma, stability

FACTS = FactList()
_any, _whole_steps = FACTS.about(facts.ALGORITHMS), FACTS.about(facts.WHOLE_STEPS)
_last, _averaged = FACTS.about(facts.UNAVERAGED), FACTS.about(facts.AVERAGED)

noise = sequence("noise", "the squared norm of the drawn loss's gradient, at the iterate")
sgd_update = _whole_steps(
    "SGD's gradient is unbiased",
    Rule.UNIFORM_DRAW,
    Claim(norm2(x, t + 1), "==", norm2(x) - 2 * eta * dot(x, g) + eta**2 * noise),
)
noise_self_bounding = _any(
    "self-bounding of the drawn loss", Kind.LEMMA, self_bounding(noise, F), Assumption.SMOOTH
)
averaged_risk = _averaged(
    "Jensen's inequality for the averaged iterate's risk",
    Rule.JENSEN,
    Claim(T * risk, "<=", risk_sum),
    Assumption.CONVEX,
)

delta = vector(
    "delta_skip", "the iterate, less that of a run which skips each update that reads point i"
)
a = vector("a_skip", "the difference of their drawn gradients, or 0 if the update reads point i")
e = vector("e_hit", "the drawn gradient if the update reads point i, or else 0")
hit = vector("delta_hit", "delta_skip if the update reads point i, or else 0")
chance = number("P(hit)", "the chance that an update reads point i", nonnegative=True)
apart = number(
    "|A(S) - A_skip|^2",
    "the squared distance from the output to that of the run which skips point i",
    nonnegative=True,
)

same_start = _any(
    "the leave-one-out run starts with the run", Kind.CONVENTION, Claim(norm2(delta, 0), "==", 0)
)
coupled_update = _whole_steps(
    "the leave-one-out run's update, or its rest",
    Kind.CONVENTION,
    Claim(
        norm2(delta, t + 1),
        "==",
        norm2(delta) - 2 * eta * (dot(delta, a) + dot(hit, e)) + eta**2 * (norm2(a) + norm2(e)),
    ),
)
drawn_co_coercive = _any(
    "co-coercivity of the drawn loss",
    Kind.LEMMA,
    co_coercive(delta, a),
    Assumption.SMOOTH,
    Assumption.EACH_CONVEX,
)
drawn_monotone = _any(
    "strong convexity of the risk without point i, over which the other draws average",
    Kind.ASSUMPTION,
    Claim((1 - chance) * sigma * norm2(delta), "<=", dot(delta, a)),
    Assumption.STRONGLY_CONVEX,
)
drawn_hit, drawn_like_any = (
    _any(name, rule, Claim(norm2(part), "==", chance * whole))
    for name, rule, part, whole in (
        ("independence of the draw and the past", Rule.INDEPENDENCE, hit, norm2(delta)),
        ("symmetry: a draw that reads point i is like any other", Rule.EXCHANGEABILITY, e, noise),
    )
)
coupled_ignores_point = _any(
    "the outputs on S and S_i are i.i.d., given the leave-one-out run",
    Rule.COPIES,
    Claim(stability, "<=", 2 * apart),
)
last_apart = _last(
    "the leave-one-out run's output is its last iterate",
    Kind.CONVENTION,
    Claim(apart, "==", norm2(delta, T)),
)
averaged_apart = _averaged(
    "Jensen's inequality for the averaged iterates' distance",
    Rule.JENSEN,
    Claim(T * apart, "<=", Sum(norm2(delta, j - 1), (j, 1, T))),
)
drawn_chance = {
    points: FACTS.about((kind(), kind(output="last")))(
        f"point i is drawn with chance {points / n}",
        Kind.CONVENTION,
        Claim(chance, "==", points / n),
    )
    for kind, points in ((SGD, 2), (PointwiseSGD, 1))
}

# Such gradients average to BEST.xi.
best_noise = number(
    "noise(w*)", "the squared norm of the drawn loss's gradient at w*", nonnegative=True
)
best_self_bounding = _any(
    "self-bounding of the drawn loss at w*",
    Kind.LEMMA,
    self_bounding(best_noise, best),
    Assumption.SMOOTH,
)
best_variance = _any(
    "the variance of the draws' mean gradient at w*",
    Rule.HOEFFDING,
    Claim(norm2(BEST.xi), "<=", chance * best_noise),
    Assumption.STRONGLY_CONVEX,
)
averaged_distance = _averaged(
    "Jensen's inequality for the averaged iterate's distance to w*",
    Rule.JENSEN,
    Claim(T * norm2(BEST.z), "<=", Sum(norm2(x, j - 1), (j, 1, T))),
)
