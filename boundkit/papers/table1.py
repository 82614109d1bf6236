"""Wu, Hu and Lei's Table 1. Its rows for SGD are derived from papers that build on theirs."""

from sympy import sqrt

from boundkit.papers.lipschitz import paper as lipschitz
from boundkit.papers.sgd import paper as sgd
from boundkit.papers.wu_hu_lei import rates
from boundkit.papers.wu_hu_lei.asymptotics import many_passes, one_pass, rough, rough_with_ridge
from boundkit.theory.orders import Order, OrderTable
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import n, sigma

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
    rates.convex,
    rates.low_noise,
    rates.strongly_convex,
)

TABLE1 = OrderTable(
    "table1",
    "Table 1 of the paper: orders of the expected excess risk. It credits pointwise SGD to Lei "
    "and Ying (2020) and pairwise SGD to Lei, Liu and Ying (2021). The derived constants are "
    "boundkit's own.",
    _ROWS,
)
