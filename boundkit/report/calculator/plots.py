"""The plots of `rate`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from boundkit.calculator.bounds import Bound, Inapplicable, applicable, curves
from boundkit.calculator.recurrence import LONGEST
from boundkit.report.calculator.rate import Comparison
from boundkit.report.calculator.sweep import all_conditions, titles, varying
from boundkit.report.document import Figure, Mark, Panel, Series
from boundkit.report.text import number
from boundkit.terms import Floats, InputError, geometric


def figure(answer: Comparison, reach: Callable[[int], float | None] | None = None) -> Figure:
    """Each bound against T: in a panel of its own with its terms, and all in the summary.

    `reach` gives the lower bound at any T, which goes under the best upper bound.
    """
    if answer.setting.steps is not None:
        raise InputError("`plot` needs a named `schedule`, as a list of steps fixes T")
    shown = [
        (y, x.found)
        for x, y in zip(answer.columns, titles([answer]), strict=True)
        if x.found.applies
    ]
    if not shown:
        raise InputError("there is nothing to `plot`, as no bound applies")
    counts = geometric(min(100 * max(x.T for _, x in shown), LONGEST), 200).astype(float)
    least = min(answer.setting.to_beat, *(x.excess_risk for _, x in shown))
    band = _band(answer, reach, counts) if reach else None
    which = "given" if answer.setting.T else "optimal"

    def panel(title: str, series: list[Series], bounds: Sequence[Bound]) -> Panel:
        marks = [Mark(f"{which} T = {number(x.T)}", x.T, x.excess_risk) for x in bounds]
        if band and answer.best in bounds:
            series = [*series, band]
        marks.append(Mark(_level(answer), y=answer.setting.to_beat))
        top = 30 * max(answer.trivial, *(x.excess_risk for x in bounds))
        limits = (least / 30 if least > 0 else None, top)
        return Panel("updates T", "bound", series, title, marks, "log", "log", limits)

    together = panel(
        "", [_series(title, x, counts)[0] for title, x in shown], [x for _, x in shown]
    )
    panels = [panel(title, _series("excess risk", x, counts), [x]) for title, x in shown]
    columns = len(panels) if len(panels) <= 3 else 2
    return Figure("rate", panels, " ".join(answer.context.cautions()), columns, together)


def _level(answer: Comparison) -> str:
    return "trivial" if answer.setting.untrained is None else "no training (measured)"


def _band(
    answer: Comparison, reach: Callable[[int], float | None], counts: Floats
) -> Series | None:
    """Each T takes a search, so the lower bound is found at a few, and drawn straight between."""
    best, lower = answer.best, answer.lower
    if not (best and lower and lower.excess_risk):
        return None
    near = (round(best.T * factor) for factor in (0.3, 0.5, 0.7, 1.5, 2.5))
    found = {x: reach(x) for x in {*geometric(int(counts[-1]), 12).tolist(), *near} if x}
    found[best.T] = lower.excess_risk
    places, heights = np.log(sorted((float(x), y) for x, y in found.items() if y and y > 0)).T
    low = np.exp(np.interp(np.log(counts), places, heights, np.nan, np.nan)).tolist()
    upper = _series("", best, counts)[0].y
    return Series("a real problem reaches", counts.tolist(), low, low, upper, colour=3)


def _series(label: str, found: Bound, counts: Floats) -> list[Series]:
    open_ = replace(found.setting, T=None)
    forms, x = applicable(found.source, open_), counts.tolist()
    forms = [found.form] if isinstance(forms, Inapplicable) else forms
    total, own = curves(forms, open_, counts)[0], curves([found.form], open_, counts)
    # Each statement splits the bound in its own way, so draw the terms where this one is least.
    _, optimization, estimation = np.where(own[0] <= total, own, np.nan).tolist()
    series = [Series(label, x, total.tolist())]
    if found.form.terms:
        series.append(Series("optimization", x, optimization, style="dashed"))
        series.append(Series("estimation", x, estimation, style="dotted"))
    return series


def sweep_figure(rates: Sequence[Comparison], swept: Sequence[str]) -> Figure:
    if len(swept) > 1:
        raise InputError(f"`plot` draws a sweep of one input, got {', '.join(swept)}")
    rates = sorted(rates, key=lambda answer: answer.context.value(swept[0]))
    contexts = [answer.context for answer in rates]
    x = [context.value(swept[0]) for context in contexts]

    def series(key: str) -> list[Series]:
        return [
            Series(
                title,
                x,
                [getattr(a.columns[i].found, key, None) for a in rates],
                style="line-points",
            )
            for i, title in enumerate(titles(rates))
        ]

    trivial = Series(_level(rates[0]), x, [a.setting.to_beat for a in rates], style="dashed")
    curves = [*series("excess_risk"), trivial]
    if rates[0].lower:
        low = [a.lower.excess_risk if a.lower else None for a in rates]
        high = [a.best.excess_risk if a.best else None for a in rates]
        curves.append(Series("a real problem reaches", x, low, low, high, "line-points"))
    panels = [
        Panel(swept[0], "bound on the excess risk", curves),
        Panel(swept[0], "updates T", series("T")),
    ]
    return Figure(
        "sweep",
        panels,
        " ".join(all_conditions(contexts, varying(contexts, swept))),
    )
