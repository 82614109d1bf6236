import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import sympy
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from boundkit.api.papers import BUILT_IN
from boundkit.calculator import bounds
from boundkit.calculator.evaluate import sides
from boundkit.calculator.setting import make_setting
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import why_unproved
from boundkit.theory.statement import Recurrence

STATEMENTS, TITLES = BUILT_IN.statements, BUILT_IN.bounds


def bound(name, setting):
    return bounds.bound(BUILT_IN.bounds[name], setting)


def by_hand(setting, T, number=float):
    """The three bounds, typed out apart from the statements, with S3 by plain iteration."""
    n, d, L, sigma, eta, start, best, R = (number(x) for x in setting.inputs.values())
    root = math.sqrt if number is float else arb.sqrt
    H = min(start, L * R**2 / 2 if sigma > 0 else R * root(2 * L * start))

    def paper(opt, stability):
        return opt + 2 * root(2 * L * (best + opt) * stability) + 2 * L * stability

    B = R**2 + 2 * eta * start
    found = {
        "theorem3": paper(
            d * B / (2 * eta * (T + 1)),
            128 * L / (n**2 * d) * (T / d + 1) * (T * eta**2 * best + d * eta * B / 2),
        )
    }
    if sigma > 0 and n > 2 and setting.eta * setting.L < 1:
        stability = 32 * L * (d + T) * start / ((n - 2) * sigma * (1 - eta * L)) ** 2
        found["theorem4"] = paper((1 - eta * sigma / d) ** T * H, stability)
    if n == 2:
        return found | {"sharp": found["theorem3"]}
    k, pull = 1 / (2 - eta * L), 4 * L / ((n - 1) * (n - 2))
    keep = 1 - eta * sigma / (k * d)

    def opt(t):
        return min((R**2 / (2 * eta) + k * H) / (t / d + k), keep**t * H)

    def risk(t):
        return min(start, best + opt(t))

    if T <= 10**5:
        u = number(0)
        for t in range(T):
            u = (1 - 1 / d) * u + (
                (1 - eta * sigma) * root(u) + eta * root(pull * risk(t))
            ) ** 2 / d
    else:
        # By Jensen's inequality, sqrt(u) stays above the x of x' = x + eta (rho - sigma x)/d.
        x, knots = number(0), sorted({0, T, *map(int, np.geomspace(1, T, 4000)[:-1])})
        for first, last in pairwise(knots):
            kept = (1 - eta * sigma / d) ** (last - first)
            reach = (1 - kept) / sigma if sigma > 0 else eta / d * (last - first)
            x = kept * x + reach * root(pull * risk(last))
        u = x * x
    tau, log = eta * T / d, math.log if number is float else arb.log

    def sharp(rate, v):
        error = min((R**2 / (2 * eta) + k * H) / (T / d + k), rate * H)
        training = min(start, best + error)
        yield error + root(2 * L * training * v) + L * v
        if sigma > 0:
            beta, M = 2 * L * best / (n * sigma), (L - sigma) * v if sigma < L else 0
            K = (root(L * rate * min(start, H + beta) / sigma) + root(beta)) ** 2
            yield K + (3 * (K * M**2 / 16) ** (number(1) / 3) + M if sigma < L else 0)
        if tau >= 1 / L:
            b = k * (1 / L - eta)
            weights = k * (eta / d / (b + eta / d) + log((b + tau) / (b + eta / d)))
            Y = tau * (1 + 1 / weights) - 1 / L
            Z, N = 2 * tau - Y, weights * (tau + 1 / L) ** 2 / (1 + weights) - tau / L
            Q = 4 * L * min(start, best + R**2 / (2 * Y)) / n * N / (2 * tau)
            M = L * v + R**2 / (tau * n**2)
            yield (R**2 + M * Z) / (2 * Y) + Q + M + root(M * (R**2 * Z + 2 * Q * Y**2)) / Y

    return found | {"sharp": min(sharp(keep**T, 2 * u))}


@pytest.mark.parametrize(
    ("inputs", "expected", "trivial"),
    [
        ({"n": 1000, "sigma": 0.1, "T": 1000}, (2.93742, 36.1904, 0.0411456), 1),
        (
            {"n": 1000, "sigma": 0.1, "risk_best": 0.5, "radius": 1, "T": 500},
            (0.564315, 18.4741, 0.0315712),
            0.5,
        ),
        ({"n": 1000, "risk_best": 0.5, "radius": 1, "T": 100}, (0.320248, None, 0.0831616), 1),
        ({"n": 1000, "sigma": 0.1}, (1.64239, 2.77979, 0.0235558), 1),
        ({"n": 1e6, "sigma": 0.1}, (0.0374588, 0.0130804, 2.02263e-5), 1),
    ],
)
def test_reference_values(inputs, expected, trivial):
    setting = make_setting(**inputs)
    assert setting.trivial == trivial
    for name, value in zip(TITLES, expected, strict=True):
        found = bound(name, setting)
        assert found.applies == (value is not None)
        if found.applies:
            assert value * (1 - 5e-6) <= found.excess_risk
            assert found.excess_risk <= value * (1.001 if name == "sharp" else 1 + 5e-6)


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [
        ({"n": 1000, "sigma": 0.1}, (0.488541, 0.0411456, 0.0235559)),
        ({"n": 1e6, "sigma": 0.1}, (0.471051, 5.77426e-4, 2.02263e-5)),
        ({"n": 1000}, (0.087, 0.172, 0.0609)),
        ({"n": 1e6}, (0.0745, 0.00791, 0.00176)),
    ],
)
def test_the_sharp_bound_meets_values_found_by_iteration_and_a_grid(inputs, targets):
    for T, target in zip((100, 1000, None), targets, strict=True):
        found = bound("sharp", setting := make_setting(**inputs, T=T))
        # The targets have six digits, and the recurrence is evaluated a little above its value.
        assert float(f"{by_hand(setting, found.T)['sharp']:.6g}") <= target
        assert found.excess_risk <= target * (1 + 5e-5)


@pytest.mark.parametrize("schedule", ["constant", "decay"])
def test_the_proximal_bound_starts_once_the_steps_add_up_to_d_over_l(schedule):
    steps = 0.5 / np.arange(1, 1000) ** (0.5 if schedule == "decay" else 0)
    first = int(np.argmax(steps.cumsum() >= 10)) + 1
    for T in first - 1, first:
        found = bound("sharp", make_setting(1000, T=T, schedule=schedule))
        assert found.statement.endswith(".convex") == (first == T)


@pytest.mark.parametrize(("n", "stops"), [(1000, [270, 1, 2205]), (10**6, [9899, 1308, 3152])])
def test_reference_stopping_times(n, stops):
    assert [bound(name, make_setting(n, sigma=0.1)).T for name in TITLES] == stops


def decades(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


@st.composite
def settings_(draw):
    L, start = draw(decades(-3, 3)), draw(decades(-3, 3))
    return make_setting(
        draw(st.sampled_from([2, 3, 10, 1000, 10**12])),
        d=draw(st.sampled_from([1, 2, 10, 10**4])),
        L=L,
        sigma=L * draw(st.just(0) | decades(-5, 0)),
        eta=draw(decades(-4, -1e-3)) / L,
        risk_start=start,
        risk_best=start * draw(st.just(0) | decades(-12, 0)),
        radius=draw(decades(-2, 2)),
    )


@given(settings_(), st.integers(1, 5000))
def test_bounds_lie_just_above_plain_iteration(setting, T):
    for name, value in by_hand(setting, T).items():
        found = bound(name, replace(setting, T=T)).excess_risk
        assert value * (1 - 1e-10) <= found <= 1.001 * value + 1e-150


@pytest.mark.parametrize(
    "inputs",
    [
        {"n": 1e12, "sigma": 0.1, "T": 10**15, "eta": 1e-12},
        {"n": 1e12, "sigma": 0.1, "T": 10**14, "eta": 1e-12, "risk_best": 0.01},
        {"n": 1e12, "T": 10**15, "eta": 1e-12, "risk_best": 0},
        {"n": 1e12, "sigma": 0.3, "T": 10**15, "eta": 1e-3},
        {"n": 1000, "d": 1, "L": 3, "sigma": 3, "eta": 1 / 3, "risk_best": 0, "T": 2},
        {"n": 1000, "sigma": 0.3, "T": 1, "eta": 1e-12},
        {"n": 1000, "sigma": 0.7, "T": 700, "eta": 0.999999999, "risk_best": 0.3},
    ],
)
def test_never_below_ball_arithmetic_on_the_typed_decimals(inputs):
    setting = make_setting(**inputs)
    # The 1e-30 is the square of a rounding of 1 - eta sigma, where that is next to 0.
    with ctx.workprec(300):
        balls = by_hand(setting, setting.T, lambda x: arb(repr(x)))
    for name, ball in balls.items():
        assert ball <= bound(name, setting).excess_risk <= 1.005 * ball + 1e-30


def test_the_trivial_bound_allows_for_a_gradient_at_the_best_model():
    # f = (w[0] - sqrt 2)^2/2: one update of size 1 finds that coordinate with chance 1/10.
    best = (math.sqrt(2) - 0.3) ** 2 / 2
    setting = make_setting(10**9, radius=0.3, eta=1, T=1, risk_best=best)
    assert bound("sharp", setting).excess_risk >= 0.9 - best > 0.046


@pytest.mark.parametrize("name", TITLES)
def test_useful_from_is_the_first_n_below_the_trivial_bound(name):
    setting = make_setting(3, sigma=0.1)
    first = bound(name, setting).useful_from
    assert bound(name, replace(setting, n=first - 1)).vacuous
    assert not bound(name, replace(setting, n=first)).vacuous


def test_a_bound_can_be_vacuous_for_every_n():
    assert bound("theorem3", make_setting(1000, T=1)).useful_from is None


def test_the_lower_of_two_minima_is_found():
    setting = make_setting(12, sigma=0.01, risk_best=1e-6, radius=3)
    updates = np.arange(1.0, 200_000)
    curve = bounds.curves(bounds.applicable(TITLES["sharp"], setting), setting, updates)[0]
    assert np.any((curve[1:-1] > curve[:-2]) & (curve[1:-1] > curve[2:]))
    assert updates[np.argmax(curve <= 1.01 * curve.min())] == bound("sharp", setting).T


def test_sgd_chooses_the_best_step_for_its_T():
    setting = make_setting(1000, algorithm="sgd", T=5000)
    found = bound("sharp", setting)
    others = [bound("sharp", replace(setting, eta=eta)) for eta in np.geomspace(1e-6, 0.9, 200)]
    assert found.excess_risk <= min(other.excess_risk for other in others) * (1 + 1e-6)
    assert found.cost == 5000


def test_gradient_descent_is_the_case_of_one_coordinate():
    descent = bound("sharp", make_setting(1000, sigma=0.1, d=50, algorithm="gd"))
    single = bound("sharp", make_setting(1000, sigma=0.1, d=1))
    assert (descent.T, descent.excess_risk, descent.cost) == (
        single.T,
        single.excess_risk,
        single.cost,
    )


@pytest.mark.parametrize(
    ("name", "power"), [("theorem4.stability", 1), ("theorem4.stability.printed", 2)]
)
def test_a_schedule_in_equation_14(name, power):
    steps, risks = np.array([0.1, 0.4, 0.2, 0.3]), np.array([1.0, 0.7, 0.6, 0.5])
    keep = 1 - 2 * steps * (1 - 0.4) * 8 * 0.5 / (10 * 3)
    memory = np.array([keep[j + 1 :].prod() for j in range(4)])
    expected = 128 / 300 * np.sum((4 / 3 * memory**power + memory) * steps**2 * risks)
    values = {"n": 10, "d": 3, "L": 1, "sigma": 0.5, "T": 4, "stability": 0}
    found = sides(STATEMENTS[name], values | {"steps": steps, "risks": risks})[1]
    assert found == pytest.approx(expected, rel=1e-12)

    def discounted(rate):
        return sum((1 - rate) ** (3 - j) * risks[j] for j in range(4))

    closed = sides(STATEMENTS[name], values | {"eta": 0.3, "discounted_risk_sum": discounted})
    summed = sides(STATEMENTS[name], values | {"steps": np.full(4, 0.3), "risks": risks})
    assert closed[1] == pytest.approx(summed[1], rel=1e-12)


def test_schedules_reach_the_statements_that_allow_them():
    decaying = make_setting(1000, sigma=0.1, T=100, schedule="decay")
    steps = 0.5 / np.sqrt(np.arange(1, 101))
    expected = 10 * 21 / (2 * (steps.sum() + steps[-1]))
    assert expected <= bound("theorem3", decaying).optimization <= expected * (1 + 1e-5)
    assert bound("sharp", decaying).statement.startswith("sharp.schedule.")
    assert bound("theorem4", decaying).reason == "needs a constant step"
    assert (
        bound("theorem3", make_setting(9, schedule=steps[::-1])).reason
        == "needs nonincreasing steps"
    )
    assert bound("sharp", make_setting(1000, T=100, schedule="sqrt")).eta == 0.05


@pytest.mark.parametrize("T", [10**5, 10**18])
def test_a_recurrence_stays_put_once_its_drive_is_zero(T):
    zero, one = sympy.Integer(0), sympy.Integer(1)
    still = Recurrence(sym.v_T, decay=zero, cross=one, noise=one, drive=8 * (1 - sym.eta) ** sym.T)
    statement = replace(STATEMENTS["sharp.stability"], where=(still,))
    assert 8 <= sides(statement, {"eta": 1.0, "T": T, "stability": 0})[1] <= 8.008


def test_two_points_have_theorem_3_for_their_sharp_bound():
    for algorithm in "rcd", "gd":
        found = bound("sharp", make_setting(2, algorithm=algorithm))
        assert found.statement == "theorem3.excess_risk"
        assert why_unproved(found.form) is None
