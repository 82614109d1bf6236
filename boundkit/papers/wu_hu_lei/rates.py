"""The rates (12), (13), (16) and Table 1, as printed."""

from sympy import log, sqrt

from boundkit.papers.lipschitz import paper as lipschitz
from boundkit.papers.sgd import statements as sgd
from boundkit.papers.wu_hu_lei import theorems
from boundkit.papers.wu_hu_lei.asymptotics import (
    balanced,
    logarithmic,
    many_passes,
    one_pass,
    rough,
    rough_with_ridge,
)
from boundkit.theory.orders import Order, OrderTable
from boundkit.theory.statement import Statement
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
sgd_strongly_convex = Order(
    "sgd.rate.strong",
    "pairwise SGD; strongly convex, smooth",
    "Table 1, citing Lei, Liu and Ying (2021)",
    n,
    1 / (n * sigma),
    sgd.PAIRWISE.strong_excess,
    many_passes,
    note="Only the rate is derived. Our bound is for a constant step, where its optimization "
    "error falls as 1/sqrt(T), so it takes more updates than the printed T.",
    other_steps=True,
)


_POINTS, _PAIRS = "Table 1, citing Lei and Ying (2020)", "Table 1, citing Lei, Liu and Ying (2021)"
_RIDGE = (
    "Our bound is for a Lipschitz loss plus a ridge, as no loss is both Lipschitz and strongly "
    "convex on the whole space. Its step is constant, so it takes more updates than the printed T."
)


def _smooth_rows(prefix: str, bound: Statement, source: str, noise: str) -> list[Order]:
    name = bound.algorithms[0].title
    smooth, quiet = f"{name}; convex, smooth", f"{name}; convex, smooth, F(w*) = {noise}"
    return [
        Order(f"{prefix}.rate", smooth, source, n, 1 / sqrt(n), bound, one_pass),
        Order(f"{prefix}.rate.low_noise", quiet, source, n, 1 / n, bound, one_pass, low_noise=True),
    ]


_ROWS = (
    *_smooth_rows("sgd.pointwise", sgd.POINTWISE.excess, _POINTS, "0 (derived for C/n)"),
    Order(
        "lipschitz.pointwise.rate",
        "pointwise SGD; convex, Lipschitz, smooth",
        _POINTS,
        n,
        1 / sqrt(n),
        lipschitz.pointwise_excess,
        one_pass,
    ),
    Order(
        "lipschitz.pointwise.ridge.rate",
        "pointwise SGD; strongly convex, Lipschitz, smooth",
        _POINTS,
        n,
        1 / (n * sigma),
        lipschitz.pointwise_ridge_excess,
        many_passes,
        note=_RIDGE,
        other_steps=True,
    ),
    *_smooth_rows("sgd", sgd.PAIRWISE.excess, _PAIRS, "C/n"),
    Order(
        "lipschitz.rate",
        "pairwise SGD; convex, Lipschitz",
        _PAIRS,
        n**2,
        1 / sqrt(n),
        lipschitz.excess,
        rough,
    ),
    sgd_strongly_convex,
    Order(
        "lipschitz.ridge.rate",
        "pairwise SGD; strongly convex, Lipschitz",
        _PAIRS,
        n**2,
        1 / (n * sigma),
        lipschitz.ridge_excess,
        rough_with_ridge,
        note=_RIDGE,
        other_steps=True,
    ),
    convex,
    low_noise,
    strongly_convex,
)

TABLE1 = OrderTable(
    "table1",
    "Table 1 of the paper: orders of the expected excess risk. It credits pointwise SGD to Lei "
    "and Ying (2020) and pairwise SGD to Lei, Liu and Ying (2021). The derived constants are "
    "boundkit's own.",
    _ROWS,
)
