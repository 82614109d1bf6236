"""SGD's stability, from its distance to a coupled run that never reads one point.

An update reads `points` points, and `small` shows eta_t L <= 2.
"""

from collections.abc import Iterable

from sympy import Expr, Rational, Sum, Symbol, sqrt

from boundkit.papers.sgd.paper import growth, theta, young
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Square,
    Unfold,
    defined,
    dot,
    facts,
    induction,
    norm2,
    schwarz,
    sign_of,
    t,
)
from boundkit.theory.proofs import sgd_facts as drawn
from boundkit.theory.proofs.common import time_goes_on
from boundkit.theory.proofs.facts import F, eta
from boundkit.theory.proofs.sgd_facts import a, delta, e, hit
from boundkit.theory.symbols import L, T, j, n, path_risk, sigma, stability, step

_u = norm2(delta)
_tick = sqrt(t + 1) - sqrt(t)


def signs(points: int) -> tuple[Premise, ...]:
    """0 <= n - points."""
    return (facts.two_points,) * (points == 2)


def positive(symbols: Iterable[Symbol], *given: Premise) -> tuple[Premise, ...]:
    """`given`, and that each of these defined symbols is positive."""
    for symbol in symbols:
        given += (sign_of(symbol, *given, strict=True),)
    return given


def _risks(time: Expr) -> Expr:
    return Sum(step[j] ** 2 * path_risk[j], (j, 1, time))


def _distances(time: Expr) -> Expr:
    return Sum(norm2(delta, j - 1), (j, 1, time))


def _hit(points: int) -> Premise:
    claim = Claim(norm2(hit), "<=", points / n * _u)
    by: Multiples = {drawn.drawn_hit: 1, drawn.drawn_chance[points]: _u}
    return Combine("the distance in the updates that the leave-one-out run skips", claim, by)


def _push(points: int) -> Premise:
    return Combine(
        "the gradient in the updates that the leave-one-out run skips",
        Claim(norm2(e), "<=", 2 * L * points / n * F),
        {
            drawn.drawn_like_any: 1,
            drawn.drawn_chance[points]: drawn.noise,
            drawn.noise_self_bounding: points / n,
        },
    )


def _update(points: int, young: Expr, time: Expr, given: tuple[Premise, ...]) -> Premise:
    """At one time, with Young's inequality for a constant that is then positive."""
    p, y, size = points / n, young.xreplace({t: time}), step[time + 1]
    shared = size * (2 - size * L) * dot(delta, a, time)
    pushed = 2 * L * p * (1 + y) * size**2 * path_risk[time + 1]
    by = {
        drawn.coupled_update: 1,
        drawn.drawn_co_coercive: size**2 * L,
        Square(hit + young * eta * e, given=given): 1 / y,
        _hit(points): 1 / y,
        _push(points): (1 + y) * size**2,
    }
    return Combine(
        "one update of the run and its leave-one-out run",
        Claim(norm2(delta, time + 1), "<=", (1 + p / y) * norm2(delta, time) - shared + pushed),
        {At(premise, time): weight for premise, weight in by.items()},
        given=given,
    )


def _path(points: int, small: Premise) -> Premise:
    """The distance after t + 1 updates. The first is apart, as it starts from no distance."""
    p, given = points / n, signs(points)
    now, y = growth(points, t, False), growth(points, t + 1, False) - 1
    no_further = Combine(
        "a shared update takes them no further apart",
        Claim(0, "<=", eta * (2 - eta * L) * dot(delta, a)),
        {drawn.drawn_co_coercive: eta * (2 - eta * L), small: eta * norm2(a) / L},
        given=(small,),
    )
    together = Combine(
        "no distance at the start",
        Claim(norm2(hit, 0), "<=", 0),
        {At(_hit(points), 0): 1, drawn.same_start: p},
    )
    bounds = (together, 0), (At(_push(points), 0), sqrt(2 * L * p * path_risk[1]))
    rise = sqrt(2 * points) * sqrt(n - points) / n * _tick
    return induction(
        "the distance to the leave-one-out run",
        Claim(norm2(delta, t + 1), "<=", 2 * L * p * now * _risks(t + 1)),
        base={
            At(drawn.coupled_update, 0): 1,
            drawn.same_start: 1,
            At(drawn.drawn_co_coercive, 0): step[1] ** 2 * L,
            At(no_further, 0): 1,
            schwarz(-hit, e, bounds, time=0): 2 * step[1],
            At(_push(points), 0): step[1] ** 2,
        },
        step={_update(points, now - 1, t + 1, given): 1, At(no_further, t + 1): 1},
        keep=1 + p / y,
        slack=2 * L * p * _risks(t + 1) * rise * (p * (t + 2) + rise / 2) / y,
        given=(*given, time_goes_on),
    )


def last(points: int, small: Premise) -> Premise:
    return Combine(
        "the stability of the last iterate",
        Claim(stability, "<=", 4 * L * points / n * growth(points, T - 1, False) * _risks(T)),
        {drawn.coupled_ignores_point: 1, drawn.last_apart: 2, At(_path(points, small), T - 1): 2},
        given=signs(points),
    )


def averaged(points: int, small: Premise) -> Premise:
    scale, given = 2 * L * points / n, signs(points)
    now, after = growth(points, t, True), growth(points, t + 1, True)
    # What the mean of the roots of 0 .. t leaves to spare.
    spare = _tick * (1 + _tick * (sqrt(t + 1) + sqrt(t) / 2)) + (Rational(3, 2) - sqrt(2)) * sqrt(t)
    earlier = (points + sqrt(points) * sqrt(n - points) * spare) / n * _risks(t + 1)
    total = induction(
        "the sum of the distances to the leave-one-out run",
        Claim(_distances(t + 1), "<=", scale * (t + 1) * now * _risks(t + 1)),
        base={drawn.same_start: 1},
        step={_path(points, small): 1},
        base_slack=scale * _risks(1),
        slack=scale * (earlier + (t + 2) * after * step[t + 2] ** 2 * path_risk[t + 2]),
        given=(*given, time_goes_on),
    )
    return Combine(
        "the stability of the averaged iterate",
        Claim(stability, "<=", 2 * scale * growth(points, T - 1, True) * _risks(T)),
        {drawn.coupled_ignores_point: 1, drawn.averaged_apart: 2 / T, At(total, T - 1): 2 / T},
        given=given,
    )


def contracted(points: int, room: Premise) -> Premise:
    """For sigma > 0 and a constant step, where `room` shows eta L < 2."""
    p, rate, y = points / n, defined(theta), defined(young)
    gain, root = eta * (2 - eta * L), sqrt(p**2 + p * rate)
    conditions = Condition(Claim(0, "<", sigma)), Condition(Claim(points, "<", n))
    given = positive((theta, young), room, *conditions)
    pays = p * (1 + y) / y**2
    total = induction(
        "the risks pay for the distances to the leave-one-out run",
        Claim(_u + pays * _distances(t), "<=", 2 * L * p * (1 + y) * _risks(t)),
        base={drawn.same_start: 1},
        step={
            _update(points, y, t, given): 1,
            drawn.drawn_monotone: gain,
            drawn.drawn_chance[points]: gain * sigma * _u,
            Unfold(theta): _u,
            Unfold(young, given=given): (p - root - rate * y) * _u / y**2,
        },
        given=given,
    )
    return Combine(
        "the stability, with strong convexity",
        Claim(stability, "<=", 4 * L * eta**2 * y**2 * sym.risk_sum / T),
        {
            drawn.coupled_ignores_point: 1,
            drawn.averaged_apart: 2 / T,
            At(total, T): 2 / (T * pays),
            facts.risk_sum: -4 * L * eta**2 * y**2 / T,
        },
        2 * norm2(delta, T) / (T * pays),
        given=given,
    )
