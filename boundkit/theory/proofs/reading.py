"""A statement in a certificate's terms. The checker sees a statement only through this."""

from collections.abc import Iterator
from functools import cache

from sympy import Basic, Dummy, Expr, Indexed, Integer, Min, Piecewise, Symbol, Tuple, true
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from boundkit.algorithms import GD
from boundkit.terms import Assumption, InputError, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.paper import Paper
from boundkit.theory.proofs.algebra import Claim, defined, may_stand_for, sign, t, undefined
from boundkit.theory.proofs.listed import UNKNOWNS
from boundkit.theory.proofs.steps import Fact
from boundkit.theory.statement import Definition, Recurrence, Statement, Steps
from boundkit.theory.validity import require_valid

Known = tuple[Claim, ...]

_ONE_BLOCK = Definition(sym.d, Integer(1))
_COVERED = {
    Steps.CONSTANT: (Steps.CONSTANT,),
    Steps.NONINCREASING: (Steps.CONSTANT, Steps.NONINCREASING),
    Steps.ANY: tuple(Steps),
}


class Rejected(Exception):
    """Something is not shown; the message says what, and why."""


def require(test: object, reason: str, *parts: object) -> None:
    """The `parts` fill the reason's braces only on failure, as sympy is slow to print."""
    if not test:
        raise Rejected(reason.format(*(f"{x!s:.120}" for x in parts)) if parts else reason)


class _Translation:
    """A constant step is a special schedule, and gradient descent is RCD with one block.

    Statements that read alike share one, and so all that it has worked out.
    """

    def __init__(
        self, where: frozenset[Symbol], varying: frozenset[Symbol], one_block: bool, steps: Steps
    ) -> None:
        self._where, self._one_block, self._steps = where, one_block, steps
        self._constants = {defined(x).func for x in where - varying}
        self.read, self.undefined = cache(self._read), cache(self._undefined)

    def _read(self, x: Basic, time: Expr = sym.T) -> Basic:
        if x == sym.T:
            return time
        if x == sym.d and self._one_block:
            return Integer(1)
        is_step = x == sym.eta_max or (isinstance(x, Indexed) and x.base == sym.step)
        if is_step and self._steps is Steps.CONSTANT:
            return sym.eta
        if x in self._where:
            return self.read(defined(x, time))
        if isinstance(x, AppliedUndef) and x.func in self._constants:
            return _rebuilt(x.func, ())
        parts = tuple(self.read(part, time) for part in x.args)
        return x if parts == x.args else _rebuilt(x.func, parts)

    def _undefined(self, expression: Expr, known: Known, time: Expr) -> Expr | None:
        return undefined(expression, known, lambda x: self.read(x, time))


_shared_translation = cache(_Translation)


class Reading:
    """A defined symbol loses its declared sign. It varies with time if its definition does."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        _require_well_formed(statement)
        self.one_block = statement.algorithms == (GD(),) and statement.where[:1] == (_ONE_BLOCK,)
        self.where = {part.symbol: part for part in statement.where[self.one_block :]}
        varying = {sym.T}
        for symbol, part in self.where.items():
            if isinstance(part, Recurrence):
                constant = not Tuple(part.decay, part.cross, part.noise).has(*varying)
                require(constant, "a coefficient of the recurrence {} varies with T", symbol)
            if part.uses & varying:
                varying.add(symbol)
        self._translation = _shared_translation(
            frozenset(self.where), frozenset(varying), self.one_block, statement.steps
        )
        self.read = self._translation.read
        self.conditions: Known = ()
        for condition in statement.conditions:
            self.conditions += (self.relation(condition, self.conditions),)

    def read_claim(self, claim: Claim) -> Claim:
        return Claim(self.read(claim.left), claim.relation, self.read(claim.right))

    def value(self, given: object, known: Known, time: Expr = sym.T) -> Expr:
        """`read`, once each part of what is written is shown to be a real number."""
        require(isinstance(given, int | Expr), "{} is not exact; use sympy.Rational", given)
        expression = given if isinstance(given, Expr) else Integer(given)
        if (part := self._translation.undefined(expression, known, time)) is not None:
            hint = "; use sympy.Rational" if part.is_Float else ""
            raise Rejected(f"{part!s:.80} may be undefined, or not an exact real number{hint}")
        return self.read(expression, time)

    def claim(self, claim: Claim, known: Known, time: Expr = sym.T) -> Claim:
        require(isinstance(claim, Claim), "{} is not a Claim", claim)
        left, right = (self.value(x, known, time) for x in (claim.left, claim.right))
        return Claim(left, claim.relation, right)

    def relation(self, relation: Relational, known: Known, time: Expr = sym.T) -> Claim:
        return self.claim(as_claim(relation), known, time)

    def definition(self, symbol: Symbol) -> Definition | Recurrence:
        require(symbol in self.where, "the statement does not define {}", symbol)
        return self.where[symbol]

    def cases(
        self, symbol: Symbol, known: Known, time: Expr = t
    ) -> Iterator[tuple[Known, list[Expr]]]:
        """Each case of a definition: its condition, if any, and the terms whose least it is."""
        part = self.definition(symbol)
        if isinstance(part, Recurrence):
            raise Rejected(f"{symbol} is a recurrence")
        whole = part.expression
        cases = whole.args if isinstance(whole, Piecewise) else [(whole, true)]
        require(cases[-1][1] is true, "the cases are not exhaustive")
        for value, condition in cases:
            case = () if condition is true else (self.relation(condition, known, time),)
            terms = value.args if isinstance(value, Min) else [value]
            yield case, [self.value(term, known + case, time) for term in terms]

    def require_values(self, known: Known) -> None:
        """Each definition has a value, and the sign that sympy has taken its symbol to have."""
        parts = list(self.where.values())
        for place, part in enumerate(parts):
            time = t if any(isinstance(x, Recurrence) for x in parts[place:]) else sym.T
            try:
                self._require_value(part, tuple(dict.fromkeys(known)), time)
            except Rejected as error:
                raise Rejected(f"the definition of {part.symbol}: {error}") from error
            if part.symbol.is_nonnegative:
                value = self.read(defined(part.symbol, time))
                shown = Claim(0, "<" if part.symbol.is_positive else "<=", value)
                known += (shown, shown.at(sym.T))

    def _require_value(self, part: Definition | Recurrence, known: Known, time: Expr) -> None:
        symbol = part.symbol
        if isinstance(part, Recurrence):
            for x in 1 - part.decay, part.cross, part.noise, part.drive:
                require(sign(self.value(x, known, t), known), "{} may be negative", x)
            fits = may_stand_for(Dummy(nonnegative=True), symbol)
        else:
            cases = list(self.cases(symbol, known, time))
            fits = may_stand_for(self.read(defined(symbol, time)), symbol, known) or all(
                may_stand_for(x, symbol, known + case) for case, terms in cases for x in terms
            )
        require(fits, "it is not shown to have its declared sign; put that among a `given`")

    def misfit(self, source: Fact | Statement) -> str | None:
        """Why something that holds in the setting of `source` need not hold in this one."""
        assumed, about = set(self.statement.assumptions), set(self.statement.algorithms)
        if assumed & {Assumption.STRONGLY_CONVEX, Assumption.EACH_CONVEX}:
            assumed.add(Assumption.CONVEX)
        if assumed >= {Assumption.LIPSCHITZ, Assumption.EACH_CONVEX}:
            assumed.add(Assumption.LIPSCHITZ_PLUS_RIDGE)
        if lacking := set(source.assumptions) - assumed:
            return f"the statement lacks an assumption: {min(lacking).description}"
        if not about <= set(source.algorithms) or bool(about) != bool(source.algorithms):
            return "it is about another algorithm"
        blocks = isinstance(source, Fact) and source.claim.margin.has(sym.d)
        if blocks and GD() in about and not self.one_block:
            return "it holds for gradient descent only with d = 1; see `for_gradient_descent`"
        if self.statement.steps not in _COVERED[source.steps]:
            return f"it needs {source.steps} steps"
        if isinstance(source, Statement) and source.schedule not in (None, self.statement.schedule):
            return f"it needs the steps {source.schedule}"
        return None


@cache
def _rebuilt(function: type[Basic], parts: tuple[Basic, ...]) -> Basic:
    """Statements share most of their steps, and sympy is slow to build an expression."""
    return function(*parts)


def as_claim(relation: Relational) -> Claim:
    match getattr(relation, "rel_op", None):
        case "<" | "<=" | "==":
            return Claim(relation.lhs, relation.rel_op, relation.rhs)
        case ">" | ">=":
            return Claim(relation.rhs, relation.rel_op.replace(">", "<"), relation.lhs)
    raise Rejected(f"the condition {relation} is not one inequality or equation")


def written(statement: Statement) -> Tuple:
    """Each of its formulas."""
    parts = (x for part in (*statement.defaults, *statement.where) for x in vars(part).values())
    return Tuple(statement.left, statement.right, *statement.conditions, *parts)


def _require_well_formed(statement: Statement) -> None:
    """Each symbol means to a certificate what it means to a reader, and to the calculator."""
    try:
        require_valid(Paper("", "", (statement,)))
    except InputError as error:
        raise Rejected(str(error)) from error
    where, whole = {part.symbol for part in statement.where}, written(statement)
    for part in statement.where:
        if isinstance(part, Recurrence):
            needed = {x.name for x in statement.needed_for(part.symbol)}
            require(not needed & set(Quantity), "the recurrence {} uses a measurement", part.symbol)
    for symbol in whole.atoms(Symbol):
        taken = symbol in UNKNOWNS or symbol in (t, sym.rho_T)
        require(not taken, "the name {} has a meaning in certificates; choose another", symbol)
        require(symbol.is_real, "{} must be declared real, nonnegative or positive", symbol)
    require(not whole.atoms(AppliedUndef), "the statement applies a function that has no meaning")
    require(sym.path_risk.label not in where, "the name F is taken; choose another")
    for symbol in statement.free:
        free = symbol not in sym.GIVEN | where and may_stand_for(Dummy(positive=True), symbol)
        require(free, "only a parameter that may be any positive number can be free")
