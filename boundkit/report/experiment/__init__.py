"""The report of `boundkit experiment`. Every sentence is computed from the results."""

from boundkit.experiments.results import ExperimentResults
from boundkit.report.experiment.paper import compose, overview

MODEL = ExperimentResults

__all__ = ["MODEL", "compose", "overview"]
