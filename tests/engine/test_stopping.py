from itertools import islice

import numpy as np
import pytest

import boundkit
from boundkit.engine.noise import NoiseMeter, NoisyGradient
from boundkit.engine.stopping import descend, reason_to_stop


@pytest.mark.parametrize(
    ("risk", "rho_squared", "reason"),
    [(1, 2.5, "noise"), (1, 2.4, None), (0.002, 2.4, "separated")],
)
def test_the_rule(risk, rho_squared, reason):
    assert reason_to_stop(NoisyGradient(risk, np.array([3.0, 4]), rho_squared), 10, 2) == reason


@pytest.mark.parametrize("eta", [1e-6, 1e6])
def test_descent_finds_its_step_and_the_minimiser(eta):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 2 * 2.0 - 1
    meter = NoiseMeter(boundkit.Problem(ridge=0.01), X, y)
    models, found = zip(*islice(descend(meter, np.zeros(3), eta), 40), strict=True)
    assert np.diff([x.risk for x in found]).max() < 1e-12
    assert models[-1] == pytest.approx(boundkit.gd(X, y, ridge=0.01, eta=2, steps=500).w, abs=1e-7)
