"""What an answer or a report says, free of any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from boundkit.report.table import Table
from boundkit.report.text import Text

Values = Sequence[float | None]  # None is a gap
Scale = Literal["auto", "linear", "log"]  # auto: log where positive values span decades
# Okabe and Ito's colours, told apart under each common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLACK = len(COLOURS) - 1
_EMPTY = Table((), ())


@dataclass(frozen=True)
class Heading:
    """Level 2 is a section (they make the list of contents), and 3 a part of one."""

    text: Text
    level: int = 2
    anchor: str = ""
    new_page: bool = False  # in print


@dataclass(frozen=True)
class Paragraph:
    text: Text
    aside: bool = False  # small print


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Formula:
    """Displayed formula; `text` stands in where it cannot be typeset."""

    latex: str
    text: str = ""


@dataclass(frozen=True)
class Listing:
    """Lines shown as they are, such as a command."""

    text: str


@dataclass(frozen=True)
class VerdictLine:
    """A verdict, the kind of evidence behind it, and a sentence."""

    verdict: str
    text: Text
    evidence: str = ""


@dataclass(frozen=True)
class Note:
    """A paragraph set apart, such as an erratum."""

    label: str
    text: Text


@dataclass(frozen=True)
class Series:
    """A curve, with a band from `low` to `high`. `colour` is a place in COLOURS."""

    label: str
    x: Values
    y: Values
    low: Values | None = None
    high: Values | None = None
    style: Literal["line", "dashed", "dotted", "points", "line-points"] = "line"
    colour: int | None = None


@dataclass(frozen=True)
class Mark:
    """A point, or with only `x` a vertical line, or with only `y` a horizontal one."""

    label: str
    x: float | None = None
    y: float | None = None


@dataclass(frozen=True)
class Panel:
    """Labels are plain text: write η or ε² as such."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    title: str = ""
    marks: Sequence[Mark] = ()
    x_scale: Scale = "auto"
    y_scale: Scale = "auto"
    y_limits: tuple[float | None, float | None] = (None, None)

    @property
    def description(self) -> str:
        return f"{self.title or 'Plot'}: {self.y_label} against {self.x_label}"


@dataclass(frozen=True)
class Figure:
    """Written to figures/NAME.svg and figures/NAME.pdf."""

    name: str
    panels: Sequence[Panel]
    caption: Text = ""
    columns: int = 2
    summary: Panel | None = None  # for a user's single axes; by default the first panel


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until the reader asks."""

    summary: str
    blocks: Sequence["Block"]
    printed: bool = True  # on paper it is unfolded, or else left out


@dataclass(frozen=True)
class Beside:
    """On a wide screen, the figures among these blocks stand beside the rest."""

    blocks: Sequence["Block"]


Block = (
    list[Text]  # lines that stand together
    | Heading
    | Paragraph
    | Bullets
    | Formula
    | Listing
    | VerdictLine
    | Note
    | Table
    | Figure
    | Details
    | Beside
)


@dataclass(frozen=True)
class Document:
    """Every block has an HTML and a Markdown form; lines, listings and tables have every form."""

    blocks: Sequence[Block]
    flat: Table = _EMPTY  # the CSV form
    narrow: Sequence[Block] = ()  # replaces blocks too wide for a terminal or a printed page
    title: str = ""  # of a report
    paper: Sequence[Block] = ()  # replaces the blocks in LaTeX
    appendix: Sequence[Block] = ()  # of a report, after the steps that replay it


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block in reading order, folded ones included."""
    for block in blocks:
        yield block
        if isinstance(block, Details | Beside):
            yield from walk(block.blocks)
