"""One file for each algorithm: its draws, its update and its output."""

from collections.abc import Iterable

from boundkit.algorithms.base import Algorithm
from boundkit.algorithms.gd import GD
from boundkit.algorithms.rcd import RCD
from boundkit.algorithms.sgd import SGD, PointwiseSGD
from boundkit.terms import choice

__all__ = ["BUILT_IN", "GD", "RCD", "SGD", "Algorithm", "PointwiseSGD", "named"]

BUILT_IN: tuple[Algorithm, ...] = (RCD(), GD(), SGD(), PointwiseSGD())


def named(name: "str | Algorithm", known: Iterable[Algorithm] = BUILT_IN) -> Algorithm:
    """The one of `known` that has this name. An `Algorithm` stands for itself."""
    if isinstance(name, Algorithm):
        return name
    options = {str(algorithm): algorithm for algorithm in known}
    return options[choice("algorithm", name, options)]
