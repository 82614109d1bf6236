"""Facts about Lipschitz losses and unsquared distances, in the conventions of `facts`.

A gradient is a fixed choice of subgradient. A convex Lipschitz loss is one with a ridge of 0.
"""

from sympy import Expr, Sum

from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t
from boundkit.theory.proofs.facts import eta, g, x
from boundkit.theory.proofs.lemmas import co_coercive
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.sgd_facts import noise
from boundkit.theory.proofs.steps import FactList, Kind
from boundkit.theory.proofs.unknowns import sequence, vector
from boundkit.theory.symbols import G, T, j, n, sigma, stability_l1, uniform_stability

FACTS = FactList()
_any, _whole_steps = FACTS.about(facts.ALGORITHMS), FACTS.about(facts.WHOLE_STEPS)
_last, _averaged = FACTS.about(facts.UNAVERAGED), FACTS.about(facts.AVERAGED)
_RIDGE, _POINT = Assumption.LIPSCHITZ_PLUS_RIDGE, Assumption.POINTWISE


class Lengths:
    """Two runs that share their draws, and differ by delta. Their gradients, less a ridge's,
    differ by a, from the terms that they share, plus e, from those that hold the replaced point.

    u and b are delta and a over sqrt|delta|, so `distance` is E|delta|. `push` bounds E|e|.
    """

    def __init__(
        self, name: str, samples: str, ridge: Expr, convex: Assumption, stability: Expr
    ) -> None:
        self.u = u = vector(
            f"r_{name}",
            f"the difference of two runs with the same draws, on {samples}, over the root of its "
            "length; so its squared norm is their distance",
        )
        self.b = b = vector(
            f"b_{name}",
            "the difference of their gradients from the terms that they share, without a ridge's, "
            "over the same root",
        )
        self.push = sequence(
            f"push_{name}",
            "a bound on the length of that difference from the terms with the replaced point",
        )
        self.distance = norm2(u)
        self.keep, runs = 1 - eta * ridge, f"the {name} two runs"
        kept = (norm2(u) + norm2(self.keep * u - eta * b)) / 2  # at least E|keep delta - eta a|
        self.start = _any(f"{runs} start together", Kind.CONVENTION, Claim(norm2(u, 0), "==", 0))
        self.step = _whole_steps(
            f"{runs} move by the shared terms, and then by the others",
            Rule.TRIANGLE,
            Claim(norm2(u, t + 1), "<=", kept + eta * self.push),
        )
        self.co_coercive = _any(
            f"co-coercivity of the terms that {runs} share",
            Kind.LEMMA,
            co_coercive(u, b),
            Assumption.SMOOTH,
            convex,
        )
        self.output = _last(
            f"the meaning of {stability}", Kind.CONVENTION, Claim(stability, "==", norm2(u, T))
        )


no_ridge = _any(
    "a Lipschitz loss is not strongly convex",
    Kind.ASSUMPTION,
    Claim(sigma, "==", 0),
    Assumption.LIPSCHITZ,
)
slope_bound, noise_bound = (
    _any(f"the {name} is Lipschitz", Kind.ASSUMPTION, Claim(y, "<=", G**2), Assumption.LIPSCHITZ)
    for name, y in (("empirical risk", norm2(g)), ("drawn loss", noise))
)
ridge_noise = _any(
    "the drawn gradient less sigma (w - w*) is a difference of two of length G",
    Kind.ASSUMPTION,
    Claim(noise - 2 * sigma * dot(x, g) + sigma**2 * norm2(x), "<=", 4 * G**2),
    _RIDGE,
)
pair_lipschitz = _any(
    "the pair's loss is Lipschitz, and the ridge is alike for the outputs on S and S_ii'",
    Kind.ASSUMPTION,
    facts.lipschitz.claim,
    _RIDGE,
)
point_lipschitz = _any(
    "z_i is fresh for the output on S_i, and its loss is Lipschitz but for the ridge",
    Rule.EXCHANGEABILITY,
    Claim(sym.gap, "<=", G * stability_l1),
    _RIDGE,
    _POINT,
)

# On S and S_i. The push is the sum of the lengths of the two runs' parts of e.
MEAN = Lengths("average", "S and S_i", 0, Assumption.EACH_CONVEX, stability_l1)
replaced_point = _any(
    "the replaced point has a gradient of weight 1/n in each run",
    Rule.JENSEN,
    Claim(MEAN.push**2, "<=", 4 * facts.replaced_square / n**2),
    _POINT,
)

# On the two samples that attain uniform_stability, so means are over the draws alone. (If none do,
# take limits: every fact is a closed condition.) The push bounds E|e| whatever the past.
WORST = Lengths(
    "worst", "the two samples that attain uniform_stability", sigma, _RIDGE, uniform_stability
)
delta = vector(
    "delta_worst", "the difference of two runs on the samples that attain uniform_stability"
)
a = vector("a_worst", "that of their gradients from the terms that they share, without a ridge's")
e = vector("e_worst", "that of their gradients from the other terms, without a ridge's")
distance, push = WORST.distance, WORST.push

same_start = _any(
    "the worst two runs start at no distance", Kind.CONVENTION, Claim(norm2(delta, 0), "==", 0)
)
update = _whole_steps(
    "the worst two runs' update",
    Kind.CONVENTION,
    Claim(norm2(delta, t + 1), "==", norm2(WORST.keep * delta - eta * (a + e))),
)
monotone = _any(
    "convexity of the shared terms, without the ridge",
    Kind.ASSUMPTION,
    Claim(0, "<=", dot(delta, a)),
    _RIDGE,
)
two_gradients = _any(
    "two gradients of length G", Kind.ASSUMPTION, Claim(norm2(a + e), "<=", 4 * G**2), _RIDGE
)
replaced_terms = {
    points: _any(
        f"the terms that hold the replaced point weigh {points / n}, and are Lipschitz",
        Kind.ASSUMPTION,
        Claim(push, "<=", 2 * G * points / n),
        _RIDGE,
        *assumed,
    )
    for points, assumed in ((2, ()), (1, (_POINT,)))
}
pushed = _any(
    "the draw is independent of the worst two runs' distance",
    Rule.INDEPENDENCE,
    Claim(-dot(delta, e), "<=", push * distance),
)
jensen = _any(
    "the worst two runs' distance, and its square",
    Rule.JENSEN,
    Claim(distance**2, "<=", norm2(delta)),
)
averaged_output = _averaged(
    "the worst two runs' averaged iterates",
    Rule.TRIANGLE,
    Claim(T * uniform_stability, "<=", Sum(distance.xreplace({t: j - 1}), (j, 1, T))),
)
mean_below_largest = _any(
    "a mean over the samples is at most the largest",
    Kind.CONVENTION,
    Claim(stability_l1, "<=", uniform_stability),
)
