"""Facts about the output as seen from an anchor: a point that does not depend on the sample.

A pair's loss is averaged over its two orders. It is then the empirical risk of two points, so the
assumptions on empirical risks cover it.
"""

from sympy import Expr

from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t
from boundkit.theory.proofs.facts import F, best, g, ghost, own
from boundkit.theory.proofs.lemmas import lower, self_bounding, upper
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import FactList, Kind
from boundkit.theory.proofs.unknowns import number, vector
from boundkit.theory.symbols import L, T, mu, n, path_risk, risk, sigma

FACTS = FactList()
_any, _descent = FACTS.about(facts.ALGORITHMS), FACTS.about(facts.LAST_ITERATE)
_SMOOTH, _CONVEX = Assumption.SMOOTH, Assumption.CONVEX


class Anchor:
    """F has the value `level` there, and the gradient `slope` if the claim `exists` holds.

    h is a pair's loss less its tangent at the anchor, and less strength |w - anchor|^2 / 2. At the
    output, its mean is `training` over the sample's pairs and `population` over fresh ones.
    """

    def __init__(self, name: str, level: Expr, slope: Expr, strength: Expr, exists: Claim) -> None:
        self.level, self.slope, self.strength = level, slope, strength
        h = f"the loss of (z_i, z_i'), averaged over both orders, less its tangent at {name}"
        h += f" and less {strength} |w - {name}|^2/2" if strength else ""
        self.z = z = vector(f"A(S) - {name}", f"the output, less {name}")
        self.xi = xi = vector(f"xi({name})", f"the gradient of F_S less that of F, at {name}")
        self.pair_slope = vector(
            f"f'({name})",
            f"the gradient at {name} of the loss of (z_i, z_i'), averaged over both orders",
        )
        self.h_slope = vector(f"h'(A(S); {name})", f"the gradient at the output of h: {h}")
        self.ghost_h = number(f"h(A(S_ii'); {name})", "h at the output on S with both replaced")
        self.training = risk - level - dot(slope + xi, z) - strength * norm2(z) / 2
        self.population = self.training + sym.gap + dot(xi, z)
        self.fresh = _any(
            f"the pair is a fresh pair for h about {name}",
            Rule.INDEPENDENCE,
            Claim(self.ghost_h, "==", self.population),
            provided=(exists,),
        )
        self.ghost_ignores_pair = _any(
            f"independence of the output on S_ii' and h about {name}",
            Rule.INDEPENDENCE,
            Claim(dot(self.h_slope, ghost), "==", 0),
        )
        self.smooth, self.convex, self.self_bounding, self.pair_self_bounding = (
            _any(f"{words} {name}", kind, claim, *needs)
            for words, kind, claim, *needs in (
                (
                    "smoothness of h about",
                    Kind.ASSUMPTION,
                    upper(self.ghost_h, self.training, self.h_slope, ghost - own, L - strength),
                    _SMOOTH,
                ),
                ("convexity from", Kind.ASSUMPTION, Claim(0, "<=", self.training), _CONVEX),
                (
                    "self-bounding of h about",
                    Kind.LEMMA,
                    self_bounding(norm2(self.h_slope), self.training, L - strength),
                    _SMOOTH,
                    _CONVEX,
                ),
                (
                    "self-bounding of the pair's loss at",
                    Kind.LEMMA,
                    self_bounding(norm2(self.pair_slope), level),
                    _SMOOTH,
                ),
            )
        )
        self.variance = _any(
            f"the variance of the gradient of F_S at {name}",
            Rule.HOEFFDING,
            Claim(norm2(xi), "<=", 2 * norm2(self.pair_slope) / n),
            provided=(exists,),
        )


least = vector("w_S - w*", "the minimiser of the empirical risk, less the best model")
output_slope = vector("g_out", "the gradient of the empirical risk F_S at the output")
# w* minimises F if sigma > 0.
BEST = Anchor("w*", best, 0, sigma, Claim(0, "<", sigma))

output_convex = _any(
    "convexity from the output to w*",
    Kind.ASSUMPTION,
    lower(best, risk, output_slope, -BEST.z, sigma),
    _CONVEX,
)
output_self_bounding = _any(
    "self-bounding of F_S less its minimum, at the output",
    Kind.LEMMA,
    self_bounding(norm2(output_slope), risk - sym.risk_least),
    _SMOOTH,
)
least_convex = _any(
    "convexity from w* to the empirical minimiser",
    Kind.ASSUMPTION,
    lower(sym.risk_least, best, BEST.xi, least, sigma),
    _CONVEX,
)

# mu is the statement's own at T, so a certificate has just one proximal point x.
_level = number(
    "F(x)", "the risk of the point x that minimises F + mu |w - w_1|^2/2", nonnegative=True
)
moved = vector("x - w_1", "the point x that minimises F + mu |w - w_1|^2/2, less the start")
reach = vector("w* - w_1", "the best model, less the start")
path = vector("w - x", "the iterate w, less x")
_slope, _exists = -mu * moved, Claim(0, "<", mu)
PROXIMAL = Anchor("x", _level, _slope, 0, _exists)

convex_to_best, convex_to_start = (
    _any(f"convexity of F from x to {name}", Kind.ASSUMPTION, claim, _CONVEX, provided=(_exists,))
    for name, claim in (
        ("w*", lower(best, _level, _slope, reach - moved)),
        ("w_1", lower(path_risk[1], _level, _slope, -moved)),
    )
)
noise_centred = _any(
    "x does not depend on the sample",
    Rule.INDEPENDENCE,
    Claim(dot(PROXIMAL.xi, moved), "==", 0),
    provided=(_exists,),
)
within_radius = _any(
    "w* is within the radius", Kind.CONVENTION, Claim(norm2(reach), "<=", sym.radius**2)
)
noise_steady = _any(
    "the noise at x is the same at every time",
    Kind.CONVENTION,
    Claim(norm2(PROXIMAL.xi, 0), "==", norm2(PROXIMAL.xi)),
)
path_self_bounding = _any(
    "self-bounding of F_S less its tangent at the iterate, at x",
    Kind.LEMMA,
    self_bounding(norm2(g - _slope - PROXIMAL.xi), _level - F + dot(g, path)),
    _SMOOTH,
    _CONVEX,
)
_last = FACTS.about(facts.UNAVERAGED)


class Course:
    """The inner product of `path` with a vector: at the start, after an update, and at the end."""

    def __init__(self, along: Expr, first: Expr, update: Claim, last: Expr) -> None:
        self.start = _any(
            f"the run starts at w_1, along {along}",
            Kind.CONVENTION,
            Claim(dot(path, along, 0), "==", dot(-moved, first)),
        )
        self.update = _descent(
            f"the mean over the drawn coordinate, along {along}", Rule.UNIFORM_DRAW, update
        )
        self.end = _last(
            f"the run ends at its output, along {along}",
            Kind.CONVENTION,
            Claim(dot(path, along, T), "==", dot(PROXIMAL.z, last)),
        )


DISTANCE = Course(path, -moved, facts.coordinate_update(path, g), PROXIMAL.z)
ALONG_MOVE, ALONG_NOISE = (
    Course(v, v, Claim(dot(path, v, t + 1), "==", dot(path - facts.eta * g / sym.d, v)), v)
    for v in (moved, PROXIMAL.xi)
)
