"""The steps of S6."""

from sympy import Expr, Rational, Symbol, sqrt

from boundkit.papers.sharp import statements
from boundkit.papers.sharp.notation import bias_T, risk_x, tau, zeta
from boundkit.papers.sharp.proofs.anchors import around, noise
from boundkit.papers.sharp.proofs.optimization import HEAD_START, TIME, kappa_sign, potential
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
    Use,
    anchor_facts,
    conclude,
    facts,
    nonnegative,
    norm2,
    t,
)
from boundkit.theory.proofs.anchor_facts import PROXIMAL, moved, reach
from boundkit.theory.symbols import (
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
    risk_start,
    s,
    stability,
    v_T,
)


def _positive(symbol: Symbol, value: Expr, *given: Premise) -> Combine:
    by: Multiples = {Unfold(symbol, T, given=given): -1}
    return Combine(f"{symbol} is positive", Claim(0, "<", symbol), by, value, given=given)


def proximal(training: Premise, stable: Premise) -> Combine:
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
    by_best: Multiples = {
        to_best: 1,
        facts.best_bound: 1,
        anchor_facts.within_radius: mu / 4,
        Square(moved - reach / 2): mu,
    }
    by_start: Multiples = {to_start: 1, facts.start_bound: 1}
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
