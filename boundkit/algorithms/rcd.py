"""Randomized coordinate descent."""

from dataclasses import dataclass

from boundkit.algorithms.base import Algorithm


@dataclass(frozen=True)
class RCD(Algorithm):
    name = "rcd"
    title = "RCD"
