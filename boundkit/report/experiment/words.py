"""An experiment's numbers in words."""

from collections.abc import Sequence

from boundkit.experiments.results import Estimate, ExperimentResults, RemarkRatio
from boundkit.experiments.study import ExperimentStudy
from boundkit.report.text import number


def interval(record: Estimate | RemarkRatio, form: str = "") -> str:
    mean, low, high = (
        format(x, form) if form and x is not None else number(x)
        for x in (record.mean, record.low, record.high)
    )
    return mean if record.mean is None else f"{mean} [{low}, {high}]"


def span(values: Sequence[float], unit: str = "") -> str:
    ends = dict.fromkeys(number(x) + unit for x in (min(values), max(values)))
    return " to ".join(ends)


def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{number(100 * fraction)}%"


def signs(intervals: Sequence[Estimate], level: float, above: str, below: str) -> str:
    """How many intervals lie above the level, below it, and across it."""
    higher = sum(r.low is not None and r.low > level for r in intervals)
    lower = sum(r.high is not None and r.high < level for r in intervals)
    counts = {above: higher, below: lower, "undecided": len(intervals) - higher - lower}
    return ", ".join(
        f"{word} in {count} of {len(intervals)}" for word, count in counts.items() if count
    )


def ridge_case(ridge: float) -> str:
    return f"ridge {ridge:g}" if ridge else "no ridge"


def confidence(study: ExperimentStudy) -> str:
    return f"{100 * (1 - study.error_rate):g}% intervals over {study.extra_repeats} repeats"


def columns(results: ExperimentResults) -> int:
    return 3 if len(results.data) == 3 else 2
