"""The best T, and the leading term of the bound there, as sympy derives them for large n."""

from functools import cache

from sympy import Add, Dummy, Expr, Integer, Symbol, factor, log, solve, sqrt

from boundkit.theory.orders import GENERIC, SLACK, Derived
from boundkit.theory.statement import Definition, Statement
from boundkit.theory.symbols import B, C, H, L, T, est_T, eta, n, opt_T, risk_best

_LOW_NOISE = {GENERIC[risk_best]: C / n}


@cache
def _terms(statement: Statement) -> tuple[Expr, Expr]:
    """The optimization and the estimation error, with all but B and H written out."""
    known: dict[Symbol, Expr] = {}
    for part in statement.constant_step.where:
        if isinstance(part, Definition) and part.symbol not in (B, H):
            known[part.symbol] = part.expression.xreplace(known)
    return known[opt_T].xreplace(GENERIC), known[est_T].xreplace(GENERIC)


def _leading(expression: Expr, large: Symbol) -> Expr:
    small = Dummy(positive=True)
    term = expression.xreplace({large: 1 / small}).as_leading_term(small)
    return factor(term.xreplace({small: 1 / large}))


def _minimiser(expression: Expr, variable: Symbol) -> Expr:
    x = Dummy(positive=True)
    (root,) = solve(expression.xreplace({variable: x}).diff(x), x)
    return root


def balanced(statement: Statement, low_noise: bool) -> Derived:
    """Balance the optimization error against the largest term that grows with T."""
    optimization, estimation = _terms(statement)
    noise = {GENERIC[risk_best]: Integer(0)} if low_noise else {}
    terms = [_leading(term, T) for term in Add.make_args(estimation.xreplace(noise))]
    growing = _leading(Add(*(term for term in terms if term.has(T))), n)
    updates = _minimiser(_leading(optimization, T) + growing, T)
    bound = (optimization + estimation).xreplace(_LOW_NOISE if low_noise else {})
    return Derived(updates, _leading(bound.xreplace({T: updates}), n))


def logarithmic(statement: Statement, low_noise: bool) -> Derived:
    """Run until the optimization error, by 1 - x <= exp(-x), meets the estimation error."""
    optimization, estimation = _terms(statement)
    scale, power = optimization.as_independent(T)
    estimation = estimation.xreplace({optimization: Integer(0), 1 - eta * L: SLACK, n - 2: n})
    estimation = _leading(estimation, n)
    x, fall = Dummy(real=True), Dummy(positive=True)
    (updates,) = solve((power.base - 1) * x + fall, x)
    updates = updates.xreplace({fall: log(scale / estimation.xreplace({T: Integer(0)}))})
    return Derived(updates, _leading(estimation, T).xreplace({T: updates}))


def one_pass(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n: the default step under low noise, else the best one of order 1/sqrt(n)."""
    if low_noise:
        bound, step = Add(*_terms(statement)).xreplace({T: n}), 1 / (2 * L)
        return Derived(n, _leading(bound.xreplace(_LOW_NOISE | {eta: step}), n), step)
    return _best_step(statement, n)


def many_passes(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n^2, which brings its optimization error to the order 1/n."""
    return _best_step(statement, n**2)


def rough(statement: Statement, low_noise: bool) -> Derived:
    """With no smoothness, the runs drift by eta sqrt(T), so the step is smaller and T is n^2."""
    return _best_step(statement, n**2, n * sqrt(n))


def rough_with_ridge(statement: Statement, low_noise: bool) -> Derived:
    """The runs stay sqrt(eta) apart, which is of order 1/n at the step that T = n^3 allows."""
    return _best_step(statement, n**3, n**2)


def _best_step(statement: Statement, updates: Expr, scale: Expr | None = None) -> Derived:
    """With the best step of order 1/scale, by default 1/sqrt(T)."""
    scale = scale or sqrt(updates)
    leading = _leading(Add(*_terms(statement)).xreplace({T: updates, eta: eta / scale}), n)
    best = _minimiser(leading, eta)
    return Derived(updates, factor(leading.xreplace({eta: best})), best / scale)
