"""The steps of S6."""

from sympy import Expr, Rational

from boundkit.papers.sharp import statements
from boundkit.papers.sharp.notation import Lambda, M, Q, Y, bias_T, risk_x, tau, zeta
from boundkit.papers.sharp.proofs import weights
from boundkit.papers.sharp.proofs.estimation import around, noise
from boundkit.papers.sharp.proofs.optimization import TIME, decrease
from boundkit.papers.sharp.proofs.weights import ELAPSED, LATER, PACE, THETA
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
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
    dot,
    evident,
    facts,
    nonnegative,
    norm2,
    sign_of,
    t,
)
from boundkit.theory.proofs.anchor_facts import (
    ALONG_MOVE,
    ALONG_NOISE,
    DISTANCE,
    PROXIMAL,
    moved,
    noise_steady,
    path,
    reach,
)
from boundkit.theory.proofs.facts import F, g
from boundkit.theory.symbols import (
    L,
    T,
    est_T,
    mu,
    n,
    radius,
    risk,
    risk_best,
    risk_start,
    stability,
    v_T,
)

Signs = tuple[Premise, ...]

z, xi, level = PROXIMAL.z, PROXIMAL.xi, PROXIMAL.level
_VALUES = {x.symbol: x.expression for x in statements.proximal_terms(sym.step[1], sym.eta_max)}
_Z = 2 * tau - Y

# The gradients are compared with _AIM (_DAMPED xi - mu moved), and _AIM is tau/Lambda.
_AIM, _DAMPED = Y + 1 / L - tau, (tau + 1 / L) / (Y + 1 / L)
# The potential's linear term is <path, _ON_MOVE moved + _ON_NOISE xi>.
_ON_MOVE, _ON_NOISE = (Y - tau) * mu, 1 / L - _AIM * _DAMPED
# What the potential at T is at most, for each unit of |moved|^2 and of |xi|^2.
_PER_MOVE = Rational(1, 2) - _ON_MOVE + tau * (Y - tau) * mu**2 / 2
_PER_NOISE = tau * (_AIM * _DAMPED**2 - 1 / L) / 2


def _signs(stable: Premise) -> Signs:
    def beyond(more: Expr, *given: Premise) -> Combine:
        claim = Claim(Y, "<", 2 * tau + more)
        return Combine(f"Y is below 2 tau + {more}", claim, {below: 1}, more, given=given)

    *_, below = known = weights.SIGNS
    terms = (evident("a risk", Claim(0, "<=", x), *known) for x in _VALUES[risk_x].args)
    low = AtLeast("risk_x is nonnegative", 0, risk_x, tuple(terms), time=T, given=known)
    known += (beyond(L * tau**2), Condition(Claim(0, "<", radius)))
    stability_sign = nonnegative("v_T", stability, v_T, stable)
    known += (sign_of(Q, low, *known), sign_of(M, stability_sign, *known, strict=True))
    known += (sign_of(zeta, *known, strict=True),)
    return (*known, sign_of(mu, *known, strict=True), beyond(zeta, *known))


def _risk_of_x(signs: Signs) -> Premise:
    by_start: Multiples = {Use(anchor_facts.convex_to_start, given=signs): 1, facts.start_bound: 1}
    by_best: Multiples = {
        Use(anchor_facts.convex_to_best, given=signs): 1,
        facts.best_bound: 1,
        anchor_facts.within_radius: mu / 4,
        Square(moved - reach / 2): mu,
        Unfold(mu, T, given=signs): radius**2 / 4,
    }
    spare = radius**2 * zeta / (4 * Y * (tau + zeta))
    cases = tuple(
        Combine(f"x against {name}", Claim(level, "<=", most), by, slack, given=signs)
        for name, most, by, slack in (
            ("w_1", risk_start, by_start, mu * norm2(moved)),
            ("w*", risk_best + radius**2 / (2 * Y), by_best, spare),
        )
    )
    return AtLeast("the risk of x", level, risk_x, cases, time=T, given=signs)


def _error(signs: Signs, centred: Premise) -> Premise:
    """The potential at T, against x."""

    def size(part: Expr, side: int) -> tuple[Expr, Premise]:
        """|part xi - mu moved|^2 without t, and that it is at most (1) or at least (-1) that."""
        value = mu**2 * norm2(path, 0) + part**2 * norm2(xi, 0)
        claim = Claim(side * norm2(part * xi - mu * moved), "<=", side * value)
        by = {DISTANCE.start: mu**2, noise_steady: part**2, centred: 2 * mu * part}
        scaled: Multiples = {premise: -side * weight for premise, weight in by.items()}
        return value, Combine("the noise is centred", claim, scaled, given=signs)

    (aimed, at_most), (slope, at_least) = size(_DAMPED, 1), size(1, -1)
    tilt, aim = _ON_MOVE * moved + _ON_NOISE * xi, _AIM * (_DAMPED * xi - mu * moved)
    potential = weights.added_up(
        "the tilted potential",
        norm2(path) / 2 + dot(path, tilt) + TIME * (F - level + slope / (2 * L)),
        "<=",
        _AIM**2 * aimed / 2,
        {
            DISTANCE.update: Rational(1, 2),
            ALONG_MOVE.update: _ON_MOVE,
            ALONG_NOISE.update: _ON_NOISE,
            decrease: LATER,
            anchor_facts.path_self_bounding: PACE / (2 * L),
            facts.largest_step: PACE * norm2(g) / 2,
            **weights.theta_at(t + 1, PACE * norm2(g) / 2),
            Square(THETA * g - aim, given=signs): PACE / (2 * THETA),
            at_most: PACE * _AIM**2 / (2 * THETA),
            at_least: PACE / (2 * L),
        },
        given=signs,
    )
    return Combine(
        "the optimization error against x",
        Claim(
            tau * (risk - level) + norm2(z) / 2 + dot(z, tilt),
            "<=",
            _PER_MOVE * norm2(moved) + _PER_NOISE * norm2(xi),
        ),
        {
            potential: 1,
            facts.output_risk: ELAPSED,
            Unfold(tau, T): risk - level + slope / (2 * L),
            weights.UNFOLD_Y: Lambda * _AIM * aimed / 2,
            DISTANCE.start: _PER_MOVE + _ON_MOVE,
            ALONG_MOVE.start: _ON_MOVE,
            ALONG_NOISE.start: _ON_NOISE,
            DISTANCE.end: -Rational(1, 2),
            ALONG_MOVE.end: -_ON_MOVE,
            ALONG_NOISE.end: -_ON_NOISE,
            noise_steady: _PER_NOISE,
            centred: -_ON_NOISE,
        },
        given=signs,
    )


def proximal(stable: Premise) -> Combine:
    signs = _signs(stable)
    centred = Use(anchor_facts.noise_centred, given=signs)
    gamma, grown, chosen = Y / (_Z + zeta), (2 * tau + zeta) / (_Z + zeta), _VALUES[mu]
    # The worst z is minus these multiples of `moved` and xi.
    of_move, of_noise = (1 / chosen - tau) * mu, tau * _DAMPED
    # The multiple of |x - w_1|^2 that is left pays for <x - w_1, w* - w_1>.
    left, room = mu - grown * (_PER_MOVE + of_move**2 / 2) / tau, gamma * zeta
    pays = Combine(
        "mu leaves enough",
        Claim(room * mu**2 / 2, "<=", left),
        {Unfold(mu, T, given=signs): grown * (mu - chosen) / (2 * tau * chosen**2)},
        given=signs,
    )
    spread, stiff = grown * (L * tau**2 + _Z) / (2 * L * (Y + 1 / L)), 1 + 1 / (2 * gamma)
    by_norms = Combine(
        "the excess risk, for the worst output and w*",
        Claim(
            sym.excess_risk,
            "<=",
            norm2(reach) / (2 * room) + spread * norm2(xi) + stiff * L * stability,
        ),
        {
            around(PROXIMAL, gamma, *signs): 1,
            Use(anchor_facts.convex_to_best, given=signs): 1,
            _error(signs, centred): grown / tau,
            Square(z + of_move * moved + of_noise * xi, given=signs): grown / (2 * tau),
            centred: grown * of_move * _DAMPED,
            pays: norm2(moved),
            Square(room * mu * moved - reach, given=signs): 1 / (2 * room),
        },
        given=signs,
    )
    return conclude(
        {
            by_norms: 1,
            anchor_facts.within_radius: 1 / (2 * room),
            noise(PROXIMAL, *signs): spread,
            _risk_of_x(signs): 4 * L * spread / n,
            stable: stiff * L,
            Unfold(Q, T, given=signs): -grown,
            Unfold(M, T, given=signs): -stiff,
            Unfold(zeta, T, given=signs): -M * (_VALUES[zeta] + zeta) / (2 * Y * zeta),
            Unfold(bias_T, T, given=signs): -1,
            Unfold(est_T, T, given=signs): -1,
        },
        stiff * radius**2 / (tau * n**2) + Q * gamma * _Z / zeta,
        given=signs,
    )
