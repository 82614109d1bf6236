"""The part of an experiment's report that goes beyond the paper."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from boundkit.checks.results import Finding
from boundkit.experiments.remarks import REMARKS
from boundkit.experiments.results import (
    Estimate,
    Estimates,
    ExperimentResults,
    FairRun,
    PopulationCase,
)
from boundkit.report.document import (
    Block,
    Figure,
    Heading,
    Mark,
    Note,
    Panel,
    Paragraph,
    Series,
    VerdictLine,
)
from boundkit.report.experiment import plug_in, stopping
from boundkit.report.experiment.words import (
    VACUOUS,
    compared,
    confidence,
    interval,
    no_training,
    percent,
    ridge_case,
    span,
    where,
)
from boundkit.report.table import Table
from boundkit.report.text import number
from boundkit.report.words import all_of, upper_bound
from boundkit.terms import Verdict


def findings(results: ExperimentResults) -> list[tuple[str, str]]:
    """A label and a sentence or two for each comparison."""
    if not results.fair:
        return []
    at_risk = [(run, run.equal_risk.over_rcd) for run in results.fair]
    at_end = [(run, run.equal_compute.over_rcd) for run in results.fair]
    return [
        ("At equal training risk", _against_rcd(at_risk)),
        ("At equal compute", _against_rcd(at_end) + _progress(results.fair)),
        ("The bounds", _verdicts(results)),
        *plug_in.findings(results),
        *(
            (f"When to stop, with {ridge_case(ridge)}", stopping.advice(results, ridge))
            for ridge in (0, results.study.ridge)
        ),
    ]


def headlines(results: ExperimentResults) -> list[Block]:
    notes = [Note(label, text) for label, text in findings(results)]
    return [Heading("What the paper leaves out"), *notes] if notes else []


def sections(results: ExperimentResults) -> list[Block]:
    if not results.fair:
        return []
    return [
        *_fair(results),
        *_population(results),
        *plug_in.section(results),
        *stopping.section(results),
    ]


def _bounds(results: ExperimentResults) -> list[Finding]:
    return [check for check in results.checks if check.statement not in REMARKS]


def _verdicts(results: ExperimentResults) -> str:
    titles = {x.statement: x.title for case in results.population for x in case.bounds.values()}
    leads = {
        Verdict.REFUTED: "Refuted by a measurement",
        Verdict.INCONCLUSIVE: "Neither confirmed nor refuted",
        Verdict.HOLDS: "Every measurement lies within these bounds",
    }
    checks = _bounds(results)
    said = [
        f"{lead}: {all_of(names)}."
        for verdict, lead in leads.items()
        if (names := [titles.get(x.statement, x.statement) for x in checks if x.verdict is verdict])
    ]
    said += [x.summary for x in checks if x.verdict not in leads]
    plots = [_plots(results, case)[1] for case in results.population if case.bounds]
    names = [x.case.data for x in plots]
    vacuous = [x.case.data for x in plots if min(y[-1] for y in x.bounds.values()) >= (x.cost or 0)]
    if vacuous:
        said.append(f"At the end of the run, all are vacuous {where(vacuous, names)}.")
    return " ".join([*said, VACUOUS])


def _against_rcd(runs: Sequence[tuple[FairRun, Estimate]]) -> str:
    sentences = []
    for name in "sgd", "gd":
        ratios = [(x.data, y) for x, y in runs if x.algorithm == name and y.mean is not None]
        words = f"{name.upper()} could not be compared with RCD."
        if ratios:
            size = span([x.mean or 0 for _, x in ratios])
            sides = compared(ratios, 1, "larger", "smaller")
            words = f"{name.upper()}'s Δ is {size} times RCD's: {sides}."
        sentences.append(words)
    return " ".join(sentences)


def _progress(runs: Sequence[FairRun]) -> str:
    falls = {(x.data, x.loss, x.algorithm): x.equal_compute.risk_fall.mean or 0 for x in runs}
    cases = [(x.data, x.loss) for x in runs if x.algorithm == "sgd"]
    ahead = [x[0] for x in cases if falls[*x, "sgd"] > falls.get((*x, "rcd"), 0)]
    if not ahead:
        return " SGD nowhere lowers the training risk further than RCD."
    return f" SGD lowers the training risk further than RCD {where(ahead, [x for x, _ in cases])}."


def _fair(results: ExperimentResults) -> list[Block]:
    study, records = results.study, results.fair
    method = (
        "An update of RCD moves one coordinate of d, so equal step counts flatter its stability. "
        "Here the three algorithms read equally many feature entries: n in an update of RCD, nd in "
        f"one of GD and 2d in one of SGD. RCD and GD step by {study.step:g}/L, and SGD by that "
        "over √T, with L the smooth loss's constant on the data; SGD's distance depends on that "
        "choice. Equal risk is the lowest training risk that all three reach."
    )
    panels = [
        Panel(
            "training risk lowered by (%)",
            "mean distance Δ",
            [_drift(run) for run in records if (run.data, run.loss) == (entry.name, loss)],
            f"{loss} for {entry.name}",
            x_scale="log",
            y_scale="log",
        )
        for entry in results.data
        for loss in study.losses
    ]

    by_risk, by_compute = [], []
    for r in records:
        run, risk, compute = [r.data, r.loss, r.algorithm.upper()], r.equal_risk, r.equal_compute
        ratios = ["1" if r.algorithm == "rcd" else interval(at.over_rcd) for at in (risk, compute)]
        by_risk.append([*run, percent(risk.risk_fall), number(risk.delta), ratios[0]])
        fall = percent(compute.risk_fall.mean)
        by_compute.append([*run, number(r.T), fall, number(r.delta[-1]), ratios[1]])
    which, what = ["Data", "Loss", "Run"], ["Risk lowered by", "Mean Δ", "Over RCD's"]
    caption = "Drift against progress. Each curve ends at the same compute; lower is more stable."
    return [
        Heading("RCD, GD and SGD on equal terms"),
        Paragraph(method),
        Figure("equal terms", panels, caption),
        Table([*which, *what], by_risk, f"At equal risk; {confidence(study)}.", "equal risk"),
        Table([*which, "T", *what], by_compute, "At equal compute.", "equal compute"),
    ]


def _drift(run: FairRun) -> Series:
    """Without the first few updates, which would take up most of a log axis."""
    first = sum(300 * entries < run.entries[-1] for entries in run.entries)
    falls, deltas = _positive(run.risk_fall[first:], 100), run.delta[first:]
    name = run.algorithm.upper()
    return Series(name, falls, deltas, style="dashed" if name == "GD" else "line")


def _positive(values: Sequence[float | None], factor: float = 1) -> list[float | None]:
    return [factor * x if x is not None and x > 0 else None for x in values]


def _population(results: ExperimentResults) -> list[Block]:
    study, records = results.study, results.population
    method = (
        "Training sets are drawn with replacement from the rows, so the risk F, its minimum and L "
        f"are computed, not estimated. RCD minimises the {study.smooth_loss} loss with the step "
        f"{study.step:g}/L. With no ridge, w* is the best model of norm at most "
        f"{study.radius:g}; a run that leaves that ball can beat it, and its excess risk is "
        f"then negative and off the log scale. The {confidence(study)} hold together."
    )
    blocks: list[Block] = [Heading("The bounds beside the truth"), Paragraph(method)]
    blocks += [VerdictLine(x.verdict, x.summary, "measured") for x in _bounds(results)]
    # The ridge only adds bounds, so the case with the most has them all, in their order.
    fullest = sorted(records, key=lambda case: -len(case.bounds))
    titles = list(dict.fromkeys(b.title for case in fullest for b in case.bounds.values()))
    colours = ["measured", *dict.fromkeys(b.title for c in records for b in c.bounds.values())]
    rows = []
    for ridge in 0, study.ridge:
        plots = [_plots(results, case) for case in records if case.inputs.sigma == ridge]
        panels = [_panel(plot, colours) for plot in chain(*plots)]
        caption = f"Measurements and bounds with {ridge_case(ridge)}. "
        caption += f"The band gives the {confidence(study)}."
        name = "bounds with ridge" if ridge else "bounds without ridge"
        blocks.append(Figure(name, panels, caption))
        for case, quantity, measured, bounds, cost in chain(*plots):
            last = [bounds[title][-1] if title in bounds else None for title in titles]
            upper = [upper_bound(x, math.inf if cost is None else cost) for x in last]
            start = [case.data, f"{ridge:g}", quantity, interval(measured.last)]
            rows.append([*start, *upper, number(cost)])
    headers = ["Data", "Ridge", "Quantity", "Measured", *map(str.capitalize, titles), "No training"]
    return [*blocks, Table(headers, rows, f"At T = {study.passes:g} × n. {VACUOUS}", "bounds")]


class _QuantityPlot(NamedTuple):
    case: PopulationCase
    quantity: str
    measured: Estimates
    bounds: dict[str, list[float]]  # by title
    cost: float | None  # of no training


def _plots(results: ExperimentResults, case: PopulationCase) -> list[_QuantityPlot]:
    stability = {b.title: b.stability for b in case.bounds.values()}
    risk = {b.title: b.excess_risk for b in case.bounds.values()}
    return [
        _QuantityPlot(case, "stability ε²", case.stability, stability, None),
        _QuantityPlot(
            case,
            "excess risk",
            case.excess_risk,
            risk,
            no_training(results, case.data, case.inputs.sigma),
        ),
    ]


def _panel(plot: _QuantityPlot, colours: list[str]) -> Panel:
    T, measured = plot.case.T, plot.measured
    series = [Series("measured", T, _positive(measured.mean), measured.low, measured.high)]
    series += [
        Series(title, T, values, style="dashed", colour=colours.index(title))
        for title, values in plot.bounds.items()
    ]
    marks = [Mark("no training", y=plot.cost)] if plot.cost else []
    return Panel("updates T", plot.quantity, series, plot.case.data, marks, "log", "log")
