"""The wording and the plot of `fit`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from boundkit.engine.stopping import SEPARATED, Progress, Stop
from boundkit.report.document import Document, Figure, Panel, Series
from boundkit.report.table import Table
from boundkit.report.text import Strong, Text, Verbatim, number
from boundkit.report.words import counted

HEURISTIC = "The stopping rule is a heuristic: no bound covers this model."
_REASONS = {
    Stop.NOISE: "the gradient fell to its own noise",
    Stop.SEPARATED: f"the risk fell to {SEPARATED:g} of its start, so the data is nearly separable",
    Stop.STALLED: "no step lowered the risk any further",
    Stop.LIMIT: "that is the limit, and the gradient is still above its noise",
}


@dataclass(frozen=True)
class Quality:
    """How well the model does on one file. `value` is None if no pair there has two labels."""

    summary: str
    rows: int
    measure: str
    value: float | None
    interval: tuple[float, float] | None = None
    euclidean: float | None = None  # a metric's measure, for standardised columns with no training


@dataclass(frozen=True)
class Fitted:
    task: str
    loss: str
    ridge: float
    steps: int
    stopped: str
    train: Quality
    test: Quality | None


def _stopped(steps: int, reason: str) -> str:
    return f"Stopped after {counted(steps, 'step')}: {_REASONS[Stop(reason)]}."


def _line(name: str, found: Quality) -> str:
    if found.value is None:
        return f"{name} {found.measure}: none, as there is no pair with different labels."
    line = f"{name} {found.measure}: {found.value:.4f}"
    if found.interval:
        line += ", 95% confidence interval {:.4f} to {:.4f}".format(*found.interval)
    if found.euclidean is not None:
        line += f", against {found.euclidean:.4f} with standardised columns alone"
    return line + "."


def document(fitted: Fitted) -> Document:
    train, test = fitted.train, fitted.test
    read: list[Text] = [Verbatim(x.summary) for x in (train, test) if x]
    how: list[Text] = [
        f"Task {fitted.task}, {fitted.loss} loss, ridge {number(fitted.ridge)}.",
        _stopped(fitted.steps, fitted.stopped),
        HEURISTIC,
    ]
    found: list[Text] = [
        _line("Training", train),
        Strong(_line("Test", test)) if test else "That is optimistic; a test file would tell.",
    ]
    settings = {k: x for k, x in asdict(fitted).items() if k not in ("train", "test")}
    headers = ["data", "rows", "measure", "value", "low", "high", "euclidean", *settings, "note"]
    rows = [
        [name, x.rows, x.measure, x.value, *(x.interval or (None, None)), x.euclidean]
        for name, x in (("train", train), ("test", test))
        if x
    ]
    rest = [*settings.values(), HEURISTIC]
    return Document([read, how, found], Table.of_values(headers, [row + rest for row in rows]))


def figure(path: Progress, reason: str) -> Figure:
    curves: Sequence[Series] = [
        Series(
            f"{label}{', whitened' * whitened}",
            path.steps[stage].tolist(),
            values[stage].tolist(),
            style="dashed" if values is path.noise else "line-points",
            colour=int(whitened),
        )
        for whitened in (False, True)
        for label, values in (("gradient", path.gradient), ("noise", path.noise))
        if (stage := path.whitened == whitened).any()
    ]
    risk = Series("", path.steps.tolist(), path.risk.tolist(), style="line-points")
    rule = Panel("steps", "squared norm", curves, "The gradient and its noise", y_scale="log")
    panels = [Panel("steps", "training risk", [risk], "The risk"), rule]
    return Figure(
        "fit", panels, f"{_stopped(int(path.steps[-1]), reason)} {HEURISTIC}", summary=rule
    )
