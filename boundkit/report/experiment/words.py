"""An experiment's numbers in words."""

from collections.abc import Sequence

from boundkit.experiments.results import Estimate, ExperimentResults, RemarkRatio
from boundkit.experiments.study import ExperimentStudy
from boundkit.report.text import number
from boundkit.report.words import all_of

VACUOUS = "A bound is vacuous if it is not below the excess risk with no training."


def interval(record: Estimate | RemarkRatio, form: str = "") -> str:
    mean, low, high = (
        format(x, form) if form and x is not None else number(x)
        for x in (record.mean, record.low, record.high)
    )
    return mean if record.mean is None else f"{mean} [{low}, {high}]"


def span(values: Sequence[float]) -> str:
    ends = dict.fromkeys(number(x) for x in (min(values), max(values)))
    return " to ".join(ends)


def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{number(100 * fraction)}%"


def where(chosen: Sequence[str], names: Sequence[str]) -> str:
    """Data sets by name, or by count if there are several cases of each."""
    if len(set(names)) < len(names):
        return (
            "in every case"
            if len(chosen) == len(names)
            else f"in {len(chosen)} of {len(names)} cases"
        )
    return "on every data set" if len(chosen) == len(names) > 1 else f"on {all_of(chosen)}"


def compared(found: Sequence[tuple[str, Estimate]], level: float, above: str, below: str) -> str:
    """To follow "is": where the intervals lie above the level, and where below it."""
    names = [name for name, _ in found]
    higher = [name for name, x in found if x.low is not None and x.low > level]
    lower = [name for name, x in found if x.high is not None and x.high < level]
    parts = [f"{word} {where(x, names)}" for word, x in ((above, higher), (below, lower)) if x]
    if not parts:
        return "not measurably different"
    return " and ".join(parts) + ", and otherwise not measurably different" * (
        len(higher) + len(lower) < len(names)
    )


def no_training(results: ExperimentResults, data: str, ridge: float) -> float:
    """The excess risk of w = 0, with the rows as the population."""
    case = next(x.inputs for x in results.population if (x.data, x.inputs.sigma) == (data, ridge))
    return case.risk_start - case.risk_best


def ridge_case(ridge: float) -> str:
    return f"ridge {ridge:g}" if ridge else "no ridge"


def confidence(study: ExperimentStudy) -> str:
    return f"{100 * (1 - study.error_rate):g}% intervals over {study.extra_repeats} repeats"
