import math
from dataclasses import replace

import numpy as np
import pytest

from boundkit import Loss
from boundkit.checks.verify.margins import false_claim
from boundkit.problems.losses import HINGE, LOGISTIC, LOSSES, SQUARE

BELL = Loss("bell", lambda t: np.exp(-(t**2)), lambda t: -2 * t * np.exp(-(t**2)), 2, 0.86)


def huber(t):
    return 0.0 if t > 1 else (1 - t) ** 2 / 2 if t > 0 else 0.5 - t


TRUE = [
    *LOSSES.values(),
    BELL,
    Loss("naive", lambda t: np.log(1 + np.exp(-t)), lambda t: -1 / (1 + np.exp(t)), 0.25, 1, True),
    Loss(
        "scalar",
        lambda t: math.log(1 + math.exp(-t)),
        lambda t: -math.exp(-t) / (1 + math.exp(-t)),
        *(0.25, 1, True),
    ),
    Loss("huber", huber, lambda t: max(-1.0, min(0.0, t - 1)), 1, 1, True),
    Loss("exponential", lambda t: np.exp(-t), lambda t: -np.exp(-t), convex=True),
    Loss("cancels", lambda t: np.hypot(1, t) - t, lambda t: t / np.hypot(1, t) - 1, 1, 2, True),
    Loss("expanded", lambda t: 1 - 2 * t + t * t, lambda t: 2 * t - 2, 2, None, True),
    Loss("wave", lambda t: 1 + np.sin(t), np.cos, 1, 1),
    Loss("ramp", lambda t: np.clip(1 - t, 0, 1), lambda t: -1.0 * ((t > 0) & (t < 1)), None, 1),
    Loss("zero", lambda t: 0.0, lambda t: 0.0, 0, 0, True),
]


@pytest.mark.parametrize("loss", TRUE, ids=lambda loss: loss.name)
def test_true_claims_pass(loss):
    assert false_claim(loss) is None


@pytest.mark.parametrize(("height", "speed"), [(1e-8, 1), (1e8, 1), (1, 1e3), (1, 1e-3), (7, 50)])
def test_units_change_nothing(height, speed):
    value, slope = LOGISTIC.value, LOGISTIC.slope
    loss = Loss(
        "scaled",
        lambda t: height * value(speed * t),
        lambda t: height * speed * slope(speed * t),
        *(height * speed**2 / 4, height * speed, True),
    )
    assert false_claim(loss) is None
    assert false_claim(replace(loss, smoothness=loss.smoothness * 0.99)).claim == "smoothness"


def bent(at, width, curvature):
    """The two-sided logistic loss, with another curvature on one stretch."""

    def inside(t):
        return np.clip(t - at, 0, width)

    return Loss(
        "bent",
        lambda t: 20 + t / 2 + LOGISTIC.value(t) + curvature * inside(t) * (t - at - inside(t) / 2),
        lambda t: 0.5 + LOGISTIC.slope(t) + curvature * inside(t),
        smoothness=0.25,
        convex=True,
    )


@pytest.mark.parametrize(
    ("loss", "claim"),
    [
        (replace(BELL, convex=True), "convex"),
        (replace(BELL, lipschitz=0.857), "lipschitz"),
        (replace(HINGE, smoothness=1e6), "smoothness"),
        (replace(LOGISTIC, smoothness=0.2499), "smoothness"),
        (replace(LOGISTIC, lipschitz=0.9999), "lipschitz"),
        (replace(SQUARE, lipschitz=1e9), "lipschitz"),
        (replace(SQUARE, slope=lambda t: t - 1), "slope"),
        (replace(LOGISTIC, slope=lambda t: -LOGISTIC.slope(t)), "slope"),
        (replace(LOGISTIC, slope=lambda t: 0.999 * LOGISTIC.slope(t)), "slope"),
        (Loss("bare", BELL.value, lambda t: -t * BELL.value(t)), "slope"),
        (replace(LOGISTIC, value=lambda t: LOGISTIC.value(t) + 1e-4 * (t > 0.3)), "slope"),
        (Loss("falls", lambda t: 1000 - t, lambda t: -1.0, 0, 1, True), "sign"),
        (replace(HINGE, slope=lambda t: -np.sqrt(1 - t) / np.sqrt(1 - t)), "value"),
        (Loss("quartic", lambda t: t**4, lambda t: 4 * t**3, 1e12, None, True), "smoothness"),
        (bent(-3e7, 1e3, 0.3), "smoothness"),
    ],
)
def test_a_false_claim_is_named(loss, claim):
    assert false_claim(loss).claim == claim


@pytest.mark.parametrize("seed", range(20))
def test_a_narrow_bend_is_found_wherever_it_is(seed):
    rng = np.random.default_rng(seed)
    at, width = float(np.sinh(rng.uniform(-8, 8))), 10 ** rng.uniform(-7, -2)
    loss = bent(at, width, 0.5)
    found = false_claim(loss)
    a, b = found.margins
    assert found.claim == "smoothness" and a < at + width and b > at
    assert loss.slope(b) - loss.slope(a) > 0.25 * (b - a)
    assert false_claim(bent(at, width, -0.5)).claim == "convex"
