"""S4, S5 and S6, from what S2 and S3 show for either kind of steps."""

from sympy import Expr, Rational, Symbol, cbrt, sqrt

from boundkit.papers.sharp import statements
from boundkit.papers.sharp.notation import M, beta_n, bias_T, o_0, o_T, risk_x, tau, zeta
from boundkit.papers.sharp.proofs.anchors import Estimation, around, noise
from boundkit.papers.sharp.proofs.estimation import sharp_gap
from boundkit.papers.sharp.proofs.optimization import (
    HEAD_START,
    TIME,
    H_sign,
    Rate,
    contraction,
    kappa_sign,
    potential,
)
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    AtLeast,
    Claim,
    Combine,
    Condition,
    Premise,
    Square,
    Unfold,
    Unsquare,
    Use,
    anchor_facts,
    conclude,
    defined,
    evident,
    facts,
    nonnegative,
    norm2,
    t,
)
from boundkit.theory.proofs.anchor_facts import BEST, PROXIMAL, moved, output_slope, reach
from boundkit.theory.proofs.common import excess_risk, product_of_norms
from boundkit.theory.proofs.facts import best
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import (
    H,
    L,
    T,
    c,
    est_T,
    gamma,
    mu,
    n,
    radius,
    risk,
    risk_best,
    risk_least,
    risk_start,
    s,
    sigma,
    stability,
    v_T,
)

_STRONG = (Condition(Claim(0, "<", sigma)),)
_beta = Unfold(beta_n, given=_STRONG)
_beta_sign = Combine(
    "beta_n is nonnegative",
    Claim(0, "<=", beta_n),
    {_beta: -1},
    statements.NOISE.expression,
    given=_STRONG,
)
_noise = Combine(
    "the noise at w*",
    Claim(norm2(BEST.xi), "<=", 4 * L * risk_best / n),
    {noise(BEST): 1, facts.best_bound: 4 * L / n},
)


def _empirical_error(rate: Rate) -> Combine:
    """risk - risk_least <= o_T."""
    error, terms = sym.path_risk[1] - risk_least, (risk_start, H + beta_n)
    by_noise = {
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
    by = {At(path, T): 1, facts.output_risk: 1, Unfold(o_T, T, given=(kappa_sign,)): -1}
    return Combine("the empirical error", Claim(risk - risk_least, "<=", o_T), by)


def _strongly_convex(error: Premise, stable: Premise) -> Combine:
    """S5. It divides by sigma alone, so K and M may be 0."""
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
    signs = (*_STRONG, o_sign, _beta_sign, BEST.convex)
    signs += (Combine("M is nonnegative", Claim(0, "<=", M), {weighed: 1}, s1.m, given=s1.signs),)
    roots = sqrt(2 * L) * sqrt(o_T), sqrt(2 * L) * sqrt(2 * risk_best / n)
    r, q, K = sqrt(norm2(z)), sum(roots), bias_T + beta_n
    # K is q^2/(2 sigma), and `short` is how far the distance r falls below q/sigma.
    unfolded = {Unfold(bias_T, T, given=signs): -1, _beta: -1}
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
            product_of_norms(output_slope, z, ((slope, roots[0]), itself), signs): 1,
            product_of_norms(-BEST.xi, z, ((_noise, roots[1]), itself), signs): 1,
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


def _positive(symbol: Symbol, value: Expr, *given: Premise) -> Combine:
    by = {Unfold(symbol, T, given=given): -1}
    return Combine(f"{symbol} is positive", Claim(0, "<", symbol), by, value, given=given)


def _proximal(training: Premise, stable: Premise) -> Combine:
    """S6."""
    z, xi, level, grown = PROXIMAL.z, PROXIMAL.xi, PROXIMAL.level, 1 + gamma
    signs: tuple[Premise, ...] = (
        kappa_sign,
        Condition(Claim(0, "<", radius)),
        nonnegative("v_T", stability, v_T, stable),
        nonnegative("risk_T", risk, sym.risk_T, training),
        _positive(tau, TIME.xreplace({t: T - 1}) + sym.step[T] / sym.d),
    )
    values = {x.symbol: x.expression for x in statements.proximal_terms(sym.eta_max)}
    for symbol in s, c, zeta, gamma, mu:
        signs += (_positive(symbol, values[symbol], *signs),)
    to_best, to_start, smooth, centred = (
        Use(fact, given=signs)
        for fact in (
            anchor_facts.convex_to_best,
            anchor_facts.convex_to_start,
            anchor_facts.smooth_to_start,
            anchor_facts.noise_centred,
        )
    )
    by_best = {
        to_best: 1,
        facts.best_bound: 1,
        anchor_facts.within_radius: mu / 4,
        Square(moved - reach / 2): mu,
    }
    by_start = {to_start: 1, facts.start_bound: 1}
    cases = (
        Combine(
            "x against w_1",
            Claim(level, "<=", risk_start),
            by_start,
            mu * norm2(moved),
            given=signs,
        ),
        Combine(
            "x against w*", Claim(level, "<=", risk_best + mu * radius**2 / 4), by_best, given=signs
        ),
    )
    low = AtLeast("the risk of x", level, risk_x, cases, time=T)
    signs += (nonnegative("risk_x", level, risk_x, low),)
    path = potential(level, anchor_facts.path, anchor_facts.path_update, anchor_facts.path_convex)
    error = Combine(
        "the optimization error against x",
        Claim(s * (risk - level) + norm2(z) / 2, "<=", (c / 2 + HEAD_START * mu) * norm2(moved)),
        {
            At(path, T): 1,
            facts.output_risk: TIME.xreplace({t: T}) + HEAD_START,
            Unfold(tau, T): risk - level,
            Unfold(s, T): risk - level,
            Unfold(c, T): -norm2(moved) / 2,
            anchor_facts.path_start: Rational(1, 2),
            anchor_facts.path_end: -Rational(1, 2),
            smooth: HEAD_START,
        },
        given=signs,
    )
    # The multiple of |x - w_1|^2 that is left pays for <x - w_1, w* - w_1>.
    price, wide = values[bias_T] / radius**2, gamma * (sqrt(c) * s + zeta)
    left = mu - grown * (c / 2 + HEAD_START * mu) / s - s * (gamma * mu) ** 2 / (2 * grown)
    pays = Combine(
        "mu is large enough",
        Claim(mu**2 / (4 * price), "<=", left),
        {
            Unfold(s, T): -mu / s,
            Unfold(gamma, T, given=signs): mu * (HEAD_START + wide / gamma) / s,
            Unfold(mu, T, given=signs): (mu * wide - grown * c) * wide / (2 * grown * c * s),
        },
        given=signs,
    )
    return conclude(
        {
            around(PROXIMAL, gamma, *signs): 1,
            to_best: 1,
            error: grown / s,
            Square(grown * (z / s + xi) - gamma * mu * moved, given=signs): s / (2 * grown),
            centred: -s * gamma * mu,
            noise(PROXIMAL, *signs): grown * s / 2,
            low: 2 * grown * s * L / n,
            pays: norm2(moved),
            Square(mu * moved / (2 * price) - reach, given=signs): price,
            anchor_facts.within_radius: price,
            stable: (1 + 1 / (2 * gamma)) * L,
            Unfold(bias_T, T, given=signs): -1,
            Unfold(est_T, T, given=signs): -1,
        },
        given=signs,
    )


def certificates(
    rate: Rate, error: Premise, training: Premise, stable: Premise
) -> tuple[Combine, ...]:
    """S2 to S6, from bounds at every t on the error and on the risk, and stability <= v_T."""
    error, training = (
        Combine(f"the output's {name}", claim, {At(path, T): 1, facts.output_risk: 1})
        for name, claim, path in (
            ("error", Claim(risk - best, "<=", sym.opt_T), error),
            ("risk", Claim(risk, "<=", sym.risk_T), training),
        )
    )
    return (
        conclude({error: 1, facts.best_bound: 1}),
        conclude({stable: 1}, given=(nonnegative("v_T", stability, v_T, stable),)),
        excess_risk(error, (training, defined(sym.risk_T, T)), stable, sharp_gap, 1),
        _strongly_convex(_empirical_error(rate), stable),
        _proximal(training, stable),
    )
