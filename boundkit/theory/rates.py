"""The rates (12), (13), (16) and Table 1: as printed, and as derived from the explicit bounds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

from sympy import Add, Dummy, Expr, Integer, Symbol, factor, limit, log, oo, solve, sqrt

from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.statement import Definition
from boundkit.theory.symbols import (
    B,
    C,
    H,
    L,
    T,
    d,
    est_T,
    eta,
    n,
    opt_T,
    radius,
    risk_best,
    risk_start,
    sigma,
)

# Rates are for the generic case, in which none of these is 0 and eta L < 1.
_SLACK = Dummy("slack", positive=True)
_GENERIC = {x: Dummy(x.name, positive=True) for x in (B, H, sigma, radius, risk_best, risk_start)}
_NAMED = {dummy: x for x, dummy in _GENERIC.items()} | {_SLACK: 1 - eta * L}
_LOW_NOISE = {_GENERIC[risk_best]: C / n}


@dataclass(frozen=True)
class Derived:
    """After `updates` updates of size `step`, the bound is `excess_risk` (1 + o(1)) as n grows."""

    updates: Expr
    excess_risk: Expr
    step: Expr = eta


@dataclass(frozen=True)
class Rate:
    """A printed order of T and of the excess risk. With no `derive`, it is only quoted."""

    id: str
    title: str
    source: str
    printed_updates: Expr
    printed: Expr
    statement: str = ""
    derive: Callable[[str], Derived] | None = None
    erratum: str = ""

    @cached_property
    def derived(self) -> Derived | None:
        if self.derive is None:
            return None
        found = self.derive(self.statement)
        return Derived(
            *(x.xreplace(_NAMED) for x in (found.updates, found.excess_risk, found.step))
        )

    @cached_property
    def agrees_in_n(self) -> bool:
        """Whether the derived T and excess risk have the printed orders in n."""
        if self.derived is None:
            return False
        pairs = (
            (self.derived.updates, self.printed_updates),
            (self.derived.excess_risk, self.printed),
        )
        generic = _GENERIC | {1 - eta * L: _SLACK}
        limits = [limit((ours / theirs).xreplace(generic), n, oo) for ours, theirs in pairs]
        return not any(x.has(oo, n) or x.is_zero for x in limits)


@cache
def _terms(statement: str) -> tuple[Expr, Expr]:
    """The optimization and the estimation error, with all but B and H written out."""
    known: dict[Symbol, Expr] = {}
    for part in STATEMENTS[statement].constant_step.where:
        if isinstance(part, Definition) and part.symbol not in (B, H):
            known[part.symbol] = part.expression.xreplace(known)
    return known[opt_T].xreplace(_GENERIC), known[est_T].xreplace(_GENERIC)


def _leading(expression: Expr, large: Symbol) -> Expr:
    small = Dummy(positive=True)
    term = expression.xreplace({large: 1 / small}).as_leading_term(small)
    return factor(term.xreplace({small: 1 / large}))


def _minimiser(expression: Expr, variable: Symbol) -> Expr:
    x = Dummy(positive=True)
    (root,) = solve(expression.xreplace({variable: x}).diff(x), x)
    return root


def _balanced(statement: str, *, low_noise: bool = False) -> Derived:
    """Balance the optimization error against the largest term that grows with T."""
    optimization, estimation = _terms(statement)
    noise = {_GENERIC[risk_best]: Integer(0)} if low_noise else {}
    terms = [_leading(term, T) for term in Add.make_args(estimation.xreplace(noise))]
    growing = _leading(Add(*(term for term in terms if term.has(T))), n)
    updates = _minimiser(_leading(optimization, T) + growing, T)
    bound = (optimization + estimation).xreplace(_LOW_NOISE if low_noise else {})
    return Derived(updates, _leading(bound.xreplace({T: updates}), n))


def _logarithmic(statement: str) -> Derived:
    """Run until the optimization error, by 1 - x <= exp(-x), meets the estimation error."""
    optimization, estimation = _terms(statement)
    scale, power = optimization.as_independent(T)
    estimation = estimation.xreplace({optimization: Integer(0), 1 - eta * L: _SLACK, n - 2: n})
    estimation = _leading(estimation, n)
    x, fall = Dummy(real=True), Dummy(positive=True)
    (updates,) = solve((power.base - 1) * x + fall, x)
    updates = updates.xreplace({fall: log(scale / estimation.xreplace({T: Integer(0)}))})
    return Derived(updates, _leading(estimation, T).xreplace({T: updates}))


def _one_pass(statement: str, *, low_noise: bool = False) -> Derived:
    """SGD with T = n: the default step under low noise, else the best one of order 1/sqrt(n)."""
    bound = Add(*_terms(statement)).xreplace({T: n})
    if low_noise:
        step = 1 / (2 * L)
        return Derived(n, _leading(bound.xreplace(_LOW_NOISE | {eta: step}), n), step)
    leading = _leading(bound.xreplace({eta: eta / sqrt(n)}), n)
    best = _minimiser(leading, eta)
    return Derived(n, factor(leading.xreplace({eta: best})), best / sqrt(n))


_HIDDEN = (
    "Right in n. The paper treats eta as a constant although eta <= 1/L, which hides a "
    "dependence on L, on the radius and on the starting risk."
)

convex = Rate(
    "theorem3.rate",
    "RCD; convex, smooth",
    "Theorem 3, eq. (12)",
    sqrt(n) * d / sqrt(L),
    sqrt(L / n),
    "theorem3.excess_risk",
    _balanced,
    _HIDDEN,
)
low_noise = Rate(
    "theorem3.rate.low_noise",
    "RCD; convex, smooth, F(w*) = C/n",
    "Theorem 3, eq. (13)",
    n * d / L,
    L / n,
    "theorem3.excess_risk",
    partial(_balanced, low_noise=True),
    _HIDDEN,
)
strongly_convex = Rate(
    "theorem4.rate",
    "RCD; strongly convex, smooth",
    "Theorem 4, eq. (16)",
    d / sigma * log(n * sigma / L),
    L * sqrt(d) / (n * sigma * sqrt(sigma)) * sqrt(log(n * sigma / L)),
    "theorem4.excess_risk",
    _logarithmic,
    "The printed T lacks a factor 1/eta, and is positive only if n sigma > L.",
)


def _sgd_rows(
    prefix: str, name: str, source: str, noise: str, quoted: list[tuple[str, Expr, Expr]]
) -> list[Rate]:
    bound, source = f"{prefix}.excess_risk", f"Table 1, citing {source}"
    return [
        Rate(f"{prefix}.rate", f"{name}; convex, smooth", source, n, 1 / sqrt(n), bound, _one_pass),
        Rate(
            f"{prefix}.rate.low_noise",
            f"{name}; convex, smooth, F(w*) = {noise}",
            source,
            n,
            1 / n,
            bound,
            partial(_one_pass, low_noise=True),
        ),
        *(Rate("", f"{name}; {case}", source, updates, rate) for case, updates, rate in quoted),
    ]


TABLE1 = (
    *_sgd_rows(
        "sgd.pointwise",
        "pointwise SGD",
        "Lei and Ying (2020)",
        "0 (derived for C/n)",
        [
            ("convex, Lipschitz, smooth", n, 1 / sqrt(n)),
            ("strongly convex, Lipschitz, smooth", n, 1 / (n * sigma)),
        ],
    ),
    *_sgd_rows(
        "sgd",
        "pairwise SGD",
        "Lei, Liu and Ying (2021)",
        "C/n",
        [
            ("convex, Lipschitz", n**2, 1 / sqrt(n)),
            ("strongly convex, smooth", n, 1 / (n * sigma)),
            ("strongly convex, Lipschitz", n**2, 1 / (n * sigma)),
        ],
    ),
    convex,
    low_noise,
    strongly_convex,
)

RATES = {rate.id: rate for rate in TABLE1 if rate.derive}
