"""What the engine is timed against: RCD on the AUC task, pair by pair, with cached scores."""

import importlib.util

import numba
import numpy as np
from sklearn.linear_model import ElasticNet
from sklearn.linear_model._cd_fast import enet_coordinate_descent_gram

_RNG = np.random.RandomState(0)


@numba.njit(fastmath=True, error_model="numpy")
def _logistic_pairs(s, t, x, z):
    up, down, total = np.exp(s), np.exp(-t), 0.0
    for i in range(len(s)):
        e, xi = up[i], x[i]
        for j in range(len(t)):
            total -= (xi - z[j]) / (1 + e * down[j])
    return total


@numba.njit(fastmath=True, error_model="numpy")
def _hinge_pairs(s, t, x, z):
    total = 0.0
    for i in range(len(s)):
        edge, xi = s[i] - 1, x[i]
        for j in range(len(t)):
            total -= xi - z[j] if edge < t[j] else 0.0
    return total


@numba.njit(fastmath=True, error_model="numpy")
def _squared_hinge_pairs(s, t, x, z):
    total = 0.0
    for i in range(len(s)):
        edge, xi = s[i] - 1, x[i]
        for j in range(len(t)):
            gap = t[j] - edge
            total -= (gap if gap > 0 else 0.0) * (xi - z[j])
    return 2 * total


@numba.njit(fastmath=True, error_model="numpy")
def _pair_steps(loss, upper, lower, rate, coordinates):
    w, s, t = np.zeros(len(upper)), np.zeros(upper.shape[1]), np.zeros(lower.shape[1])
    for k in coordinates:
        x, z = upper[k], lower[k]
        if loss == 0:
            change = -rate * _logistic_pairs(s, t, x, z)
        elif loss == 1:
            change = -rate * _hinge_pairs(s, t, x, z)
        else:
            change = -rate * _squared_hinge_pairs(s, t, x, z)
        w[k] += change
        for i in range(len(s)):
            s[i] += change * x[i]
        for j in range(len(t)):
            t[j] += change * z[j]
    return w


def _slopes(xp, loss, s, t):
    if loss == "logistic":
        return -1 / (1 + xp.outer(xp.exp(s), xp.exp(-t)))
    gaps = t - (s[:, None] - 1)
    return -(gaps > 0).astype(s.dtype) if loss == "hinge" else -2 * xp.maximum(gaps, 0)


def _split(X, y):
    return np.ascontiguousarray(X[y > 0].T), np.ascontiguousarray(X[y <= 0].T)


def pair_loop(X, y, loss):
    """Each baseline does its set-up, and returns run(eta, coordinates) -> w."""
    code, (upper, lower) = ["logistic", "hinge", "squared_hinge"].index(loss), _split(X, y)
    pairs = len(y) * (len(y) - 1)
    return lambda eta, coordinates: _pair_steps(code, upper, lower, eta / pairs, coordinates)


def numpy_loop(X, y, loss):
    upper, lower = _split(X, y)

    def run(eta, coordinates):
        w, s, t = np.zeros(len(upper)), np.zeros(upper.shape[1]), np.zeros(lower.shape[1])
        for k in coordinates:
            slopes = _slopes(np, loss, s, t)
            total = upper[k] @ slopes.sum(axis=1) - slopes.sum(axis=0) @ lower[k]
            change = -eta * total / (len(y) * (len(y) - 1))
            w[k], s, t = w[k] + change, s + change * upper[k], t + change * lower[k]
        return w

    return run


def jax_loop(X, y, loss):
    """None if JAX is not installed."""
    if importlib.util.find_spec("jax") is None:
        return None
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    data = [*map(jnp.asarray, _split(X, y))]

    @jax.jit
    def steps(upper, lower, rate, coordinates):
        def step(state, k):
            w, s, t = state
            change = -rate * jnp.sum(_slopes(jnp, loss, s, t) * (upper[k][:, None] - lower[k]))
            return (w.at[k].add(change), s + change * upper[k], t + change * lower[k]), None

        start = jnp.zeros(len(upper)), jnp.zeros(upper.shape[1]), jnp.zeros(lower.shape[1])
        return jax.lax.scan(step, start, coordinates)[0][0]

    pairs = len(y) * (len(y) - 1)
    return lambda eta, coordinates: np.asarray(steps(*data, eta / pairs, coordinates))


def least_squares(X, y):
    """The square loss as least squares on n + 1 rows: each class centred, and the means' gap."""
    upper, lower = X[y > 0], X[y <= 0]
    above, below = upper.mean(axis=0), lower.mean(axis=0)
    root = np.sqrt(len(upper) * len(lower))
    parts = (upper - above) * len(lower) ** 0.5, (lower - below) * len(upper) ** 0.5
    A = np.vstack([*parts, root * (above - below)])
    target = np.zeros(len(A))
    target[-1] = root
    return A, target


def gram_problem(X, y):
    A, target = least_squares(X, y)
    return A.T @ A, A.T @ target, target


def sklearn_gram(matrix, vector, target, steps):
    """scikit-learn's random coordinate descent on a Gram matrix: its bare kernel, with no checks.

    It stops early if it converges, which boundkit does not.
    """
    w, sweeps = np.zeros(len(vector)), max(1, steps // len(vector))
    return enet_coordinate_descent_gram(w, 0, 0, matrix, vector, target, sweeps, 0, _RNG, True)[0]


def sklearn_fit(X, y, steps):
    """The same, as a user of scikit-learn calls it."""
    sweeps = max(1, steps // X.shape[1])
    model = ElasticNet(
        1e-300, fit_intercept=False, precompute=True, max_iter=sweeps, copy_X=False, tol=0,
        selection="random", random_state=0,
    )  # fmt: skip
    return model.fit(*least_squares(X, y)).coef_
