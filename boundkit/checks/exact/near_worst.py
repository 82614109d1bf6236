"""Designs (see `family`) on which some bound, or some power in a bound, is nearly attained.

Most were found by running the search of `boundkit check` on each statement and each mutant.
"""

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import KINKS, Design
from boundkit.theory.paper import HardProblem

# Only the pair of two rare points has a loss that depends on w, or that pulls w from its start.
_FLAT = {"h0": 0, "h1": 0, "x": 1}
_RARE = {"p": 0.001, "x2": 1}

_EVERY: dict[str, Design] = {
    "estimating a mean": {"n": 1000, "x0": -2, "x2": 2},
    "a rare outlier": {**_RARE, "T": 100, "step": 0.0001},
    "one tiny step": {"x": 1, "step": 0.001},
    "many tiny steps": {"x": 1, "n": 100, "T": 10_000, "step": 1e-5},
    "two noisy pairs": {"x1": 1, "n": 10, "T": 10, "step": 0.0001},
}
_DESCENT: dict[str, Design] = {
    "one full step in two dimensions": {"x": 1, "n": 10_000, "p": 1e-6, "d": 2},
    "one pass over many coordinates": {
        "x": 1,
        "n": 10_000,
        "p": 1e-6,
        "d": 100,
        "T": 100,
        "step": 0.7,
    },
    "one long step among many coordinates": {"x": 1, "n": 10**6, "p": 1e-8, "d": 100, "step": 0.5},
    "one tiny step on a large sample": {"x": 1, "n": 10**6, "p": 1e-8, "step": 0.001},
    "a nearly flat direction": {"x": 1, "n": 10**6, "p": 1e-8, "h2": 0.1, "step": 0.1},
    "a slow descent": {"T": 10_000, "step": 0.023, "x": 1, "h1": 0.0008, "x1": -5},
    "a slow descent with full steps": {"T": 400, "p": 0.01, "x": 1, "h0": 0.0003, "x0": -4},
    "a rare outlier among many coordinates": {**_RARE, "d": 1000, "step": 0.4},
    "a rare outlier in a large sample": {"n": 10_000, "p": 1e-6, "x1": 1, "step": 0.1},
    "a rare outlier on a nearly flat loss": {**_RARE, "T": 3, "step": 0.1, "h0": 0.001},
    "a rare pull on a flat loss": {**_FLAT, "p": 0.001, "step": 0.01},
    "a rare pull, run to convergence": {
        "n": 10**6,
        "p": 1e-9,
        "T": 10**8,
        "step": 0.0001,
        "h0": 0.001,
        "x1": 1,
    },
    "a noisy run to convergence": {"n": 10, "T": 100_000, "step": 0.0001, "x2": 1},
}
_STOCHASTIC: dict[str, Design] = {
    "a rare pull on a flat loss, met once": {**_FLAT, "n": 10**6, "T": 1000, "p": 1e-6},
    "a rare pull at the longest step": {**_FLAT, "n": 100_000, "T": 100, "p": 1e-5, "step": 2},
    "a slow, noisy descent": {
        "T": 10_000,
        "step": 0.005,
        "p": 0.1,
        "x": -0.4,
        "h0": 0.007,
        "x0": 1,
    },
    "a descent on a large sample": {"x": 1, "n": 100_000, "p": 1e-7, "T": 600, "step": 0.002},
}


# Far from its centre a Huber loss is linear, so these two points pull apart at full strength.
_APART = {"additive": 1, "x0": -100, "x2": 100}
_KINKED = {"h0": 0, "h1": 0, "h2": 0} | dict.fromkeys(KINKS, 1)
_PIECEWISE: dict[str, Design] = {
    "two opposite slopes": {**_APART, "n": 4, "T": 3},
    "two opposite slopes, with falling steps": {**_APART, "n": 3, "T": 3, "decay": 1, "step": 0.1},
    "two opposite slopes, with rising steps": {**_APART, "T": 2, "decay": -1, "step": 0.01},
    "a rare slope on a flat loss": {"n": 20, "p": 0.01, "T": 2, "h0": 0, "h1": 0, "x2": 100},
    "a descent along a Huber loss": {"x": 5, "T": 2},
    "a rare pull away from a kink": {**_KINKED, "additive": 1, "n": 20, "p": 0.05, "T": 2, "x2": 3},
    "a start on a hilltop": {"n": 20, "p": 0.05, "T": 3, "h0": -1, "h1": -1, "x2": 0.1},
}


def near_worst(algorithm: Algorithm, *, pieces: bool = False) -> list[HardProblem]:
    if pieces:
        return [HardProblem(name, algorithm, {**x, "pieces": 1}) for name, x in _PIECEWISE.items()]
    designs = _EVERY | (_STOCHASTIC if algorithm.stochastic else _DESCENT)
    return [HardProblem(name, algorithm, design) for name, design in designs.items()]
