"""How stability and excess risk really fall with n, and which T is really best."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.calculator.bounds import Bound, bound
from boundkit.calculator.setting import INPUTS, Setting, make_setting
from boundkit.checks.verify.sampled import SEARCH_RADIUS, constants
from boundkit.engine.measure import Measurement, measure
from boundkit.engine.population import Population, family
from boundkit.terms import Quantity, geometric
from boundkit.theory import rates

# Each family, and the row of Table 1 that is about it.
REGIMES = {
    "convex": rates.convex,
    "low-noise": rates.low_noise,
    "strongly-convex": rates.strongly_convex,
}
_QUANTITIES = (Quantity.STABILITY, Quantity.EXCESS_RISK)
_FEATURES, _STEP = 3, 0.5


def _population(name: str, n: int, seed: int) -> tuple[Population, Setting]:
    """Low noise means F(w*) of order 1/n, so its labels slip with chance 1/n."""
    noise = 1 / n if name == "low-noise" else None
    population = family(name, "auc", "squared_hinge", _FEATURES, seed, noise=noise)
    values = constants(population, n, _STEP)
    return population, make_setting(**{key: values[key] for key in INPUTS})


def _updates(name: str, setting: Setting) -> int:
    """The paper's order of T, with the factor 1/eta that it leaves out."""
    scaled = setting.inputs | {"L": 1.0, "sigma": setting.sigma / setting.L}
    return max(1, round(formula(REGIMES[name].printed_updates, FLOAT)(scaled) / _STEP))


def _measure(
    population: Population, setting: Setting, stops: Any, trials: int, seed: int, wanted: Any
) -> Measurement:
    return measure(
        population,
        "rcd",
        setting.n,
        int(stops[-1]),
        _STEP / setting.L,
        trials=trials,
        neighbours=8,
        checkpoints=stops,
        quantities=wanted,
        radius=None if setting.sigma else SEARCH_RADIUS,
        seed=seed,
    )


def at_size(name: str, n: int, trials: int, problem_seed: int, seed: int) -> dict[str, Any]:
    """Each quantity's mean and standard error, after the paper's number of updates."""
    population, setting = _population(name, n, problem_seed)
    # With few slipped labels, the rare trial in which a replaced label differs decides the mean.
    trials *= math.isqrt(n) // 2 if name == "low-noise" and n >= 16 else 1
    found = _measure(population, setting, [_updates(name, setting)], trials, seed, _QUANTITIES)
    return {q: [found.mean(q)[0], found.standard_error(q)[0]] for q in _QUANTITIES}


def exponents(
    name: str, sizes: Sequence[int], found: Sequence[dict[str, Any]], error_rate: float
) -> list[dict[str, Any]]:
    """Least-squares slopes in log-log scale; the interval covers the sampling error alone."""
    centred = np.log(sizes) - np.mean(np.log(sizes))
    weights, rows = centred / (centred @ centred), []
    for quantity, paper in zip(_QUANTITIES, _paper_exponents(name), strict=True):
        means, errors = np.array([x[quantity] for x in found]).T
        if np.all(means > 0):
            slope = weights @ np.log(means)
            reach = -ndtri(error_rate / 2) * np.linalg.norm(weights * errors / means)
            fit = {"measured": slope, "low": slope - reach, "high": slope + reach, "paper": paper}
            rows.append({"family": name, "quantity": quantity, **fit, "n": sizes, "mean": means})
    return rows


def _paper_exponents(name: str) -> list[float]:
    """The slopes of the paper's explicit bounds at its T, to the nearest half: logs drop out."""
    ends = []
    for n in 10**10, 10**14:
        sigma = 0.1 if name == "strongly-convex" else 0
        setting = make_setting(n, sigma=sigma, risk_best=1 / n if name == "low-noise" else 1)
        found = _bound(REGIMES[name].id.split(".")[0], replace(setting, T=_updates(name, setting)))
        ends.append(np.log10([getattr(found, quantity) for quantity in _QUANTITIES]))
    return [round(2 * slope) / 2 for slope in (ends[1] - ends[0]) / 4]


def stopping(name: str, n: int, trials: int, problem_seed: int, seed: int) -> dict[str, Any]:
    """The sharp bound's T, from the problem's own constants, against a far longer grid."""
    population, setting = _population(name, n, problem_seed)
    advice = _bound("sharp", setting)
    stops = np.union1d(geometric(max(30 * advice.T, 10_000), 60), advice.T)
    wanted = Quantity.EXCESS_RISK
    excess = _measure(population, setting, stops, trials, seed, [wanted]).mean(wanted)
    # The same rule as for the bound: the fewest updates within the tolerance of the least.
    best = np.argmax(excess <= excess.min() + setting.tolerance * abs(excess.min()))
    return {
        "problem": f"{name} AUC, squared hinge",
        "n": n,
        "recommended_T": advice.T,
        "best_T": stops[best],
        "longest_T": stops[-1],
        "excess_at_recommended": excess[np.searchsorted(stops, advice.T)],
        "excess_at_best": excess[best],
        "guarantee": advice.excess_risk,
    }


def _bound(name: str, setting: Setting) -> Bound:
    found = bound(rates.LIBRARY.bounds[name], setting)
    if not found.applies:
        raise ValueError(f"{name} {found.reason}")
    return found
