"""A verdict on each thing that the paper says of its figures.

A remark is a set of comparisons "this mean Delta is larger than that one". It holds if every
ratio's interval lies above 1, and is refuted if one lies below. The error rate is shared evenly
among all comparisons of all remarks (Bonferroni).
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boundkit.algorithms import RCD, SGD
from boundkit.checks.intervals import ratio_interval
from boundkit.checks.results import Finding
from boundkit.experiments.protocol import Arm
from boundkit.experiments.results import RemarkRatio
from boundkit.terms import Floats, Verdict

REMARKS = {
    "experiment.time": "Δ grows with the number of updates",
    "experiment.step": "Δ grows with the step η",
    "experiment.sgd": "RCD is more stable than SGD, at equal steps",
    "experiment.loss": "The logistic loss is more stable than the hinge",
}
_STRETCHES = 6


class _Comparison(NamedTuple):
    remark: str
    group: str
    case: str
    larger: Floats
    smaller: Floats


def judge(
    deltas: Mapping[str, Mapping[Arm, Floats]], error_rate: float
) -> tuple[list[Finding], list[RemarkRatio]]:
    """From each data set's distances: a finding for each remark, and every comparison."""
    found = [(name, c) for name, arms in deltas.items() for c in _comparisons(arms)]
    rows = []
    for name, (remark, group, case, larger, smaller) in found:
        ratio = ratio_interval(larger, smaller, error_rate / len(found))
        verdict = Verdict.HOLDS if ratio["low"] > 1 else Verdict.INCONCLUSIVE
        verdict = Verdict.REFUTED if ratio["high"] < 1 else verdict
        rows.append(
            RemarkRatio(remark=remark, data=name, group=group, case=case, verdict=verdict, **ratio)
        )
    return [
        _finding(remark, [r.verdict for r in rows if r.remark == remark]) for remark in REMARKS
    ], rows


def _comparisons(arms: Mapping[Arm, Floats]) -> Iterator[_Comparison]:
    for (loss, algorithm, eta), delta in arms.items():
        if algorithm == RCD():
            count = delta.shape[1]
            stops = np.unique(
                np.ceil(np.arange(1, _STRETCHES + 1) * count / _STRETCHES).astype(int)
            )
            for early, late in pairwise(stops):
                case = f"η = {eta:g}, t/T = {late / count:.2g} over {early / count:.2g}"
                yield _Comparison("experiment.time", loss, case, *delta.T[[late - 1, early - 1]])
            for _, _, lower in [a for a in arms if a[:2] == (loss, algorithm) and a[2] < eta][-1:]:
                case, other = f"η = {eta:g} over {lower:g}", arms[Arm(loss, algorithm, lower)]
                yield _Comparison("experiment.step", loss, case, delta[:, -1], other[:, -1])
        if algorithm == SGD():
            case, other = f"SGD over RCD, η = {eta:g}", arms[Arm(loss, RCD(), eta)]
            yield _Comparison("experiment.sgd", loss, case, delta[:, -1], other[:, -1])
        if loss == "hinge" and ("logistic", algorithm, eta) in arms:
            case, other = f"hinge over logistic, η = {eta:g}", arms[Arm("logistic", algorithm, eta)]
            yield _Comparison(
                "experiment.loss", algorithm.name.upper(), case, delta[:, -1], other[:, -1]
            )


def _finding(remark: str, verdicts: list[Verdict]) -> Finding:
    held, against = verdicts.count(Verdict.HOLDS), verdicts.count(Verdict.REFUTED)
    total = len(verdicts)
    if not verdicts:
        verdict, finding = Verdict.NOT_APPLICABLE, "these settings make no such comparison"
    elif against:
        verdict = Verdict.REFUTED
        finding = f"the opposite was found in {against} of {total} comparisons"
    elif held == total:
        verdict, finding = Verdict.HOLDS, f"confirmed in {held} of {total} comparisons"
    else:
        verdict = Verdict.INCONCLUSIVE
        finding = f"confirmed in {held} of {total} comparisons, with the others undecided"
    summary = f"{REMARKS[remark]}: {finding}."
    return Finding(statement=remark, method="experiment", verdict=verdict, summary=summary)
