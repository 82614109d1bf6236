"""The wording and layout of `rate` on data: what matters on this file comes first."""

from typing import TYPE_CHECKING

from boundkit.report.calculator.rate import Comparison, flat
from boundkit.report.calculator.setting import DataNote, up, updates
from boundkit.report.document import Block, Document, Listing
from boundkit.report.text import Text, number

if TYPE_CHECKING:
    from boundkit.engine.gain import Gain, Room


def document(
    answer: Comparison, note: DataNote, room: "Room | None", gain: "Gain | None"
) -> Document:
    context, others = answer.context, _others(answer)
    found: list[Block] = [
        [] if note.false_claim else [_gain(answer, note, room, gain), *_bounds(answer, note)],
        answer.verdict,
        ["The guarantee is about the model run.w:"] if note.call else [],
        Listing(note.call) if note.call else [],
    ]
    return Document(
        [context.read, *found, [*context.origins(), *others]],
        flat([answer]),
        paper=[context.paragraph(), *found, others],
    )


def plug_in(note: DataNote) -> str:
    if note.plug_in_T is None:
        return f"There is no plug-in estimate: it {note.plug_in_reason}."
    return (
        f"The plug-in bound is {number(note.plug_in)} after {updates(note.plug_in_T)}: an estimate "
        "of the expected excess risk, from the gradient's noise on this file, and no guarantee."
    )


def _gain(answer: Comparison, note: DataNote, room: "Room | None", gain: "Gain | None") -> str:
    if room is None:
        return "What training can gain was not measured: the model is too large."
    rows = "this file" if room.rows == note.rows else f"{room.rows} of this file's rows"
    within = "" if note.ridge else f" within radius {number(answer.setting.radius, 6)}"
    size = number(room.found)
    if not room.most_reached:
        size = f"between {size} and {number(room.most, up=True)}"
    said = (
        f"Training{within} can lower the risk on {rows} by {size}, from {number(room.start)}: "
        "that is the measured cost of not training."
    )
    if gain is None or answer.best is None:
        return said
    steps = "the first " * (gain.steps < answer.best.T) + updates(gain.steps)
    if gain.trained is None:
        return f"{said} A run of {steps} diverged."
    change = "raised" if gain.trained < 0 else "lowered"
    return f"{said} A run of {steps} {change} it by {number(abs(gain.trained))}."


def _bounds(answer: Comparison, note: DataNote) -> list[Text]:
    best, cost = answer.best, answer.setting.untrained
    estimate = plug_in(note)
    if note.plug_in is not None and cost is not None and note.plug_in >= cost:
        estimate += " It does not show that training helps on new rows."
    if best is None:
        return [estimate]
    until = f" It is vacuous until n = {best.useful_from}." if best.useful_from else ""
    return [
        estimate,
        f"The worst-case guarantee is {up(best.excess_risk)}{answer.context.against}, by "
        f"{best.source.phrase} after {updates(best.T)}.{until}",
    ]


def _others(answer: Comparison) -> list[Text]:
    """Each other bound in a line. A built-in one that does not apply is named only if none does."""
    lines: list[Text] = []
    for column in answer.columns:
        found = column.found
        if found.applies and found is not answer.best:
            lines.append(f"{column.heading}: {up(found.excess_risk)} after {updates(found.T)}")
        if column.own or answer.best is None:
            lines += column.notes
    return lines
