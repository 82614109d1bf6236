"""Minimisers of convex risks, to the accuracy that an excess risk needs."""

from collections.abc import Callable

import numpy as np

from boundkit.terms import Floats, InputError

Function = Callable[[Floats], tuple[float, Floats]]  # a value and a (sub)gradient

_MOST_DENSE = 1024  # coordinates; past it the inverse Hessian costs more than the risk
_FLAT = 1e-10  # of the gradient at 0


def minimise(function: Function, dimension: int, radius: float | None = None) -> Floats:
    """The minimiser over all w, or over |w| <= radius."""
    w = np.zeros(dimension)
    steepest = float(np.linalg.norm(function(w)[1]))
    if steepest == 0 or radius == 0:
        return w
    if radius is None:
        return _descend(function, w, _FLAT * steepest)
    from scipy.optimize import brentq

    def overshoot(exponent: float) -> float:
        """|w| - radius, at the minimiser of the Lagrangian with this log multiplier."""
        nonlocal w
        if exponent not in solved:
            weight = np.exp(exponent)

            def penalised(v: Floats) -> tuple[float, Floats]:
                value, gradient = function(v)
                return value + weight / 2 * float(v @ v), gradient + weight * v

            solved[exponent] = _descend(penalised, w, _FLAT * steepest)
        w = solved[exponent]
        return float(np.linalg.norm(w)) - radius

    solved: dict[float, Floats] = {}
    # From this multiplier up, the Lagrangian's minimiser lies within half the radius.
    exponent = float(np.log(2 * steepest / radius))
    for _ in range(14):
        exponent -= 2
        if overshoot(exponent) > 0:
            overshoot(brentq(overshoot, exponent, exponent + 2, xtol=1e-9))
            return w * min(1.0, radius / float(np.linalg.norm(w)))
    return w


def _descend(function: Function, w: Floats, flat: float) -> Floats:
    """BFGS with a weak Wolfe search, which also converges at the hinge's kinks."""
    if len(w) > _MOST_DENSE:
        from scipy.optimize import minimize

        options = {"ftol": 0, "gtol": flat, "maxcor": 30, "maxiter": 20_000, "maxfun": 40_000}
        return np.asarray(minimize(function, w, jac=True, method="L-BFGS-B", options=options).x)
    value, gradient = function(w)
    inverse, stalled = None, 0
    for _ in range(2000 + 40 * len(w)):
        if np.linalg.norm(gradient) <= flat or stalled > 20 + len(w) // 4:
            break
        direction = -gradient if inverse is None else -inverse @ gradient
        found = _search(function, w, value, float(gradient @ direction), direction)
        if found is None:
            break
        step, change = found[0] - w, found[2] - gradient
        stalled = stalled + 1 if value - found[1] <= 1e-15 * value else 0
        w, value, gradient = found
        curvature = step @ change
        if not curvature > 0:
            break
        if inverse is None:
            inverse = np.eye(len(w)) * (step @ step / curvature)
        pulled = inverse @ change / curvature
        half = step * (1 + change @ pulled) / (2 * curvature) - pulled
        inverse += np.stack([half, step], axis=1) @ np.stack([step, half])
    return w


def _search(
    function: Function, w: Floats, value: float, slope: float, direction: Floats
) -> tuple[Floats, float, Floats] | None:
    low, high, size = 0.0, np.inf, 1.0
    for _ in range(400):
        if not slope < 0 or high < 1e-200 or high - low < 1e-15 * size:
            break
        point = w + size * direction
        reached, gradient = function(point)
        ahead = gradient @ direction
        # By convexity a falling slope shows a fall even where rounding hides it in the values.
        if not (ahead <= 0 or reached <= value + 1e-4 * size * slope):
            high = size
        elif ahead < 0.7 * slope:
            low = size
        else:
            return point, reached, gradient
        size = 4 * low if high == np.inf else (low + high) / 2 if low else high / 4
    return None


def least_values(
    functions: Callable[[Floats], tuple[Floats, Floats]], start: Floats, L: float, sigma: float
) -> Floats:
    """The minima of many L-smooth, sigma-strongly convex functions at once (Nesterov's method)."""
    root = np.sqrt(sigma / L)
    previous = ahead = start
    values, gradients = functions(ahead)
    tolerance = 1e-14 * values.max()
    # A value exceeds the minimum by at most |gradient|^2 / (2 sigma).
    for _ in range(int(80 / root)):
        if np.sum(gradients**2, axis=1).max() <= 2 * sigma * tolerance:
            break
        point = ahead - gradients / L
        previous, ahead = point, point + (1 - root) / (1 + root) * (point - previous)
        values, gradients = functions(ahead)
    if not np.sum(gradients**2, axis=1).max() <= 2e6 * sigma * tolerance:
        raise InputError("risk_least was not found: is the `loss` as smooth and convex as it says?")
    return values
