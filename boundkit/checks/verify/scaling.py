"""How stability and excess risk really fall with n, and which T is really best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtri

from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import INPUTS, Setting, make_setting
from boundkit.checks.jobs import Job, seed_for
from boundkit.checks.verify.evidence import Contribution, Evidence, Value
from boundkit.checks.verify.results import Exponent, StoppingRow
from boundkit.checks.verify.sampled import SEARCH_RADIUS, constants
from boundkit.checks.verify.scope import MOST_WORK, Scope, support
from boundkit.engine.measure import Measurement, measure
from boundkit.engine.population import Population, family
from boundkit.problems.families import FamilyName
from boundkit.terms import Assumption, Floats, InputError, Quantity, geometric
from boundkit.theory.orders import Order
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Statement

_QUANTITIES = (Quantity.STABILITY, Quantity.EXCESS_RISK)
_FEATURES, _STEP, _NEIGHBOURS = 3, 0.5, 8
_Means = dict[Quantity, tuple[float, float]]  # each with its standard error


@dataclass(frozen=True)
class Regime:
    """A rate, and the problems on which it is measured: AUC with the squared hinge."""

    name: str
    rate: Order
    statement: Statement
    trials: int
    seed: int

    @property
    def strong(self) -> bool:
        return Assumption.STRONGLY_CONVEX in self.statement.assumptions

    def problem(self, n: int) -> tuple[Population, Setting]:
        """Low noise means F(w*) of order 1/n, so its labels slip with chance 1/n."""
        noise = 1 / n if self.rate.low_noise else None
        convex = FamilyName.LOW_NOISE if noise else FamilyName.CONVEX
        kind = FamilyName.STRONGLY_CONVEX if self.strong else convex
        population = family(kind, "auc", "squared_hinge", _FEATURES, self.seed, noise=noise)
        values: dict[str, Any] = constants(population, n, _STEP)
        inputs = {key: values[key] for key in INPUTS}
        return population, make_setting(**inputs, algorithm=self.statement.algorithms[0])

    def updates(self, setting: Setting) -> int:
        """The printed order of T, with the factor 1/eta that it leaves out."""
        scaled = setting.inputs | {"L": 1.0, "sigma": setting.sigma / setting.L}
        return max(1, round(formula(self.rate.printed_updates, FLOAT)(scaled) / _STEP))

    def trials_at(self, n: int) -> int:
        """With few slipped labels, the rare trial that replaces one of them decides the mean."""
        return self.trials * (math.isqrt(n) // 2 if self.rate.low_noise and n >= 16 else 1)

    def work(self, n: int) -> int:
        """Visits to a row in measuring the exponents, as `MOST_WORK` counts them."""
        steps = self.updates(make_setting(n, d=_FEATURES, sigma=0.1))
        return self.trials_at(n) * (1 + _NEIGHBOURS) * (steps * support(_FEATURES) + n)


class _ScalingEvidence(Evidence[Value]):
    name = "scaling"

    @cached_property
    def regimes(self) -> list[Regime]:
        listed = (x for paper in self.library.papers for x in paper.regimes.items())
        named = {name: rate for name, rate in listed if rate in self.scope.rates}
        trials, seed = self.study.scaling.trials, self.study.seed
        return [
            Regime(name, rate, rate.statement, trials, seed_for(seed, name))
            for name, rate in named.items()
            if rate.statement
        ]

    @property
    def sizes(self) -> list[int]:
        return list(dict.fromkeys(self.study.scaling.n))


class ExponentEvidence(_ScalingEvidence[_Means]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        if self.wanted and any(x.work(max(self.sizes)) > MOST_WORK for x in self.regimes):
            raise InputError("scaling asks for hours on one problem: lower its n or trials")

    def jobs(self) -> Iterator[Job[_Means]]:
        for regime, n in product(self.regimes, self.sizes):
            cost = regime.work(n) / 4e8
            yield self.seeded(f"size/{regime.name}/{n}", _at_size, cost, regime=regime, n=n)

    def conclude(self, values: list[_Means]) -> Contribution:
        rows: list[Exponent] = []
        means, rate = iter(values), self.study.error_rate
        for regime in self.regimes:
            rows += _exponents(regime, self.sizes, [next(means) for _ in self.sizes], rate)
        return Contribution(tables={"exponents": rows})


class StoppingEvidence(_ScalingEvidence[StoppingRow | None]):
    def jobs(self) -> Iterator[Job[StoppingRow | None]]:
        bounds = [x for paper in self.library.built_in for x in paper.risk_bounds]
        for regime, n in product(self.regimes, (min(self.sizes), max(self.sizes))):
            name, cost = f"stop/{regime.name}/{n}", regime.trials / 1000
            yield self.seeded(name, _stopping, cost, regime=regime, n=n, bounds=bounds)

    def conclude(self, values: list[StoppingRow | None]) -> Contribution:
        return Contribution(tables={"stopping": [row for row in values if row]})


def _measure(
    population: Population, setting: Setting, stops: Any, trials: int, seed: int, wanted: Any
) -> Measurement:
    return measure(
        population,
        setting.algorithm,
        setting.n,
        int(stops[-1]),
        _STEP / setting.L,
        trials=trials,
        neighbours=_NEIGHBOURS,
        checkpoints=stops,
        quantities=wanted,
        radius=None if setting.sigma else SEARCH_RADIUS,
        seed=seed,
    )


def _at_size(regime: Regime, n: int, seed: int) -> _Means:
    population, setting = regime.problem(n)
    stops, trials = [regime.updates(setting)], regime.trials_at(n)
    found = _measure(population, setting, stops, trials, seed, _QUANTITIES)
    return {q: (found.mean(q)[0], found.standard_error(q)[0]) for q in _QUANTITIES}


def _exponents(
    regime: Regime, sizes: list[int], found: Sequence[_Means], error_rate: float
) -> Iterator[Exponent]:
    """Least-squares slopes in log-log scale; the interval covers the sampling error alone."""
    centred = np.log(sizes) - np.mean(np.log(sizes))
    weights = centred / (centred @ centred)
    for quantity, paper in zip(_QUANTITIES, _paper_exponents(regime), strict=True):
        means, errors = np.array([x[quantity] for x in found]).T
        if np.all(means > 0):
            slope = weights @ np.log(means)
            reach = -ndtri(error_rate / 2) * np.linalg.norm(weights * errors / means)
            yield Exponent(
                family=regime.name,
                quantity=quantity.value,
                measured=slope,
                low=slope - reach,
                high=slope + reach,
                paper=paper,
                n=sizes,
                mean=means.tolist(),
            )


def _paper_exponents(regime: Regime) -> Floats:
    """The slopes of the explicit bounds at the printed T, to the nearest half: logs drop out."""
    ends = []
    for n in 10**10, 10**14:
        setting = make_setting(
            n,
            sigma=0.1 * regime.strong,
            risk_best=1 / n if regime.rate.low_noise else 1,
            algorithm=regime.statement.algorithms[0],
        )
        x = bound(RiskBound.of(regime.statement), replace(setting, T=regime.updates(setting)))
        ends.append([x.stability or np.nan, x.excess_risk] if x.applies else [np.nan] * 2)
    return np.asarray(np.round(np.diff(np.log10(ends), axis=0)[0] / 2) / 2)


def _stopping(regime: Regime, n: int, bounds: list[RiskBound], seed: int) -> StoppingRow | None:
    """The T of the least guarantee, from the problem's own constants, against a far longer grid."""
    population, setting = regime.problem(n)
    guarantees = [x for source in bounds if (x := bound(source, setting)).applies]
    if not guarantees:
        return None
    advice = min(guarantees, key=lambda x: x.excess_risk)
    stops = np.union1d(geometric(max(30 * advice.T, 10_000), 60), advice.T)
    wanted = Quantity.EXCESS_RISK
    excess = _measure(population, setting, stops, regime.trials, seed, [wanted]).mean(wanted)
    # The same rule as for the bound: the fewest updates within the tolerance of the least.
    best = np.argmax(excess <= excess.min() + setting.tolerance * abs(excess.min()))
    return StoppingRow(
        problem=f"{regime.name} AUC, squared hinge",
        n=n,
        recommended_T=advice.T,
        best_T=int(stops[best]),
        longest_T=int(stops[-1]),
        excess_at_recommended=excess[np.searchsorted(stops, advice.T)],
        excess_at_best=excess[best],
        guarantee=advice.excess_risk,
    )
