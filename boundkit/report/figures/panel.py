"""One panel on matplotlib's axes: its scales, curves, bands, marks and ticks."""

import math
import textwrap

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D

from boundkit.report.document import COLOURS, Panel, Scale, Series, Values
from boundkit.report.text import printable
from boundkit.terms import Floats

_MARKERS = "os^Dv<o"
_DASHES = ((5, 2), (6, 1.5, 1.5, 1.5), (2.5, 1.5), (9, 2), (6, 1.5, 1, 1.5, 1, 1.5))
CHARACTERS = 52  # across a panel
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def wrap(label: str, width: int = CHARACTERS) -> list[str]:
    unbroken = printable(label).replace(" = ", "\xa0=\xa0")
    return textwrap.wrap(unbroken, width, max_lines=3, placeholder=" …")


def _floats(values: Values) -> Floats:
    """A value that has diverged is a gap: the margins of its axis would overflow."""
    array = np.array(values, dtype=np.float64)
    return np.where(np.abs(array) < 1e100, array, np.nan)


def _is_log(scale: Scale, curves: list[Values]) -> bool:
    values = np.concatenate([[], *map(_floats, curves)])
    positive = values[values > 0]
    if scale != "auto" or not positive.size:
        return scale == "log" and positive.size > 0
    # A log scale hides what is not positive, so a zero calls for a much wider span.
    span = 1000 if np.any(values == 0) else 30
    return bool(positive.max() > span * positive.min() and not np.any(values < 0))


def draw_panel(axes: Axes, panel: Panel) -> list[Line2D]:
    """Returns the lines that have a label."""
    log_x = _is_log(panel.x_scale, [series.x for series in panel.series])
    log_y = _is_log(panel.y_scale, [series.y for series in panel.series])
    if log_x:
        axes.set_xscale("log", nonpositive="mask")
    if log_y:
        axes.set_yscale("log", nonpositive="mask")
    lines = [_draw_series(axes, series, index) for index, series in enumerate(panel.series)]
    for index, mark in enumerate(panel.marks):
        dashes = (0, (1, 1.5) if index % 2 == 0 else _DASHES[index // 2 % len(_DASHES)])
        if mark.x is not None and mark.y is not None:
            marker = _MARKERS[index % len(_MARKERS)]
            lines += axes.plot(mark.x, mark.y, marker, color="black", ms=6, mfc="white", zorder=5)
        elif mark.x is not None:
            lines.append(axes.axvline(mark.x, color="#555555", linestyle=dashes, linewidth=1))
        else:
            lines.append(axes.axhline(mark.y or 0, color="#555555", linestyle=dashes, linewidth=1))
    _draw_bands(axes, panel, log_y)
    if panel.y_limits != (None, None):
        axes.set_ylim(*panel.y_limits)
    axes.set_title("\n".join(wrap(panel.title)), loc="left", parse_math=False)
    axes.set_xlabel(printable(panel.x_label), parse_math=False)
    axes.set_ylabel("\n".join(wrap(panel.y_label, 34)), parse_math=False)
    labels = [series.label for series in panel.series] + [mark.label for mark in panel.marks]
    for line, label in zip(lines, labels, strict=True):
        line.set_label("\n".join(wrap(label)))
    return [line for line in lines if line.get_label()]


def _colour(series: Series, index: int) -> str:
    return COLOURS[(index if series.colour is None else series.colour) % len(COLOURS)]


def _draw_series(axes: Axes, series: Series, index: int) -> Line2D:
    # Dashes and markers vary along with the colours, for print in grey.
    turn = index if series.colour is None else series.colour
    dashes = _DASHES[index % len(_DASHES) if series.colour is None else 0]
    patterns = {"dashed": (0, dashes), "dotted": ":", "points": "none"}
    marked = series.style.endswith("points") or len(series.x) == 1
    return axes.plot(
        _floats(series.x),
        _floats(series.y),
        color=_colour(series, index),
        linestyle=patterns.get(series.style, "-"),
        marker=_MARKERS[turn % len(_MARKERS)] if marked else "",
        # Where curves coincide, dashes lie on top, and then the first.
        zorder=3 + (series.style == "dashed") - index / 1000,
    )[0]


def _draw_bands(axes: Axes, panel: Panel, log: bool) -> None:
    foot = axes.get_ylim()[0]
    for index, series in enumerate(panel.series):
        if series.low is None or series.high is None:
            continue
        x, low, high = _floats(series.x), _floats(series.low), _floats(series.high)
        if log:  # a band that reaches zero runs to the foot of the axis
            low, high = np.maximum(low, foot), np.maximum(high, foot)
        if series.style == "points":
            axes.vlines(x, low, high, color=_colour(series, index), linewidth=1)
        else:
            axes.fill_between(x, low, high, color=_colour(series, index), alpha=0.2, linewidth=0)
    if log:
        axes.set_ylim(bottom=foot, auto=None)


def set_ticks(axis: Axis) -> None:
    """Plain-text ticks: typesetting each with mathtext is most of matplotlib's time."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high) - math.log10(low) if axis.get_scale() == "log" else 0
    if decades > 0.8:
        locator: ticker.Locator = ticker.LogLocator(
            subs=(1,) if decades > 2.2 else (1, 2, 5), numticks=8
        )
    else:
        locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
    ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
    in_full = all(tick == 0 or 0.000999 < abs(tick) < 1e5 for tick in ticks)
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_ticks(ticks, [_tick_label(tick, in_full) for tick in ticks])


def _tick_label(value: float, in_full: bool) -> str:
    if in_full or value == 0:
        return f"{value:g}".replace("-", "−")
    digits, exponent = f"{value:.4e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}·".replace("-", "−")
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
