"""The steps of S3: one update of a coupled run, the plateau, and the closed forms."""

from sympy import Expr, Rational, Sum, sqrt

from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Square,
    Suppose,
    Unsquare,
    conclude,
    coupled_facts,
    evident,
    facts,
    induction,
    norm2,
    schwarz,
    t,
)
from boundkit.theory.proofs.common import SMOOTH, small_step, three_points, time_goes_on
from boundkit.theory.proofs.coupled_facts import LEFT_OUT, THETA, Coupled, pull, pulls, spread
from boundkit.theory.proofs.facts import F, eta, g
from boundkit.theory.symbols import L, T, d, j, n, path_risk, risk_start, sigma, stability, step

_PAIRS = (n - 1) * (n - 2)
PULL = 4 * L / _PAIRS
SIZES = (three_points, Combine("n - 1 is positive", Claim(1, "<", n), {three_points: 1}, 1))

_leave_one_out = Combine(
    "a point's pull is small beside the spread of the pairs' gradients",
    Claim(norm2(pull), "<=", 2 * norm2(spread) / _PAIRS),
    {
        Square(spread - (n - 1) * pulls / 2): 2 / _PAIRS,
        coupled_facts.spread_pulls: -2 / (n - 2),
        coupled_facts.pulls_cancel: (n - 1) / (2 * (n - 2)),
    },
    given=SIZES,
)
_spread = Combine(
    "the spread of the pairs' gradients",
    Claim(norm2(g) + norm2(spread), "<=", 2 * L * F),
    {coupled_facts.pair_self_bounding: 1, coupled_facts.spread_centred: -2},
)
contracts = Combine(
    "a full step contracts", Claim(eta * sigma, "<=", 1), {SMOOTH.small: 1, facts.curvatures: eta}
)
_gentle = Combine(
    "and does not overshoot", Claim(eta * (L + sigma), "<=", 2), {SMOOTH.small: 1, contracts: 1}
)


def _update(
    coupled: Coupled, distance: tuple[Premise, Expr], drive: tuple[Premise, Expr], *given: Premise
) -> Combine:
    """From premises |delta|^2 <= u^2 and |e|^2 <= rho^2, each with its nonnegative root."""
    (near, u), (small, rho) = distance, drive
    moved, keep = coupled.delta - eta * coupled.a, 1 - eta * coupled.strength
    contracted = Combine(
        "a full step on the leave-one-out run's risk brings the two no further apart",
        Claim(norm2(moved), "<=", (keep * u) ** 2),
        {
            coupled.co_coercive: eta**2 * (1 if coupled.strength else L),
            coupled.monotone: eta * (2 - eta * (L + coupled.strength)),
            near: keep**2,
        },
        given=given,
    )
    cross = schwarz(moved, -coupled.e, ((contracted, keep * u), drive), given)
    return Combine(
        "one update of the run and its leave-one-out run",
        Claim(
            norm2(coupled.delta, t + 1), "<=", ((d - 1) * u**2 + (keep * u + eta * rho) ** 2) / d
        ),
        {
            coupled.update: 1,
            near: (d - 1) / d,
            contracted: 1 / d,
            cross: 2 * eta / d,
            small: eta**2 / d,
        },
        given=given,
    )


_pull = Combine(
    "the pull of the point left out",
    Claim(norm2(pull), "<=", PULL * F),
    {_leave_one_out: 1, _spread: 2 / _PAIRS},
    2 * norm2(g) / _PAIRS,
    given=SIZES,
)
PAIR_PULL = (_pull, PULL)


def update(
    distance: tuple[Premise, Expr],
    risk: tuple[Premise, Expr],
    *given: Premise,
    pulled: tuple[Premise, Expr] = PAIR_PULL,
) -> tuple[Combine, Expr]:
    """For the run on F_{-i}, from bounds on the risk and on |pull|^2 over it; with its rho."""
    (below, upper), (small, scale) = risk, pulled
    claim = Claim(norm2(pull), "<=", scale * upper)
    drive = Combine("the drive", claim, {small: 1, below: scale}, given=SIZES)
    rho = sqrt(scale * upper)
    return _update(LEFT_OUT, distance, (drive, rho), contracts, _gentle, *SIZES, *given), rho


def _itself(coupled: Coupled) -> tuple[Premise, Expr]:
    u = norm2(coupled.delta)
    return evident("the coupled runs' distance", Claim(u, "<=", u)), sqrt(u)


def plateau(strong: Premise) -> Combine:
    """`strong` shows or supposes that sigma > 0."""
    _, u = distance = _itself(LEFT_OUT)
    further, rho = update(distance, (SMOOTH.below_start, risk_start))
    claim, keep = Claim(sigma**2 * u**2, "<=", rho**2), 1 - eta * sigma
    root = Unsquare(Suppose(claim, given=SIZES), sigma * u, rho, given=SIZES)
    path = induction(
        "the leave-one-out run stays within the fixed point",
        claim,
        base={LEFT_OUT.same_start: sigma**2},
        base_slack=rho**2,
        step={further: sigma**2, root: keep * (rho + keep * sigma * u + eta * sigma * rho) / d},
        keep=(d - 1) / d,
        given=(*SIZES, contracts),
    )
    return Combine(
        "the plateau",
        Claim(stability, "<=", 2 * rho**2 / sigma**2),
        {LEFT_OUT.copies: 1, At(path, T): 2 / sigma**2},
        given=(*SIZES, strong),
    )


RISKS = Sum(step[j] ** 2 * path_risk[j], (j, 1, t))
_WIDTH = sqrt(2) * sqrt(d - 1) / d
_SPAN = (d - 1 + t) / d + _WIDTH * sqrt(t)  # t itself for gradient descent


def _growth(coupled: Coupled, scale: Expr, drive: Premise, small: Premise) -> Multiples:
    """stability <= 2 scale SPAN RISKS / d at T, from |e|^2 <= scale F and eta L <= 2."""
    _, u = distance = _itself(coupled)
    rho, claim = sqrt(scale * F), Claim(u**2, "<=", scale * _SPAN * RISKS / d)
    wider = _WIDTH * (sqrt(t + 1) - sqrt(t))
    # The span grows by `more`, to 1 + `above`.
    more, above = 1 / d + wider, t / d + _WIDTH * sqrt(t + 1)
    old, new, cross = more * RISKS, above * eta**2 * F, 2 * eta * u * rho
    squares = Combine(
        "the span grows fast enough",
        Claim(cross**2, "<=", (scale * (old + new)) ** 2),
        {Suppose(claim): 4 * eta**2 * scale * F, Square(old - new): scale**2},
        4 * scale**2 * eta**2 * F * RISKS * (wider * (t + 1) / d + wider**2 / 2),
        given=(time_goes_on,),
    )
    path = induction(
        "the coupled runs' distance",
        claim,
        base={coupled.same_start: 1},
        step={
            _update(coupled, distance, (drive, rho), small): 1,
            Unsquare(squares, cross, scale * (old + new), given=(time_goes_on,)): 1 / d,
        },
    )
    return {coupled.copies: 1, At(path, T): 2}


def _closed(
    coupled: Coupled, scale: Expr, drive: Premise, constant: int, small: Premise
) -> Combine:
    """With the span at most 7 (T/d + 1)/4."""
    risks = RISKS.xreplace({t: T}) / d
    weight, spare = 2 * scale * risks, constant * L / n**2 - 7 * scale / 2
    return Combine(
        "S3 in closed form",
        Claim(stability, "<=", constant * L * (T / d + 1) / n**2 * risks),
        {**_growth(coupled, scale, drive, small), Square(3 * _WIDTH * sqrt(T) - 4): weight / 24},
        weight * (Rational(1, 12) + 1 / d + 3 * T / (4 * d**2)) + spare * (T / d + 1) * risks,
    )


_pair_drive = Combine(
    "the pull on the shrunk leave-one-out run",
    Claim(norm2(coupled_facts.SHRUNK.e), "<=", 9 * L * F / (2 * n**2)),
    {
        coupled_facts.pull_centred: 2 * THETA * (1 - THETA),
        _leave_one_out: THETA**2,
        _spread: 9 / (4 * n**2),
        Condition(Claim(3, "<=", n)): norm2(spread) / (4 * n * _PAIRS),
    },
    given=SIZES,
)
_point_drive = Combine(
    "the pull of one point's loss",
    Claim(norm2(coupled_facts.point_pull), "<=", 2 * L * F / n**2),
    {coupled_facts.point_self_bounding: 1 / n**2},
)


def closed(small: Premise) -> Combine:
    return _closed(coupled_facts.SHRUNK, 9 * L / (2 * n**2), _pair_drive, 16, small)


_strong, _small = Condition(Claim(0, "<", sigma)), small_step(L, 2)

PLATEAU = conclude({plateau(_strong): 1}, given=(*SIZES, _strong))
CLOSED = conclude({closed(_small): 1})
POINTWISE = conclude({_closed(coupled_facts.POINTWISE, 2 * L / n**2, _point_drive, 7, _small): 1})
POINTWISE_GD = conclude(_growth(coupled_facts.POINTWISE, 2 * L / n**2, _point_drive, _small))
