"""Draws a Figure with matplotlib, leaving pyplot and the user's settings alone."""

import io
import math
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import numpy as np

from boundkit.checks.files import write_atomically
from boundkit.report.document import Figure, Panel
from boundkit.report.text import plain
from boundkit.terms import InputError

# Jupyter's MPLBACKEND reaches environments that lack that backend, where matplotlib's import then
# fails. Drawing to a file needs none, so the name is given only afterwards, for the user's pyplot.
_backend = "" if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", "")
try:
    import matplotlib.figure
    import matplotlib.style
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    from boundkit.report.figures.panel import CHARACTERS, draw_panel, set_ticks, wrap
finally:
    if _backend:
        os.environ["MPLBACKEND"] = _backend
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = _backend

_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.pad": 1,
    "ytick.major.pad": 1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titley": 1,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.5,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # a $ in a user's name stays a $
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
    "svg.hashsalt": "boundkit",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
# Inches. Margins are fixed because measuring the labels would triple the time to draw.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _BELOW, _LINE = 4.4, 2.15, 0.78, 0.14, 0.52, 0.18


def format_of(path: Path) -> str:
    if path.suffix.lower() not in (".pdf", ".png", ".svg"):
        raise InputError(f"`plot` must end in .pdf, .png or .svg, got {path}")
    return path.suffix[1:].lower()


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class Canvas(matplotlib.figure.Figure):
    """A figure that pyplot does not know, and that a notebook shows all the same."""

    @_styled()
    def _repr_png_(self) -> bytes:
        return _file(self, "png", dpi=110)


def plot(
    figure: Figure,
    path: str | os.PathLike[str] | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> matplotlib.figure.Figure:
    """Draw on a new matplotlib figure, or on `ax`: one Axes, or one for each panel.

    With `path`, the matplotlib figure is also saved, in the format that the suffix names.
    A new figure has the caption under it; on a user's axes the caption is theirs to write.
    """
    kind = "" if path is None else format_of(Path(path))
    if ax is None:
        with _styled():
            canvas: matplotlib.figure.Figure = _lay_out(figure, plain(figure.caption))
    else:
        canvas = _draw_on(ax, figure)
    if path is not None:
        try:
            with _styled():
                write_atomically(Path(path), _file(canvas, kind))
        except OSError as error:
            raise InputError(f"`plot` {path} cannot be written: {error.strerror}") from error
    return canvas


@_styled()
def svg(figure: Figure) -> bytes:
    return _file(_lay_out(figure), "svg")


@_styled()
def files(figures: Sequence[Figure], creator: str) -> dict[str, bytes]:
    """NAME.svg and NAME.pdf for each figure. The same figures give the same bytes.

    Cutting the font down for a PDF takes five times as long as drawing a plot. So all are drawn as
    pages of one PDF, with one font, which is then split.
    """
    from matplotlib.backends.backend_pdf import PdfPages
    from pypdf import PdfReader, PdfWriter

    drawn, whole = {}, io.BytesIO()
    with PdfPages(whole) as pages:
        for figure in figures:
            canvas = _lay_out(figure)
            drawn[f"{figure.name}.svg"] = _file(canvas, "svg", creator)
            pages.savefig(canvas)
    for figure, page in zip(figures, PdfReader(whole).pages if figures else (), strict=True):
        writer, file = PdfWriter(), io.BytesIO()
        writer.add_page(page)
        writer.add_metadata({"/Creator": creator})
        writer.write(file)
        drawn[f"{figure.name}.pdf"] = file.getvalue()
    return drawn


def _file(
    canvas: matplotlib.figure.Figure, kind: str, creator: str = "boundkit", dpi: int = 200
) -> bytes:
    metadata: dict[str, dict[str, str | None]] = {
        "pdf": {"Creator": creator, "CreationDate": None},
        "svg": {"Creator": creator, "Date": None, "Format": None, "Type": None},
        "png": {"Software": creator},
    }
    file = io.BytesIO()
    canvas.savefig(file, format=kind, dpi=dpi, metadata=metadata[kind])
    return _shrunk(file.getvalue()) if kind == "svg" else file.getvalue()


def _shrunk(svg: bytes) -> bytes:
    """Without the indentation, and with coordinates to a hundredth of a point."""

    def shorten(attribute: re.Match[bytes]) -> bytes:
        return re.sub(rb"(\.\d\d)\d+", rb"\1", attribute[0]).replace(b" \n", b"")

    tags = re.sub(rb">\n +<", b"><", svg)
    return re.sub(rb' (?:d|x|y|transform)="[^"<>]*"(?=[^<>]*>)', shorten, tags)


def _draw_on(ax: Axes | Sequence[Axes], figure: Figure) -> matplotlib.figure.Figure:
    """A user's axes keep their own style, ticks and place."""
    given = np.ravel(np.array(ax, object))
    panels = [figure.summary or figure.panels[0]] if len(given) == 1 else figure.panels
    if len(given) != len(panels) or not all(isinstance(axes, Axes) for axes in given):
        raise InputError(
            f"`ax` must be one matplotlib Axes, or one for each panel ({len(figure.panels)})"
        )
    for axes, panel in zip(given, panels, strict=True):
        if lines := draw_panel(axes, panel):
            with matplotlib.rc_context({"text.parse_math": False}):
                axes.legend(lines, [str(line.get_label()) for line in lines], fontsize="small")
    return cast(matplotlib.figure.Figure, given[0].get_figure(root=True))


def _lay_out(figure: Figure, caption: str = "") -> Canvas:
    panels, columns = figure.panels, min(figure.columns, len(figure.panels))
    above = 0.12 + _LINE * max(len(wrap(panel.title)) for panel in panels)
    below = _BELOW + 0.06 + _LINE * max(_legend_shape(panel)[0] for panel in panels)
    rows, cell = math.ceil(len(panels) / columns), above + _HEIGHT + below
    note = textwrap.wrap(caption, columns * (CHARACTERS + 16))
    foot = len(note) and 0.08 + 0.14 * len(note)
    width, height = columns * _WIDTH, rows * cell + foot
    canvas = Canvas(figsize=(width, height))
    if note:
        canvas.text(0.2 / width, 0.08 / height, "\n".join(note), va="bottom", fontsize=7.5)
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        left, bottom = column * _WIDTH + _LEFT, (rows - 1 - row) * cell + below + foot
        box = (left / width, bottom / height, (_WIDTH - _LEFT - _RIGHT) / width, _HEIGHT / height)
        axes = canvas.add_axes(box)
        _arrange(axes, panel, draw_panel(axes, panel))
    return canvas


def _legend_shape(panel: Panel) -> tuple[int, int]:
    """Lines and columns of the legend, which stands under the panel and so hides no curve."""
    labels = [s.label for s in panel.series if s.label] + [m.label for m in panel.marks if m.label]
    columns = max(1, (CHARACTERS + 16) // (max(map(len, labels), default=0) + 9))
    return math.ceil(sum(len(wrap(label)) for label in labels) / columns), columns


def _arrange(axes: Axes, panel: Panel, lines: list[Line2D]) -> None:
    """Ticks, labels and legend, within the fixed margins."""
    inner = _WIDTH - _LEFT - _RIGHT
    set_ticks(axes.xaxis)
    set_ticks(axes.yaxis)
    axes.xaxis.set_label_coords(0.5, -0.27 / _HEIGHT)
    axes.yaxis.set_label_coords((0.04 - _LEFT) / inner, 0.5)
    axes.yaxis.label.set_verticalalignment("top")
    if lines:
        axes.legend(
            lines,
            [str(line.get_label()) for line in lines],
            loc="upper left",
            bbox_to_anchor=((0.2 - _LEFT) / inner, -_BELOW / _HEIGHT),
            ncols=_legend_shape(panel)[1],
            frameon=False,
            fontsize=8,
            borderaxespad=0,
            borderpad=0,
            handlelength=2.6,
            columnspacing=1.2,
        )
