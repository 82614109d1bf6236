"""The report of `boundkit verify`: the findings on each paper, and then the evidence."""

from boundkit.checks.verify.results import VerifyResults
from boundkit.report.verify.outline import compose, overview

MODEL = VerifyResults

__all__ = ["MODEL", "compose", "overview"]
