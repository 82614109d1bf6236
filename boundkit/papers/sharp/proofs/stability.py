"""S3, its fixed point, and S4."""

from sympy import Expr, Rational, sqrt

from boundkit.papers.sharp.proofs.estimation import sharp_gap
from boundkit.papers.sharp.proofs.optimization import sharp_error, sharp_risk
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    AtLeast,
    AtMost,
    Claim,
    Combine,
    Condition,
    Premise,
    Square,
    Suppose,
    Unfold,
    Use,
    conclude,
    defined,
    dot,
    evident,
    facts,
    induction,
    nonnegative,
    norm2,
    schwarz,
    t,
)
from boundkit.theory.proofs.common import SMOOTH, excess_risk, replaced_pairs, three_points
from boundkit.theory.proofs.facts import F, a, best, delta, e, shared_sigma
from boundkit.theory.symbols import L, T, d, eta, n, risk, risk_start, sigma, stability

s, mu, c, v, risk_bound = map(defined, (sym.s, sym.mu, sym.c, sym.v_T, sym.risk_T))
_cap, _room, _keep = 3 / (2 * eta) - L, 2 - eta * (s + L), 1 - 2 * eta * mu / d

_cap_positive = Combine(
    "the cap on s is positive", Claim(0, "<", _cap), {SMOOTH.small: 1 / eta}, 1 / (2 * eta)
)
_shared_convex = evident(
    "the shared pairs are convex", Claim(0, "<=", shared_sigma), facts.two_points
)
_s_sign = AtLeast("s is nonnegative", 0, sym.s, (_shared_convex, _cap_positive))
_s_valid = AtMost(sym.s, shared_sigma)
_room_sign = Combine(
    "Young's parameter is positive",
    Claim(0, "<", _room),
    {AtMost(sym.s, _cap): eta},
    Rational(1, 2),
)
_signs = (_s_sign, _room_sign)
_mu, _c = Unfold(sym.mu, given=_signs), Unfold(sym.c, given=_signs)
_c_sign = Combine("c is nonnegative", Claim(0, "<=", c), {_c: -1}, 2 / _room, given=_signs)

_pull = eta * L / (d * (s + L))
_keep_sign = Combine(
    "the contraction factor is nonnegative",
    Claim(0, "<=", _keep),
    {_mu: 2 * eta / d, SMOOTH.small: 1, _s_valid: _pull, facts.curvatures: _pull},
    eta * L * (d - 1) / d + _pull * 2 * sigma / n,
    given=_signs,
)

# This Young's parameter makes |a|^2 cancel.
_young = _room / (eta * (s + L))
_update = Combine(
    "one update of the coupled runs",
    Claim(
        norm2(delta, t + 1),
        "<=",
        _keep * norm2(delta) - 2 * eta / d * dot(delta, e) + c * eta**2 / d * norm2(e),
    ),
    {
        facts.coupled_update: 1,
        Use(facts.interpolation, {facts.s: s}, given=(_s_valid,)): 2 * eta / (d * (s + L)),
        Square(a - e / _young, given=_signs): _young * eta**2 / d,
        _mu: 2 * eta / d * norm2(delta),
        _c: -(eta**2) / d * norm2(e),
    },
    given=_signs,
)


def _drive(risk_below: Premise, upper: Expr) -> Combine:
    claim = Claim(norm2(e), "<=", 32 * L * upper / n**2)
    return Combine("the drive", claim, {replaced_pairs: 1, risk_below: 32 * L / n**2})


def _path() -> Premise:
    claim, drive = Claim(norm2(delta), "<=", v), _drive(sharp_risk, risk_bound)
    so_far = Suppose(claim)
    signs = (
        nonnegative("v_t", norm2(delta), v, so_far),
        nonnegative("risk_t", F, risk_bound, sharp_risk),
    )
    cross = schwarz(delta, -e, ((so_far, v), (drive, 32 * L * risk_bound / n**2)), signs)
    return induction(
        "S3",
        claim,
        base={facts.same_start: 1, Unfold(sym.v_T, 0): -1},
        step={
            _update: 1,
            cross: 2 * eta / d,
            drive: c * eta**2 / d,
            Unfold(sym.v_T, t + 1, given=signs): -1,
        },
        keep=_keep,
        given=(_keep_sign, _c_sign),
    )


def _plateau() -> Combine:
    strong = Condition(Claim(0, "<", sigma))
    shared = evident("and strongly so", Claim(0, "<", shared_sigma), strong, three_points)
    s_sign = AtLeast("s is positive", 0, sym.s, (shared, _cap_positive), strict=True)
    mu_sign = Combine(
        "mu is positive", Claim(0, "<", mu), {_mu: -1}, s * L / (s + L), given=(s_sign,)
    )
    signs = (mu_sign, _c_sign, _keep_sign)
    # sqrt(v)/rho at the fixed point, which is also Young's parameter for <delta, e>.
    ratio = (1 + sqrt(1 + 2 * c * eta * mu)) / (2 * mu)
    level = 32 * L * risk_start / n**2 * ratio**2
    keep = _keep + eta / (d * ratio)
    keep_sign = Combine(
        "the hypothesis has a nonnegative multiple",
        Claim(0, "<=", keep),
        {_keep_sign: 1},
        eta / (d * ratio),
        given=signs,
    )
    path = induction(
        "the coupled runs stay below the fixed point",
        Claim(norm2(delta), "<=", level),
        base={facts.same_start: 1},
        base_slack=level,
        step={
            _update: 1,
            Square(delta + ratio * e, given=signs): eta / (d * ratio),
            _drive(SMOOTH.below_start, risk_start): eta * (ratio + c * eta) / d,
        },
        keep=keep,
        given=(*signs, keep_sign),
    )
    return conclude({At(path, T): 1, facts.output_stability: 1}, given=signs)


def _of_output(name: str, claim: Claim, path: Premise, meaning: Premise) -> Combine:
    return Combine(f"{name} of the output", claim.at(T), {At(path, T): 1, meaning: 1})


_stability = _of_output("the stability", Claim(stability, "<=", v), _path(), facts.output_stability)
_error = _of_output(
    "the error", Claim(risk - best, "<=", defined(sym.opt_T)), sharp_error, facts.output_risk
)
_risk = _of_output("the risk", Claim(risk, "<=", risk_bound), sharp_risk, facts.output_risk)

S3 = conclude({_stability: 1})
PLATEAU = _plateau()
S4 = excess_risk(_error, (_risk, defined(sym.risk_T, T)), _stability, sharp_gap, 1)
