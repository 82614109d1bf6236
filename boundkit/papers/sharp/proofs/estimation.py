"""S1, for the loss and for the loss h about an anchor. These steps hold for any algorithm."""

from sympy import Expr, sqrt

from boundkit.theory.proofs import (
    Claim,
    Combine,
    Premise,
    Schwarz,
    Square,
    Unsquare,
    Use,
    conclude,
    dot,
    facts,
    norm2,
    schwarz,
)
from boundkit.theory.proofs.anchor_facts import Anchor
from boundkit.theory.proofs.common import SLOPE_BOUND, efron_stein, expansion, gap_claim
from boundkit.theory.proofs.facts import best, own, pair_slope
from boundkit.theory.symbols import L, excess_risk, n, risk, stability

sharp_gap = Combine(
    "S1",
    gap_claim(1),
    {
        expansion: 1,
        facts.ghost_ignores_pair: 1,
        facts.ghost_ignores_own: -L,
        facts.ghost_like_own: L / 2,
        schwarz(pair_slope, -own, (SLOPE_BOUND, (efron_stein, sqrt(stability)))): 1,
        efron_stein: L,
    },
)

S1 = conclude({sharp_gap: 1})
REMARK1 = conclude({sharp_gap: 1}, L * stability)  # of Wu, Hu and Lei


def noise(anchor: Anchor, *given: Premise) -> Combine:
    """`given` show that the anchor exists, unless the statement's conditions do."""
    return Combine(
        "the noise of the gradient",
        Claim(norm2(anchor.xi), "<=", 4 * L * anchor.level / n),
        {Use(anchor.variance, given=given): 1, anchor.pair_self_bounding: 2 / n},
    )


class Estimation:
    """`bound` is excess <= rest + cross + m, and `squared` is cross^2 <= 2 m anchor.training."""

    def __init__(self, anchor: Anchor, *given: Premise) -> None:
        smoothness, h = L - anchor.strength, anchor.h_slope
        self.signs = (anchor.convex, facts.curvatures)
        self.cross, self.m = sqrt(norm2(h)) * sqrt(norm2(own)), smoothness * stability
        self.rest = risk - best - dot(anchor.xi, anchor.z)
        self.bound = Combine(
            "S1 for h",
            Claim(excess_risk, "<=", self.rest + self.cross + self.m),
            {
                facts.decomposition: 1,
                Use(anchor.fresh, given=given): -1,
                anchor.smooth: 1,
                anchor.ghost_ignores_pair: 1,
                facts.ghost_ignores_own: -smoothness,
                facts.ghost_like_own: smoothness / 2,
                efron_stein: smoothness,
                Schwarz(h, -own): 1,
            },
            given=self.signs,
        )
        self.squared = Combine(
            "the cross term of S1 for h",
            Claim(self.cross**2, "<=", 2 * self.m * anchor.training),
            {anchor.self_bounding: norm2(own), efron_stein: 2 * (smoothness * anchor.training)},
            given=self.signs,
        )


def around(anchor: Anchor, y: Expr, *given: Premise) -> Combine:
    """With Young's inequality for the cross term; `given` also show that y > 0."""
    s1 = Estimation(anchor, *given)
    first, second = y * anchor.training, s1.m / (2 * y)
    squares = Combine(
        "Young's inequality",
        Claim(s1.cross**2, "<=", (first + second) ** 2),
        {s1.squared: 1, Square(first - second, given=given): 1},
        given=given,
    )
    young = Unsquare(squares, s1.cross, first + second, given=(*s1.signs, *given))
    return Combine(
        "the excess risk, from the anchor",
        Claim(excess_risk, "<=", s1.rest + first + second + s1.m),
        {s1.bound: 1, young: 1},
        given=given,
    )
