"""The answer of `boundkit check`, on the screen and as a report."""

from boundkit.report.check.answer import screen
from boundkit.report.check.report import compose, growth_figure

__all__ = ["compose", "growth_figure", "screen"]
