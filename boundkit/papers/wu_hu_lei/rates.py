"""The rates (12), (13) and (16), as printed."""

from sympy import log, sqrt

from boundkit.papers.wu_hu_lei import theorems
from boundkit.papers.wu_hu_lei.asymptotics import balanced, logarithmic
from boundkit.theory.orders import Order
from boundkit.theory.symbols import L, d, n, sigma

_HIDDEN = (
    "Right in n. The paper treats eta as a constant although eta <= 1/L, which hides a "
    "dependence on L, on the radius and on the starting risk."
)

convex = Order(
    "theorem3.rate",
    "RCD; convex, smooth",
    "Theorem 3, eq. (12)",
    sqrt(n) * d / sqrt(L),
    sqrt(L / n),
    theorems.theorem3_excess_risk,
    balanced,
    _HIDDEN,
)
low_noise = Order(
    "theorem3.rate.low_noise",
    "RCD; convex, smooth, F(w*) = C/n",
    "Theorem 3, eq. (13)",
    n * d / L,
    L / n,
    theorems.theorem3_excess_risk,
    balanced,
    _HIDDEN,
    low_noise=True,
)
strongly_convex = Order(
    "theorem4.rate",
    "RCD; strongly convex, smooth",
    "Theorem 4, eq. (16)",
    d / sigma * log(n * sigma / L),
    L * sqrt(d) / (n * sigma * sqrt(sigma)) * sqrt(log(n * sigma / L)),
    theorems.theorem4_excess_risk,
    logarithmic,
    "The printed T lacks a factor 1/eta, and is positive only if n sigma > L.",
    note=theorems.LEFT_SIDE,
)
