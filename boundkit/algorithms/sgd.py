"""Stochastic gradient descent, on one pair or one point a step."""

from dataclasses import dataclass

from boundkit.algorithms.base import Algorithm


@dataclass(frozen=True)
class SGD(Algorithm):
    name = "sgd"
    title = "pairwise SGD"


@dataclass(frozen=True)
class PointwiseSGD(Algorithm):
    name = "pointwise-sgd"
    title = "pointwise SGD"
