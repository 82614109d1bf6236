"""Lemmas 1(a) and 1(c) and the printed Lemma 4, on problems whose every outcome is known."""

import numpy as np
from sympy import Interval, Rational, Symbol, maximum

from boundkit.algorithms import GD
from boundkit.papers.wu_hu_lei import functions, lemmas
from boundkit.terms import Floats
from boundkit.theory.paper import DirectCheck

_N, _DELTA = 40000, 0.05  # enough points for Lemma 1(c) to be below the largest loss


def _deviation_of_descent() -> dict[str, float]:
    """Three steps on (<w, x> - y)^2 / 2 + |w|^2 / 2. They depend only on how many points are 1."""
    from scipy.special import gammaln  # scipy.stats takes a second to import

    # One row for each kind of pair: 00, 01, 10, 11. The last costs much more than the others.
    x, y = np.array([[0.9, -0.3], [0.2, 0.8], [-0.7, 0.5], [0.4, 0.6]]) / 4, np.array([0, 0, 0, 4])
    kinds, ones = np.array([0.3, 0.7]), np.arange(_N + 1.0)
    zeros = _N - ones
    pairs = np.column_stack([zeros * (zeros - 1), zeros * ones, zeros * ones, ones * (ones - 1)])
    empirical, population = pairs / (_N * (_N - 1)), np.kron(kinds, kinds)

    def gradient(w: Floats, *, on: None = None, along: None = None) -> Floats:
        return np.asarray(empirical * (w @ x.T - y) @ x + w)

    state = GD().start(np.zeros((_N + 1, 2)))
    for _ in range(3):
        state = GD().step(state, (), gradient, 1 / (1 + (x**2).sum(axis=1).max()))
    losses = ((state[0] @ x.T - y) ** 2 + (state[0] ** 2).sum(axis=1, keepdims=True)) / 2
    deviations = np.abs(((population - empirical) * losses).sum(axis=1))
    orders = gammaln(_N + 1) - gammaln(zeros + 1) - gammaln(ones + 1)
    chances = np.exp(orders + np.log(kinds) @ [zeros, ones])
    quantile = np.quantile(deviations, 1 - _DELTA, weights=chances, method="inverted_cdf")
    return {
        "n": _N,
        "delta": _DELTA,
        "epsilon": float(np.abs(np.diff(losses, axis=0)).max()),
        "loss_max": float(losses.max()),
        "deviation": float(quantile),
    }


def _parabola_on_an_interval() -> dict[str, float]:
    w, point = Symbol("w", real=True), Rational(1, 2)
    g = w**2 / 2 + w
    return {
        "L": float(maximum(abs(g.diff(w, 2)), w, Interval(0, 1))),
        "value": float(g.subs(w, point)),
        "gradient": float(abs(g.diff(w).subs(w, point))),
    }


CHECKS = (
    DirectCheck(lemmas.lemma1a),
    DirectCheck(
        lemmas.lemma1c,
        _deviation_of_descent,
        f"For gradient descent, over every sample of {_N} points of two kinds and with its exact "
        f"uniform stability, the {1 - _DELTA:.0%} quantile of the deviation",
    ),
    DirectCheck(
        functions.lemma4_printed,
        _parabola_on_an_interval,
        "g(w) = w^2/2 + w is nonnegative and smooth on [0, 1]; at w = 1/2 the left side",
    ),
)
