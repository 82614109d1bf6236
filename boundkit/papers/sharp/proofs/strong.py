"""The steps of S5."""

from sympy import cbrt, sqrt

from boundkit.papers.sharp.notation import M, beta_n, bias_T, o_0, o_T
from boundkit.papers.sharp.proofs.estimation import Estimation, noise
from boundkit.papers.sharp.proofs.optimization import H_sign, Rate, contraction, kappa_sign
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    AtLeast,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Square,
    Unfold,
    Unsquare,
    anchor_facts,
    conclude,
    evident,
    facts,
    norm2,
    schwarz,
    sign_of,
)
from boundkit.theory.proofs.anchor_facts import BEST, output_slope
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import (
    H,
    L,
    T,
    est_T,
    n,
    risk,
    risk_best,
    risk_least,
    risk_start,
    sigma,
)

_STRONG = (Condition(Claim(0, "<", sigma)),)
_beta = Unfold(beta_n, given=_STRONG)
_beta_sign = sign_of(beta_n, *_STRONG)
_noise = Combine(
    "the noise at w*",
    Claim(norm2(BEST.xi), "<=", 4 * L * risk_best / n),
    {noise(BEST): 1, facts.best_bound: 4 * L / n},
)


def empirical_error(rate: Rate) -> Combine:
    """risk - risk_least <= o_T."""
    error, terms = sym.path_risk[1] - risk_least, (risk_start, H + beta_n)
    by_noise: Multiples = {
        trivial: 1,
        anchor_facts.least_convex: 1,
        Square(BEST.xi + sigma * anchor_facts.least): 1 / (2 * sigma),
        _noise: 1 / (2 * sigma),
        _beta: -1,
    }
    cases = (
        Combine(
            "the start, by its risk",
            Claim(error, "<=", terms[0]),
            {facts.start_bound: 1},
            risk_least,
        ),
        Combine("the start, by the noise", Claim(error, "<=", terms[1]), by_noise, given=_STRONG),
    )
    signs = (
        evident("a term of o_0 is nonnegative", Claim(0, "<=", x), H_sign, _beta_sign)
        for x in terms
    )
    path = rate(
        risk_least,
        contraction(risk_least, facts.y, facts.convex_least),
        (AtLeast("the empirical error at the start", error, o_0, cases), o_0),
        AtLeast("o_0 is nonnegative", 0, o_0, tuple(signs)),
    )
    by: Multiples = {At(path, T): 1, facts.output_risk: 1, Unfold(o_T, T, given=(kappa_sign,)): -1}
    return Combine("the empirical error", Claim(risk - risk_least, "<=", o_T), by)


def strongly_convex(error: Premise, stable: Premise) -> Combine:
    """It divides by sigma alone, so K and M may be 0."""
    s1, b, z = Estimation(BEST), BEST.training, BEST.z
    slope = Combine(
        "the gradient at the output",
        Claim(norm2(output_slope), "<=", 2 * L * o_T),
        {anchor_facts.output_self_bounding: 1, error: 2 * L},
    )
    o_sign = Combine(
        "o_T is nonnegative",
        Claim(0, "<=", o_T),
        {slope: 1 / (2 * L)},
        norm2(output_slope) / (2 * L),
    )
    weighed = Combine(
        "the weighted stability",
        Claim(s1.m, "<=", M),
        {stable: L - sigma, Unfold(M, T): -1},
        given=(facts.curvatures,),
    )
    signs: tuple[Premise, ...] = (*_STRONG, o_sign, _beta_sign, BEST.convex)
    signs += (Combine("M is nonnegative", Claim(0, "<=", M), {weighed: 1}, s1.m, given=s1.signs),)
    roots = sqrt(2 * L) * sqrt(o_T), sqrt(2 * L) * sqrt(2 * risk_best / n)
    r, q, K = sqrt(norm2(z)), sum(roots), bias_T + beta_n
    # K is q^2/(2 sigma), and `short` is how far the distance r falls below q/sigma.
    unfolded: Multiples = {Unfold(bias_T, T, given=signs): -1, _beta: -1}
    k = Combine("the meaning of K", Claim(q**2 / (2 * sigma), "<=", K), unfolded, given=signs)
    signs += (
        Combine("K is nonnegative", Claim(0, "<=", K), {k: 1}, q**2 / (2 * sigma), given=signs),
    )
    itself = evident("the distance to w*", Claim(r**2, "<=", r**2)), r
    monotone = Combine(
        "strong monotonicity",
        Claim(b, "<=", q * r - sigma * r**2),
        {
            anchor_facts.output_convex: 1,
            schwarz(output_slope, z, ((slope, roots[0]), itself), signs): 1,
            schwarz(-BEST.xi, z, ((_noise, roots[1]), itself), signs): 1,
        },
        given=signs,
    )
    short = q / sigma - r
    x, y = sigma * short**2 / 2, cbrt(K * M**2 / 16)
    top = Combine(
        "the upper bound on b",
        Claim(b, "<=", q * short),
        {monotone: 1},
        sigma * short**2,
        given=signs,
    )
    top_sign = Combine(
        "b and its upper bound are nonnegative",
        Claim(0, "<=", q * short + b),
        {top: 1, BEST.convex: 2},
        given=signs,
    )
    means = Combine(
        "the inequality of the means",
        Claim((2 * b * M) ** 2, "<=", (3 * y + x) ** 4),
        {top: 4 * M**2 * (q * short + b), k: 16 * M**2 * x},
        (y - x) ** 2 * (x**2 + 14 * x * y + 81 * y**2),
        given=(*signs, top_sign),
    )
    squares = Combine(
        "the square of the cross term",
        Claim(s1.cross**2, "<=", (3 * y + x) ** 2),
        {
            s1.squared: 1,
            weighed: 2 * b,
            Unsquare(means, 2 * b * M, (3 * y + x) ** 2, given=signs): 1,
        },
        given=signs,
    )
    return conclude(
        {
            s1.bound: 1,
            Unsquare(squares, s1.cross, 3 * y + x, given=signs): 1,
            monotone: 1,
            k: 1,
            weighed: 1,
            Unfold(est_T, T, given=signs): -1,
        },
        given=signs,
    )
