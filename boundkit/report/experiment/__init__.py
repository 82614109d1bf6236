"""The report of `boundkit experiment`. Every sentence is computed from the results."""

from boundkit.report.experiment.paper import compose, overview

__all__ = ["compose", "overview"]
