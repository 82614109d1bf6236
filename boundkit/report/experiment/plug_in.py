"""The plug-in bound beside the true excess risk."""

from boundkit.experiments.results import ExperimentResults
from boundkit.report.document import Block, Heading, Paragraph
from boundkit.report.experiment.words import (
    VACUOUS,
    compared,
    confidence,
    interval,
    ridge_case,
    span,
)
from boundkit.report.table import Table
from boundkit.report.text import number
from boundkit.report.words import upper_bound


def findings(results: ExperimentResults) -> list[tuple[str, str]]:
    if not results.plug_in:
        return []
    means = [x.ratio.mean for x in results.plug_in if x.ratio.mean is not None]
    sides = compared([(x.data, x.ratio) for x in results.plug_in], 1, "too high", "too low")
    text = "It could not be compared with the true excess risk."
    if means:
        text = f"This estimate averages {span(means)} times the true excess risk. It is {sides}."
    return [(f"The plug-in bound, with {ridge_case(results.study.ridge)}", text)]


def section(results: ExperimentResults) -> list[Block]:
    if not results.plug_in:
        return []
    method = (
        "The rows are again the population. On each training set the plug-in bound is computed as "
        f"rate computes it from a file, with {ridge_case(results.study.ridge)}, and RCD runs for "
        "the T that it is about (at most four horizons). The plug-in bound takes the "
        "gradient's noise from that one sample, so it is an estimate, and no guarantee. A control "
        "variate narrows the interval of the true excess risk."
    )
    headers = ["Data", "T", "No training", "True excess risk", "Plug-in", "Ratio", "Guarantee"]
    rows = [
        [
            *(x.data, number(x.T), number(x.no_training), interval(x.excess_risk)),
            f"{number(x.plug_in.mean)} ({number(x.least)} to {number(x.largest)})",
            *(interval(x.ratio), upper_bound(x.guarantee, x.no_training)),
        ]
        for x in results.plug_in
    ]
    caption = f"{confidence(results.study)}; the plug-in bound is a mean, with its range. "
    caption += VACUOUS
    return [
        Heading("The plug-in bound beside the truth"),
        Paragraph(method),
        Table(headers, rows, caption, "plug-in"),
    ]
