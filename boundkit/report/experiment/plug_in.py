"""The plug-in bound beside the true excess risk."""

from boundkit.experiments.results import ExperimentResults
from boundkit.report.document import Block, Heading, Paragraph
from boundkit.report.experiment.words import confidence, interval, ridge_case, signs
from boundkit.report.table import Table
from boundkit.report.text import number


def findings(results: ExperimentResults) -> list[tuple[str, str]]:
    if not results.plug_in:
        return []
    ratios = ", ".join(f"{x.data} {number(x.ratio.mean)}" for x in results.plug_in)
    counts = signs([x.ratio for x in results.plug_in], 1, "above", "below")
    text = f"The mean of this estimate over the true excess risk: {ratios} ({counts})."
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
            *(interval(x.ratio), number(x.guarantee, up=True)),
        ]
        for x in results.plug_in
    ]
    caption = f"{confidence(results.study)}; the plug-in bound is a mean, with its range."
    return [
        Heading("The plug-in bound beside the truth"),
        Paragraph(method),
        Table(headers, rows, caption, "plug-in"),
    ]
