"""SGD's bounds as numbers: against their recurrences, typed out here, and as n grows."""

import re
from math import sqrt

import numpy as np
import pytest

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import sides

each_kind = pytest.mark.parametrize(("prefix", "points"), [("sgd", 2), ("sgd.pointwise", 1)])


def right(name, **values):
    measured = {"stability": 0, "excess_risk": 0}
    return float(sides(BUILT_IN.statements[name], measured | values)[1])


def distances(p, pushes, removed=0):
    """The squared distances to the coupled run, if every inequality of an update is tight."""
    path = [0.0]
    for push in pushes:
        path.append((1 - removed) * path[-1] + p * (2 * push * sqrt(path[-1]) + push**2))
    return path


def sharp(n, **inputs):
    return boundkit.rate(n=n, algorithm="sgd", **inputs).bounds["sharp"]


@each_kind
@pytest.mark.parametrize("n", [2, 3, 30, 1000])
@pytest.mark.parametrize("T", [1, 2, 300])
def test_the_stability_lies_between_its_recurrence_and_the_plain_bound(prefix, points, n, T):
    p, (steps, risks) = points / n, np.random.default_rng(T).uniform(0.3, 0.6, (2, T))
    values = {"n": n, "T": T, "L": 3, "steps": steps, "risks": risks}
    last, averaged = (right(f"{prefix}.{x}", **values) for x in ("last.stability", "stability"))
    path = distances(p, steps * np.sqrt(6 * risks))
    plain = 12 * (steps**2 @ risks) * (p * sqrt(T) + sqrt(p * (1 - p))) ** 2
    assert 2 * path[-1] <= last * (1 + 1e-12) and last <= 4 * path[-1]
    assert 2 * np.mean(path[:-1]) <= averaged <= last <= plain * (1 + 1e-12)


@each_kind
@pytest.mark.parametrize("eta", [0.01, 0.5])
def test_the_strongly_convex_stability_is_the_limit_of_its_recurrence(prefix, points, eta):
    p, T = points / 7, 5000
    path = distances(p, [eta * sqrt(6 * 0.4)] * T, (1 - p) * eta * 0.8 * (2 - 3 * eta))
    found = right(f"{prefix}.stability.strong", n=7, T=T, L=3, sigma=0.8, eta=eta, risk_sum=0.4 * T)
    assert found == pytest.approx(2 * path[-1])


@each_kind
@pytest.mark.parametrize(("n", "T", "eta"), [(1000, 10**8, 1e-4), (10**5, 10**4, 0.01)])
def test_the_strongly_convex_bound_is_near_that_of_the_best_gamma(prefix, points, n, T, eta):
    L, sigma, best, R, p = 2, 0.1, 0.3, 1.5, points / n
    opt = (R**2 / (2 * eta * T) + eta * L * best) / (1 - eta * L)
    theta = (1 - p) * eta * sigma * (2 - eta * L)
    v = 4 * L * eta**2 * (best + opt) * ((p + sqrt(p**2 + p * theta)) / theta) ** 2
    gamma = np.geomspace(1e-4, 1e4, 10_000)
    noise = (1 + gamma) ** 2 / (1 + 2 * gamma) * p * L * best / sigma
    least = np.min((1 + gamma) * opt + noise + (1 + 1 / (2 * gamma)) * (L - sigma) * v)
    values = {"n": n, "T": T, "eta": eta, "L": L, "sigma": sigma, "risk_best": best, "radius": R}
    assert (1 - 1e-6) * least <= right(f"{prefix}.excess_risk.strong", **values) <= 1.02 * least


@pytest.mark.parametrize(("sigma", "exponent"), [(0, -0.5), (0.1, -1)])
def test_the_exponent_in_n(sigma, exponent):
    small, large = (sharp(n, sigma=sigma).excess_risk for n in (10**4, 10**7))
    assert np.log10(large / small) / 3 == pytest.approx(exponent, abs=0.02)


@pytest.mark.parametrize("sigma", [0.01, 0.1, 1])
def test_the_strongly_convex_bound_tends_to_its_noise_term(sigma):
    found = sharp(round(10**5 / sigma), sigma=sigma, risk_best=0.5)
    assert 1 <= found.excess_risk * 10**5 <= 1.02


@pytest.mark.parametrize("inputs", [{"n": 2}, {"n": 100, "radius": 0}, {"n": 100, "sigma": 1e-9}])
def test_the_convex_bound_serves_where_the_other_does_not(inputs):
    assert sharp(**{"sigma": 0.1} | inputs).statement == "sgd.excess_risk"


def test_the_papers_order_of_t_is_given_only_where_it_is_for_a_constant_step():
    convex, strong = (str(boundkit.rate(n=1000, algorithm="sgd", sigma=x)) for x in (0, 0.1))
    assert re.search("order of T +1000", convex) and not re.search(r"order of T +\d", strong)
