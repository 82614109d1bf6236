"""The plots beside the statements. A bound has one colour throughout a report."""

from dataclasses import dataclass
from itertools import count

from boundkit.checks.verify.results import Counterexample, MeasuredCurve
from boundkit.report.document import BLACK, Figure, Mark, Panel, Series, Values
from boundkit.report.text import number, plain
from boundkit.report.typography import prose
from boundkit.report.verify.index import Index
from boundkit.terms import Verdict

_WHOSE = {"own": "this project's", "restated": "restated"}
_MOST_BOUNDS = 3  # in a plot that several statements share
_FED = {
    True: " Each bound is given the measured values on its right side.",
    False: " Each bound is given only the problem's constants.",
}


@dataclass
class _Plot:
    """One measurement, the bounds that are drawn over it, and the statements that show it."""

    curve: MeasuredCurve
    bounds: dict[str, Values]
    statements: list[str]
    fed: bool | None  # None if it is not known that all its bounds are fed alike

    def takes(self, other: "_Plot") -> bool:
        ours, theirs = (
            (x.fed, x.curve.title, x.curve.y_label, x.curve.x, x.curve.mean) for x in (self, other)
        )
        few = len(self.bounds | other.bounds) <= _MOST_BOUNDS
        return self.fed is not None and ours == theirs and few


class Plots:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._plots: list[_Plot] = []
        for plot in map(self._plot, index.results.curves):
            if shared := next((x for x in self._plots if x.takes(plot)), None):
                shared.bounds |= plot.bounds
                shared.statements += plot.statements
            elif plot.statements:
                self._plots.append(plot)
        crossing = [list(x.bounds) for x in index.results.counterexamples]
        self._colours = _colours([*crossing, *(list(x.bounds) for x in self._plots)])

    def measured(self, id: str) -> list[Figure]:
        return [self._measured(plot) for plot in self._plots if id in plot.statements]

    def counterexample(self, found: Counterexample) -> Figure:
        """Over the printed bound, as both sides may fall through many decades."""
        right = found.bounds.get(found.statement, found.left)

        def over(values: Values) -> Values:
            pairs = zip(values, right, strict=True)
            return [x / y if x is not None and y and y > 0 else None for x, y in pairs]

        relative = any(over(found.left))
        scaled = over if relative else list
        left = Series("left side", found.T, scaled(found.left), style="line-points", colour=BLACK)
        series = [left, *(self._bound(id, found.T, scaled(y)) for id, y in found.bounds.items())]
        problem = found.answer.problem
        marks = [Mark(f"T = {number(problem.T)}, as stated", problem.T)] if problem else []
        label = "relative to the false bound" if relative else "each side"
        caption = "The same problem at each T, with no sampling, in floating point."
        caption += " Each curve is divided by the false bound." * relative
        panel = Panel("updates T", label, series, "The counterexample", marks, "linear")
        return Figure(f"{found.statement}-counterexample", [panel], caption)

    def _measured(self, plot: _Plot) -> Figure:
        curve = plot.curve
        mean = Series("measured", curve.x, curve.mean, curve.low, curve.high, "line-points", BLACK)
        bounds = [self._bound(id, curve.x, values) for id, values in plot.bounds.items()]
        caption = "The left side: a mean over runs, with its confidence interval shaded."
        if curve.trials and curve.error_rate:
            caption = (
                f"The left side: the mean of {curve.trials} runs, each on a sample of its own. "
                f"The band is its confidence interval, at error rate {curve.error_rate:.1g}."
            )
        caption += "" if plot.fed is None else _FED[plot.fed]
        signed = any(y is not None and y < 0 for x in (mean, *bounds) for y in x.y)
        title, series = plain(prose(curve.title)), [mean, *bounds]
        panel = Panel(
            curve.x_label, curve.y_label, series, title, y_scale="linear" if signed else "log"
        )
        return Figure(curve.statements[0], [panel], prose(caption))

    def _bound(self, id: str, x: list[int], y: Values) -> Series:
        index, label = self._index, self._index.name(id)
        if (statement := index.statements.get(id)) and index.part_of[id].origin in _WHOSE:
            whose = _WHOSE[index.part_of[id].origin]
            label = f"{statement.source}: {plain(prose(statement.title))} ({whose})"
        return Series(label, x, y, style="dashed", colour=self._colours[id])

    def _plot(self, curve: MeasuredCurve) -> _Plot:
        """With its own bounds, and the tightest of another paper that is given the same inputs."""
        statements, part_of = self._index.statements, self._index.part_of
        shown = [id for id in curve.statements if id in curve.bounds]
        first = statements.get(curve.statements[0])
        if first and first.fed is not None:
            others = {
                id: values[-1]
                for id, values in curve.bounds.items()
                if id in statements and id not in shown and part_of[id] is not part_of[first.id]
                if statements[id].fed == first.fed and statements[id].verdict != Verdict.REFUTED
                if values and values[-1] is not None
            }
            shown += sorted(others, key=lambda id: others[id] or 0)[:1]
        fed = {statements[id].fed for id in shown if id in statements}
        return _Plot(
            curve,
            {id: curve.bounds[id] for id in shown},
            [id for id in curve.statements if not self._misleads(id)],
            fed.pop() if len(fed) == 1 else None,
        )

    def _misleads(self, id: str) -> bool:
        """A false statement is not shown on a problem where it holds."""
        refuting = {x.method for x in self._index.checks(id) if x.verdict == Verdict.REFUTED}
        return bool(self._index.counterexamples(id) or (refuting and "sampled" not in refuting))


def _colours(plots: list[list[str]]) -> dict[str, int]:
    """Each bound takes the first colour that no bound beside it in any plot has taken."""
    colours: dict[str, int] = {}
    for id in dict.fromkeys(id for plot in plots for id in plot):
        taken = {colours.get(other) for plot in plots if id in plot for other in plot}
        colours[id] = next(k for k in count() if k not in taken) % BLACK
    return colours
