"""The plots beside the statements. A bound has one colour throughout a report."""

from functools import cached_property
from itertools import count

from boundkit.checks.verify.results import Counterexample, MeasuredCurve
from boundkit.report.document import Figure, Mark, Panel, Series
from boundkit.report.figures import COLOURS
from boundkit.report.text import number, plain
from boundkit.report.typography import prose
from boundkit.report.verify.index import Index
from boundkit.terms import Verdict

_BLACK = len(COLOURS) - 1  # kept for the left side
_WHOSE = {"own": " (this project's)", "restated": " (restated)"}


class Plots:
    def __init__(self, index: Index) -> None:
        self._index = index

    def measured(self, curve: MeasuredCurve) -> Figure:
        mean = Series("measured", curve.x, curve.mean, curve.low, curve.high, "line-points", _BLACK)
        shown = self._shown(curve)
        bounds = [self._bound(id, curve.x, curve.bounds[id]) for id in shown]
        caption = "The left side: a mean over runs, with its confidence interval shaded."
        if curve.trials and curve.error_rate:
            caption = (
                f"The left side: the mean of {curve.trials} runs, each on a sample of its own. "
                f"The band is its confidence interval, at error rate {curve.error_rate:.1g}."
            )
        fed = {x.fed for id in shown if (x := self._index.statements.get(id))}
        if fed == {True}:
            caption += " Each bound is given the measured values on its right side."
        elif fed == {False}:
            caption += " Each bound is given only the problem's constants."
        title = plain(prose(curve.title))
        panel = Panel(curve.x_label, curve.y_label, [mean, *bounds], title)
        return Figure(curve.statements[0], [panel], caption)

    def counterexample(self, found: Counterexample) -> Figure:
        """Over the printed bound, as both sides may fall through many decades."""
        right = found.bounds.get(found.statement, found.left)

        def over(values: list[float | None]) -> list[float | None]:
            pairs = zip(values, right, strict=True)
            return [x / y if x is not None and y and y > 0 else None for x, y in pairs]

        relative = any(over(found.left))
        scaled = over if relative else list
        series = [
            Series("left side", found.T, scaled(found.left), None, None, "line-points", _BLACK)
        ]
        series += [self._bound(id, found.T, scaled(y)) for id, y in found.bounds.items()]
        problem = found.answer.problem
        marks = [Mark(f"T = {number(problem.T)}, as stated", problem.T)] if problem else []
        label = "relative to the false bound" if relative else "each side"
        caption = "The same problem at each T, with no sampling, in floating point."
        caption += " Each curve is divided by the false bound." * relative
        panel = Panel("updates T", label, series, "The counterexample", marks, "linear")
        return Figure(f"{found.statement}-counterexample", [panel], caption)

    def _bound(self, id: str, x: list[int], y: list[float | None]) -> Series:
        index = self._index
        label = index.name(id)
        if statement := index.statements.get(id):
            whose = _WHOSE.get(index.part_of[id].origin, "")
            label = (
                f"{statement.source}: {plain(prose(statement.title))}{whose}" if whose else label
            )
        return Series(label, x, y, style="dashed", colour=self._colours[id])

    def _shown(self, curve: MeasuredCurve) -> list[str]:
        """Its own bounds, and the tightest of another paper that is given the same inputs."""
        statements, part_of = self._index.statements, self._index.part_of
        own = [id for id in curve.statements if id in curve.bounds]
        first = statements.get(curve.statements[0])
        if not first or first.fed is None:
            return own
        others = {
            id: values[-1]
            for id, values in curve.bounds.items()
            if id in statements and id not in own and part_of[id] is not part_of[first.id]
            if statements[id].fed == first.fed and statements[id].verdict != Verdict.REFUTED
            if values and values[-1] is not None
        }
        return own + sorted(others, key=lambda id: others[id] or 0)[:1]

    @cached_property
    def _colours(self) -> dict[str, int]:
        """Each bound takes the first colour that no bound beside it in any plot has taken."""
        results = self._index.results
        plots = [list(x.bounds) for x in results.counterexamples]
        plots += map(self._shown, results.curves)
        colours: dict[str, int] = {}
        for id in dict.fromkeys(id for plot in plots for id in plot):
            taken = {colours.get(other) for plot in plots if id in plot for other in plot}
            colours[id] = next(k for k in count() if k not in taken) % _BLACK
        return colours
