"""The best T, and the leading term of the bound there, for large n.

opt_T and est_T may guide the choice of T. The leading term is that of the whole right side.
"""

from dataclasses import replace

from sympy import Add, Dummy, Expr, Integer, Symbol, factor, log, sqrt

from boundkit.terms import Quantity
from boundkit.theory.leading import Values, leading, minimum
from boundkit.theory.orders import GENERIC, SLACK, Derived
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Definition, Statement
from boundkit.theory.symbols import B, C, H, L, T, est_T, eta, excess_risk, n, opt_T, risk_best


def _noise(low_noise: bool) -> dict[Symbol, Expr]:
    return {risk_best: C / n} if low_noise else {}


def _closed(statement: Statement) -> Statement:
    """For a constant step, with T and eta left to be chosen. Its other symbols are constants."""
    if statement.left != excess_risk or statement.schedule is not None:
        raise Unsupported(f"{statement.id} does not bound the excess risk for a constant step")
    constant = statement.constant_step
    measured = {x.name for x in constant.needed_for(constant.right)} & set(Quantity)
    if measured or not all(isinstance(x, Definition) for x in constant.where):
        raise Unsupported(f"{statement.id} has no closed form, so its rate cannot be derived")
    return replace(
        constant, defaults=tuple(x for x in constant.defaults if x.symbol not in (T, eta))
    )


def _values(statement: Statement, chosen: Values) -> dict[Symbol, Expr]:
    """Its definitions and defaults, in the generic case. B and H stay, where they are constants."""
    closed = _closed(statement)
    parts = (x for x in (*closed.defaults, *closed.where) if isinstance(x, Definition))
    varying = {x for x in (B, H) if closed.needed_for(x) & {n, T, *chosen}}
    generic = {x: dummy for x, dummy in GENERIC.items() if x not in varying}
    return {x.symbol: x.expression for x in parts} | generic | dict(chosen)


def _bound(statement: Statement, chosen: Values) -> Expr:
    return leading(statement.constant_step.right, n, _values(statement, chosen))


def _require_conditions(statement: Statement, chosen: Values) -> None:
    """Those on n and on what is chosen hold for large n. The others are the rate's own."""
    closed, values = _closed(statement), _values(statement, chosen)
    for condition in closed.conditions:
        if not closed.needed_for(condition) & {n, *chosen}:
            continue
        if condition.rel_op not in ("==", "!="):
            margin = leading((condition.gts - condition.lts).xreplace(chosen), n, values)
            if margin.is_positive or (margin == 0 and condition.rel_op in ("<=", ">=")):
                continue
        raise Unsupported(f"the condition {condition} of {statement.id} may fail for large n")


def _at(statement: Statement, chosen: Values) -> Derived:
    _require_conditions(statement, chosen)
    return Derived(chosen[T], factor(_bound(statement, chosen)), chosen.get(eta, eta))


def balanced(statement: Statement, low_noise: bool) -> Derived:
    """Balance the optimization error against the largest term that grows with T."""
    values = _values(statement, {risk_best: Integer(0)} if low_noise else {})
    terms = [leading(term, T, values) for term in Add.make_args(est_T.xreplace(values))]
    growing = leading(Add(*(term for term in terms if term.has(T))), n, {})
    updates, _ = minimum(leading(opt_T, T, values) + growing, T)
    return _at(statement, {T: updates} | _noise(low_noise))


def logarithmic(statement: Statement, low_noise: bool) -> Derived:
    """Run until the optimization error, by 1 - x <= exp(-x), meets the estimation error.

    That T grows more slowly than any power of n, so the leading term in n is taken first.
    """
    chosen = _noise(low_noise) | {1 - eta * L: SLACK}
    values = _values(statement, chosen)
    scale, power = opt_T.xreplace(values).as_independent(T, as_Add=False)
    base, exponent = power.as_base_exp()
    fall = leading(1 - base, n, values)
    if exponent != T or not fall.is_positive or fall.has(n, T) or leading(scale, n, values).has(T):
        raise Unsupported(f"opt_T of {statement.id} does not fall by a fixed factor per update")
    target = leading(est_T, n, values | {opt_T: Integer(0)}).xreplace({T: Integer(0)})
    ratio = leading(scale, n, values) / target
    if target == 0 or not ratio.as_coeff_exponent(n)[1].is_positive:
        raise Unsupported(f"the best T of {statement.id} is not a logarithm of n")
    left_over = Dummy(positive=True)  # at most 1
    bound = leading(_bound(statement, chosen | {opt_T: left_over * target}), T, {})
    if bound.has(left_over):
        raise Unsupported(f"opt_T of {statement.id} is not negligible at that T")
    updates = log(ratio) / fall
    _require_conditions(statement, {T: updates} | _noise(low_noise))
    return Derived(updates, bound.xreplace({T: updates}))


def one_pass(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n: the default step under low noise, else the best one of order 1/sqrt(n)."""
    if low_noise:
        return _at(statement, {T: n, eta: 1 / (2 * L)} | _noise(low_noise))
    return _best_step(statement, low_noise, n, sqrt(n))


def many_passes(statement: Statement, low_noise: bool) -> Derived:
    """SGD with T = n^2, which brings its optimization error to the order 1/n."""
    return _best_step(statement, low_noise, n**2, n)


def rough(statement: Statement, low_noise: bool) -> Derived:
    """With no smoothness, the runs drift by eta sqrt(T), so the step is smaller and T is n^2."""
    return _best_step(statement, low_noise, n**2, n * sqrt(n))


def rough_with_ridge(statement: Statement, low_noise: bool) -> Derived:
    """The runs stay sqrt(eta) apart, which is of order 1/n at the step that T = n^3 allows."""
    return _best_step(statement, low_noise, n**3, n**2)


def _best_step(statement: Statement, low_noise: bool, updates: Expr, scale: Expr) -> Derived:
    """With the best step of order 1/scale."""
    size, chosen = Dummy(positive=True), {T: updates} | _noise(low_noise)
    best, least = minimum(_bound(statement, chosen | {eta: size / scale}), size)
    _require_conditions(statement, chosen | {eta: best / scale})
    return Derived(updates, least, best / scale)
