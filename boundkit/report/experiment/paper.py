"""The report's outline, the paper's figures and the verdicts on its remarks."""

import re
import textwrap
from dataclasses import replace
from string import ascii_lowercase

from boundkit.experiments.remarks import REMARKS
from boundkit.experiments.results import DistanceCurve, ExperimentResults, RemarkRatio
from boundkit.experiments.study import ExperimentStudy
from boundkit.report.document import (
    Block,
    Bullets,
    Details,
    Document,
    Figure,
    Heading,
    Note,
    Panel,
    Paragraph,
    Series,
    VerdictLine,
)
from boundkit.report.experiment import extras
from boundkit.report.experiment.words import interval, percent, span
from boundkit.report.table import Table
from boundkit.report.text import Badge, Text, number, printable
from boundkit.report.words import all_of
from boundkit.terms import Verdict

_PAPER_ROWS = {"a3a": 3185, "gisette": 6000, "madelon": 2000, "usps": 7291}  # its Table E.1
_PAPER_FIGURES = {"hinge": "E.1", "logistic": "E.2"}
_SIZES = {
    "experiment.time": "Each further stretch of a run multiplies Δ by {}.",
    "experiment.step": "Each larger step multiplies Δ by {}.",
    "experiment.sgd": "SGD's Δ is {} times RCD's.",
    "experiment.loss": "The hinge's Δ is {} times the logistic loss's.",
}


def compose(results: ExperimentResults) -> Document:
    blocks: list[Block] = [
        Paragraph(_introduction(results)),
        Heading("What the paper says of its figures"),
        *(VerdictLine(verdict, text, "measured") for verdict, text in _remarks(results)),
        *(Note(label, text) for label, text in _notes(results)),
        *extras.headlines(results),
        Heading("Data and protocol"),
        Bullets([entry.summary or entry.name for entry in results.data]),
        Paragraph(_protocol(results.study)),
        Heading("The paper's figures, redrawn"),
        *_figures(results),
        Heading("The remarks, one by one"),
        *_evidence(results),
        *extras.sections(results),
    ]
    return Document(blocks, title=results.title)


def overview(results: ExperimentResults) -> str:
    """The findings, for a terminal."""
    lines = [f"{verdict.upper()}. {text}" for verdict, text in _remarks(results)]
    lines += [f"{label}. {text}" for label, text in _notes(results) + extras.findings(results)]
    return "\n".join(textwrap.fill(printable(line), 100, subsequent_indent="  ") for line in lines)


def _remarks(results: ExperimentResults) -> list[tuple[Verdict, str]]:
    return [
        (check.verdict, check.summary + _size(check.statement, _compared(results, check.statement)))
        for check in results.checks
        if check.statement in REMARKS
    ]


def _compared(results: ExperimentResults, remark: str) -> list[RemarkRatio]:
    return [row for row in results.comparisons if row.remark == remark]


def _introduction(results: ExperimentResults) -> str:
    names = ", ".join(entry.name for entry in results.data)
    return (
        "Two coupled runs share their random draws, on training sets that differ in one example, "
        "and Δ is the distance between their iterates. This is Appendix E of Wu, Hu and Lei "
        f"(2025), repeated {results.study.repeats} times on {names}."
    )


def _size(remark: str, rows: list[RemarkRatio]) -> str:
    if not (means := [row.mean for row in rows if row.mean is not None]):
        return ""
    against = [row.data for row in rows if row.verdict is Verdict.REFUTED]
    return f" {_SIZES[remark].format(span(means))}" + (
        f" The remark fails on {all_of(against)}." if against else ""
    )


def _case(row: RemarkRatio) -> str:
    """In words. The results hold two times of a run as fractions of T."""
    case = re.sub(r"^η = (\S+) over (\S+)$", r"from η = \2 to \1", row.case)
    return re.sub(
        r"t/T = ([\d.]+) over ([\d.]+)",
        lambda found: f"from {float(found[2]):.0%} of the run to {float(found[1]):.0%}",
        case,
    )


def _weakest(rows: list[RemarkRatio]) -> RemarkRatio:
    """One that goes against the remark, if any does; else the one with the lowest interval."""
    against = [row for row in rows if row.verdict is Verdict.REFUTED]
    return min(against or rows, key=lambda row: row.low or 0)


def _notes(results: ExperimentResults) -> list[tuple[str, str]]:
    notes = []
    curves, eta = results.curves, results.study.sgd_eta
    falls = {(c.data, c.loss, c.algorithm): c.risk_fall or 0 for c in curves if c.eta == eta}
    pairs = [(x, falls.get((*key[:2], "rcd"), 0)) for key, x in falls.items() if key[2] == "sgd"]
    if times := [sgd / rcd for sgd, rcd in pairs if min(sgd, rcd) > 0]:
        text = (
            f"With the same steps, SGD lowers the training risk {span(times)} times as much as "
            "RCD does. Compare their Δ with that in mind."
        )
        notes.append(("Progress at equal steps", text))
    ratios = [row.mean for row in _compared(results, "experiment.loss")]
    if ratios and all(ratio and abs(ratio - 2) < 0.2 for ratio in ratios):
        text = (
            "The hinge's Δ is about twice the logistic loss's, as is its slope at 0. While a run "
            "stays near w = 0, that alone gives the difference, whatever the smoothness."
        )
        notes.append(("A factor of two", text))
    if diverged := [c for c in curves if c.diverged]:
        where = "; ".join(f"{c.data}, {c.loss}, {_arm(c)}" for c in diverged)
        notes.append(("Diverged", f"No mean is given where a run diverged: {where}."))
    absent = [
        name
        for name, rows in _PAPER_ROWS.items()
        if not any(name in e.name.lower() and e.rows == rows for e in results.data)
    ]
    if absent:
        text = f"No data set here has the name and size of the paper's {', '.join(absent)}."
        notes.append(("Not run", text))
    return notes


def _protocol(study: ExperimentStudy) -> str:
    return (
        f"Each repeat trains on a random {study.split:.0%} of the rows, from w = 0 with the "
        "step η/√T, and replaces one example by a held-out one. A split that leaves one class is "
        "drawn again. The paper leaves open the scaling, the number of passes and the classes of a "
        f"many-class data set. Here T is {study.passes:g} times the number of training rows, and "
        "any scaling and the classes are as listed above."
    )


def _arm(curve: DistanceCurve) -> str:
    return f"{curve.algorithm.upper()}, η = {curve.eta:g}"


def _figures(results: ExperimentResults) -> list[Block]:
    study, names = results.study, [entry.name for entry in results.data]
    colours = list(dict.fromkeys(map(_arm, results.curves)))

    def figure(
        title: str, text: str, parts: list[tuple[str, list[DistanceCurve]]], log: bool
    ) -> Figure:
        panels = [
            Panel(
                "passes (t/n)",
                "distance Δ",
                [_series(curve, colours.index(_arm(curve)), log) for curve in curves],
                f"({ascii_lowercase[index % 26]}) {heading}",
                y_scale="log" if log else "linear",
            )
            for index, (heading, curves) in enumerate(parts)
        ]
        caption = f"{title}. {text} Means of {study.repeats} repeats; a band is one standard "
        caption += "deviation." + " SGD's would cover the rest, and is in the next figures." * log
        return Figure(title, panels, caption)

    def runs(name: str, loss: str) -> list[DistanceCurve]:
        return [c for c in results.curves if (c.data, c.loss) == (name, loss)]

    every = [(f"{loss} for {name}", runs(name, loss)) for name in names for loss in study.losses]
    figures: list[Block] = [figure("Figure 1", "Every run, on a log scale.", every, log=True)]
    for loss in study.losses:
        parts = []
        for name in names:
            own = runs(name, loss)
            parts.append((f"RCD for {name}", [c for c in own if c.algorithm == "rcd"]))
            parts.append((f"Comparison on {name}", [c for c in own if c.eta == study.sgd_eta]))
        title = f"Figure {_PAPER_FIGURES.get(loss, f'for {loss}')}"
        figures.append(figure(title, f"The {loss} loss.", parts, log=False))
    return figures


def _series(curve: DistanceCurve, colour: int, log: bool) -> Series:
    start = [] if log else [0.0]  # coupled runs start together
    pairs = list(zip(curve.mean, curve.deviation, strict=True))
    mean, low, high = (
        [*start, *(None if m is None or s is None else max(m + side * s, 0) for m, s in pairs)]
        for side in (0, -1, 1)
    )
    series = Series(_arm(curve), start + curve.passes, mean, low, high, colour=colour)
    if curve.algorithm != "sgd":
        return series
    return replace(series, style="dashed", low=None if log else low, high=None if log else high)


def _evidence(results: ExperimentResults) -> list[Block]:
    comparisons, level = results.comparisons, 1 - results.study.error_rate
    method = (
        "Each comparison is a ratio of two means over the same splits and draws, which the remark "
        f"puts above 1. The {len(comparisons)} intervals hold together with confidence "
        f"{100 * level:g}% (Student, delta method, Bonferroni; rough when repeats are few). A "
        "remark holds if all its intervals lie above 1, and is refuted if one lies below."
    )
    blocks: list[Block] = [Paragraph(method)]
    headers = ["Data", "Runs", "Comparison", "Ratio [interval]", "Verdict"]
    for remark, words in REMARKS.items():
        if not (rows := _compared(results, remark)):
            continue
        groups = dict.fromkeys((row.data, row.group) for row in rows)
        weakest = [_weakest([r for r in rows if (r.data, r.group) == key]) for key in groups]
        tables: list[list[list[Text]]] = [
            [[r.data, r.group, _case(r), interval(r), Badge(r.verdict)] for r in chosen]
            for chosen in (weakest, rows)
        ]
        shown, every = tables
        caption = words + ("" if shown == every else ": the least favourable of each kind of run")
        blocks += [Heading(words, 3), Table(headers, shown, f"{caption}.", name=remark)]
        if shown != every:
            blocks.append(Details(f"All {len(rows)} comparisons", [Table(headers, every)]))
    ends = [
        [c.data, c.loss, _arm(c), *last, percent(c.risk_fall)]
        for c in results.curves
        for last in [(number(c.mean[-1]), number(c.deviation[-1]))]
    ]
    headers = ["Data", "Loss", "Run", "Mean Δ", "Deviation", "Training risk lowered by"]
    return [*blocks, Details("Where each run ends", [Table(headers, ends, name="distances")])]
