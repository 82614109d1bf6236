"""The data as the population, so that F and F(w*) are exact, and RCD beside its bounds."""

from dataclasses import replace
from typing import Any

import numpy as np

from boundkit.algorithms import RCD
from boundkit.calculator.bounds import TITLES, Bound, bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.experiment.study import Study, Subject
from boundkit.checks.intervals import mean_interval
from boundkit.engine.measure import measure
from boundkit.engine.population import Population
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem
from boundkit.terms import Floats, Quantity, Verdict, geometric

_CHECKPOINTS = 16
_NEIGHBOURS = 2
_MEASURED = (Quantity.STABILITY, Quantity.EXCESS_RISK)


def repeat(subject: Subject, study: Study, index: int) -> list[Floats]:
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


def exact(subject: Subject, study: Study) -> list[dict[str, Any]]:
    """Without and with the ridge: the population's constants, and the bounds that they give."""
    records = []
    for ridge in 0, study.ridge:
        population = _population(subject, study, ridge)
        best = population.best(None if ridge else study.radius)
        start, L = population.risk(np.zeros(subject.d)), subject.L + ridge
        # The bounds want ceilings. A computed minimum is one; its minimiser's norm gets a margin.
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
        stops, bounds = geometric(subject.steps, _CHECKPOINTS), {}
        for name in TITLES:
            along = [bound(name, replace(setting, T=int(T))) for T in stops]
            sound = [found for found in along if isinstance(found, Bound)]
            if len(sound) == len(stops):
                values = {q: [getattr(found, q) for found in sound] for q in _MEASURED}
                bounds[name] = {"title": TITLES[name], "statement": sound[0].statement} | values
        inputs = {"inputs": setting.inputs, "trivial": setting.trivial, "T": stops}
        records.append({"data": subject.name, "loss": study.smooth_loss, "bounds": bounds} | inputs)
    return records


def summarise(
    records: list[dict[str, Any]], study: Study, repeats: Floats, data_sets: int
) -> list[dict[str, Any]]:
    """The measurements join the `exact` records; all their intervals share the error rate."""
    error_rate = study.error_rate / (data_sets * repeats[0].size)
    return [
        record
        | {
            Quantity.STABILITY: mean_interval(repeats[:, case, 0], error_rate, least=0),
            Quantity.EXCESS_RISK: mean_interval(
                repeats[:, case, 1] - record["inputs"]["risk_best"], error_rate
            ),
        }
        for case, record in enumerate(records)
    ]


def checks(records: list[dict[str, Any]], study: Study) -> list[dict[str, Any]]:
    """A verdict on each bound, over every data set, checkpoint and both quantities."""
    found = []
    for name, title in TITLES.items():
        covered = [record for record in records if name in record["bounds"]]
        if not covered:
            continue
        mean, low, high = (
            [max(np.max(r[q][key] / r["bounds"][name][q]) for r in covered) for q in _MEASURED]
            for key in ("mean", "low", "high")
        )
        verdict = Verdict.HOLDS if max(high) <= 1 else Verdict.INCONCLUSIVE
        verdict = Verdict.REFUTED if max(low) > 1 else verdict
        summary = (
            f"{title if title.istitle() else f'The {title} bound'}: the measured "
            f"stability reaches {mean[0]:.2g} of its ceiling, and the excess risk {mean[1]:.2g}."
        )
        statement = covered[0]["bounds"][name]["statement"]
        found.append(_check(statement, verdict, summary) | {"share": max(mean)})
    return found + [
        _check(
            f"experiment.bounds.{loss}",
            Verdict.NOT_APPLICABLE,
            f"The {loss} loss is not smooth, so no bound covers it.",
        )
        for loss in study.losses
        if LOSSES[loss].smoothness is None
    ]


def _check(statement: str, verdict: Verdict, summary: str) -> dict[str, Any]:
    return {"statement": statement, "method": "experiment", "verdict": verdict, "summary": summary}


def _population(subject: Subject, study: Study, ridge: float) -> Population:
    return Population(Problem("auc", study.smooth_loss, ridge), subject.X, subject.y)
