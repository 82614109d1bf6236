"""The report of `boundkit verify`: the findings on each paper, and then the evidence."""

from boundkit.report.verify.outline import compose, overview

__all__ = ["compose", "overview"]
