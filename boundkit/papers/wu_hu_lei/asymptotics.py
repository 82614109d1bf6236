"""The best T, and the leading term of the bound there, for large n."""

from sympy import Add, Dummy, Expr, Integer, Symbol, factor, log, sqrt

from boundkit.theory.leading import Values, leading, minimum
from boundkit.theory.orders import GENERIC, SLACK, Derived
from boundkit.theory.statement import Definition, Statement
from boundkit.theory.symbols import C, L, T, est_T, eta, n, opt_T, risk_best

_BOUND = opt_T + est_T
_LOW_NOISE = {risk_best: C / n}


def _values(statement: Statement) -> dict[Symbol, Expr]:
    """Its definitions, but for those of B and H, in the generic case."""
    parts = (x for x in statement.constant_step.where if isinstance(x, Definition))
    return {x.symbol: x.expression for x in parts} | GENERIC


def _bound(values: Values) -> Expr:
    return factor(leading(_BOUND, n, values))


def balanced(statement: Statement, low_noise: bool) -> Derived:
    """Balance the optimization error against the largest term that grows with T."""
    values = _values(statement)
    quiet = values | ({risk_best: Integer(0)} if low_noise else {})
    terms = [leading(term, T, quiet) for term in Add.make_args(values[est_T])]
    growing = leading(Add(*(term for term in terms if term.has(T))), n, {})
    updates, _ = minimum(leading(opt_T, T, values) + growing, T)
    return Derived(updates, _bound(values | {T: updates} | (_LOW_NOISE if low_noise else {})))


def logarithmic(statement: Statement, low_noise: bool) -> Derived:
    """Run until the optimization error, by 1 - x <= exp(-x), meets the estimation error."""
    values = _values(statement)
    scale, power = values[opt_T].xreplace(GENERIC).as_independent(T)
    estimation = leading(est_T, n, values | {opt_T: Integer(0), 1 - eta * L: SLACK})
    updates = log(scale / estimation.xreplace({T: Integer(0)})) / (1 - power.base)
    return Derived(updates, leading(estimation, T, {}).xreplace({T: updates}))


def one_pass(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n: the default step under low noise, else the best one of order 1/sqrt(n)."""
    if low_noise:
        step = 1 / (2 * L)
        return Derived(n, _bound(_values(statement) | _LOW_NOISE | {T: n, eta: step}), step)
    return _best_step(statement, n, sqrt(n))


def many_passes(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n^2, which brings its optimization error to the order 1/n."""
    return _best_step(statement, n**2, n)


def rough(statement: Statement, low_noise: bool) -> Derived:
    """With no smoothness, the runs drift by eta sqrt(T), so the step is smaller and T is n^2."""
    return _best_step(statement, n**2, n * sqrt(n))


def rough_with_ridge(statement: Statement, low_noise: bool) -> Derived:
    """The runs stay sqrt(eta) apart, which is of order 1/n at the step that T = n^3 allows."""
    return _best_step(statement, n**3, n**2)


def _best_step(statement: Statement, updates: Expr, scale: Expr) -> Derived:
    """With the best step of order 1/scale."""
    size = Dummy(positive=True)
    bound = leading(_BOUND, n, _values(statement) | {T: updates, eta: size / scale})
    best, least = minimum(bound, size)
    return Derived(updates, least, best / scale)
