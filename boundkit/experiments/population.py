"""The data as the population, so that F and F(w*) are exact, and RCD beside its bounds."""

from dataclasses import replace

import numpy as np

from boundkit.algorithms import RCD
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import Setting, make_setting
from boundkit.checks.intervals import mean_interval
from boundkit.checks.results import Finding
from boundkit.engine.measure import measure
from boundkit.engine.population import Population
from boundkit.experiments.results import (
    BoundCurve,
    Estimates,
    PopulationBounds,
    PopulationCase,
    PopulationInputs,
)
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem
from boundkit.terms import Floats, Quantity, Verdict, geometric
from boundkit.theory.library import Library
from boundkit.theory.paper import RiskBound

_CHECKPOINTS = 16
_NEIGHBOURS = 2


def repeat(subject: Subject, study: ExperimentStudy, index: int) -> list[Floats]:
    """Without and with the ridge: the stability, and F, at the checkpoints of one trial."""
    found = []
    for ridge in 0, study.ridge:
        measured = measure(
            _population(subject, study, ridge),
            RCD(),
            subject.n,
            subject.steps,
            study.step / (subject.L + ridge),
            trials=1,
            neighbours=_NEIGHBOURS,
            checkpoints=geometric(subject.steps, _CHECKPOINTS),
            quantities=(Quantity.STABILITY, Quantity.RISK, Quantity.GAP),
            seed=int(study.rng("population", index).integers(2**53)),
        )
        risk = measured.mean(Quantity.RISK) + measured.mean(Quantity.GAP)
        found.append(np.array([measured.mean(Quantity.STABILITY), risk]))
    return found


def exact(subject: Subject, study: ExperimentStudy, library: Library) -> list[PopulationBounds]:
    """Without and with the ridge: the population's constants, and the bounds that they give."""
    records = []
    for ridge in 0, study.ridge:
        population = _population(subject, study, ridge)
        best = population.best(None if ridge else study.radius)
        start, L = population.risk(np.zeros(subject.d)), subject.L + ridge
        # Inputs are upper bounds. A computed minimum is one; its minimiser's norm gets a margin.
        radius = 1.001 * float(np.linalg.norm(best.w)) + 1e-12 if ridge else study.radius
        setting = make_setting(
            subject.n,
            d=subject.d,
            L=L,
            sigma=ridge,
            eta=study.step / L,
            risk_start=start,
            risk_best=min(best.risk, start),
            radius=radius,
        )
        stops = geometric(subject.steps, _CHECKPOINTS).tolist()
        curves = {name: _curve(source, setting, stops) for name, source in library.bounds.items()}
        records.append(
            PopulationBounds(
                data=subject.name,
                loss=study.smooth_loss,
                bounds={name: curve for name, curve in curves.items() if curve},
                inputs=PopulationInputs(**setting.inputs),
                trivial=setting.trivial,
                T=stops,
            )
        )
    return records


def _curve(source: RiskBound, setting: Setting, stops: list[int]) -> BoundCurve | None:
    """None unless it bounds both the stability and the excess risk at every stop."""
    along = [found for T in stops if (found := bound(source, replace(setting, T=T))).applies]
    stability = [found.stability for found in along if found.stability is not None]
    if len(stability) < len(stops):
        return None
    risk = [found.excess_risk for found in along]
    return BoundCurve(
        title=source.title, statement=along[0].statement, stability=stability, excess_risk=risk
    )


def summarise(
    records: list[PopulationBounds], study: ExperimentStudy, repeats: Floats, data_sets: int
) -> list[PopulationCase]:
    """The measurements join the `exact` records; all their intervals share the error rate."""
    error_rate = study.error_rate / (data_sets * repeats[0].size)
    return [
        PopulationCase(
            **dict(record),
            stability=Estimates(**mean_interval(stability, error_rate, least=0)),
            excess_risk=Estimates(**mean_interval(risk - record.inputs.risk_best, error_rate)),
        )
        for record, (stability, risk) in zip(records, np.moveaxis(repeats, 0, 2), strict=True)
    ]


def findings(
    cases: list[PopulationCase], study: ExperimentStudy, library: Library
) -> list[Finding]:
    """A verdict on each bound that applies, and a word on each loss that none covers."""
    covered = {
        x: [case for case in cases if x.name in case.bounds] for x in library.bounds.values()
    }
    return [_judge(source, own) for source, own in covered.items() if own] + [
        Finding(
            statement=f"experiment.bounds.{loss}",
            method="experiment",
            verdict=Verdict.NOT_APPLICABLE,
            summary=f"The {loss} loss is not smooth, so no bound covers it.",
        )
        for loss in study.losses
        if LOSSES[loss].smoothness is None
    ]


def _judge(source: RiskBound, cases: list[PopulationCase]) -> Finding:
    """Over every data set, checkpoint and both quantities. A missing number never holds."""
    name, words = source.name, source.phrase
    stability = np.hstack([_ratios(c.stability, c.bounds[name].stability) for c in cases])
    risk = np.hstack([_ratios(c.excess_risk, c.bounds[name].excess_risk) for c in cases])
    mean, low, high = np.hstack([stability, risk])
    verdict = Verdict.HOLDS if np.all(high <= 1) else Verdict.INCONCLUSIVE
    return Finding(
        statement=cases[0].bounds[name].statement,
        method="experiment",
        verdict=Verdict.REFUTED if np.any(low > 1) else verdict,
        summary=f"{words[:1].upper()}{words[1:]}: the measured stability reaches "
        f"{stability[0].max():.2g} of its upper bound, and the excess risk {risk[0].max():.2g}.",
        share=mean.max(),
    )


def _ratios(measured: Estimates, upper: list[float]) -> Floats:
    return np.asarray(np.array([measured.mean, measured.low, measured.high], np.float64) / upper)


def _population(subject: Subject, study: ExperimentStudy, ridge: float) -> Population:
    return Population(Problem("auc", study.smooth_loss, ridge), subject.X, subject.y)
