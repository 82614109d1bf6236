import numpy as np
import pytest
from flint import arb
from sympy import Rational, harmonic

import boundkit
from boundkit.calculator.arithmetic import BALL, FLOAT, formula
from boundkit.symbols import T


@pytest.mark.parametrize("power", [Rational(1, 2), 1, Rational(3, 2)])
@pytest.mark.parametrize("last", [1, 7, 1000, 1001, 10**6])
def test_a_sum_of_powers_equals_its_terms(power, last):
    terms = np.sum(np.arange(1.0, last + 1) ** -float(power))
    for arithmetic, count in (FLOAT, np.float64(last)), (BALL, arb(last)):
        found = formula(harmonic(T, power), arithmetic)({"T": count})
        assert float(found) == pytest.approx(terms, rel=1e-10)


@pytest.mark.parametrize("sigma", [0, 0.1])
def test_a_named_schedule_gives_the_bounds_of_its_steps(sigma):
    named = boundkit.rate(10**4, sigma=sigma, T=3000, schedule="decay").bounds
    listed = boundkit.rate(10**4, sigma=sigma, schedule=0.5 / np.sqrt(np.arange(1, 3001))).bounds
    assert [x.applies for x in named.values()] == [x.applies for x in listed.values()]
    for name in (name for name, x in named.items() if x.applies):
        assert named[name].excess_risk == pytest.approx(listed[name].excess_risk, rel=1e-4)


@pytest.mark.parametrize("schedule", ["sqrt", "decay"])
@pytest.mark.parametrize("sigma", [0, 0.1])
def test_the_optimal_T_of_a_schedule_is_beaten_by_no_other(schedule, sigma):
    inputs = {"n": 10**4, "sigma": sigma, "schedule": schedule}
    best = boundkit.rate(**inputs).best
    others = boundkit.rate(**inputs, T=[best.T, *np.geomspace(1, 1e15, 31).round()])
    assert others[0].best.excess_risk == pytest.approx(best.excess_risk, rel=1e-9)
    assert best.excess_risk <= 1.0101 * min(x.best.excess_risk for x in others)
    solved = boundkit.solve("T", 1.5 * best.excess_risk, bound=best.name, **inputs)
    before, at = boundkit.rate(**inputs, T=[solved.value - 1, solved.value])
    assert at.best.excess_risk <= 1.5 * best.excess_risk < before.bounds[best.name].excess_risk
