"""A claim: an inequality that a user types, or a statement, narrowed by the user's options."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import sympy
from flint import fmpq
from sympy import Add, Expr
from sympy.core.relational import Relational

from boundkit.algorithms import RCD, SGD, Algorithm, PointwiseSGD, among, named
from boundkit.calculator.grammar import Reader
from boundkit.checks.exact.needs import CONSTANTS, TYPED, is_measured, unsupported
from boundkit.checks.search.options import (
    Options,
    assumed_words,
    configured,
    with_losses,
    with_max_step,
    with_steps,
)
from boundkit.terms import Assumption, InputError, suggestion
from boundkit.theory import notation, printing
from boundkit.theory import symbols as sym
from boundkit.theory.library import Library
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Definition, Edition, Statement, Steps

MOST_CONDITIONS = 20

_CONSTANTS = {name: symbol for name, symbol in TYPED.items() if name in CONSTANTS}
_PLAIN_FACTOR = "the claim's free constant C must be a plain factor of a term on the larger side"
_DEFAULTS = Options()
_OF_THE_STEPS = {"eta_1": sym.step[1], "eta_T": sym.step[sym.T], "eta_max": sym.eta_max}
_ALWAYS = (
    sym.n >= 2,
    sympy.Ge(sym.d, 1, evaluate=False),
    sympy.Ge(sym.T, 1, evaluate=False),
    sym.sigma <= sym.L,
)


def has_constant(claim: Statement) -> bool:
    return bool(claim.right.has(sym.C) or claim.left.has(sym.C))


def at_constant(claim: Statement, value: fmpq) -> Statement:
    chosen = {sym.C: sympy.Rational(int(value.p), int(value.q))}
    return replace(claim, left=claim.left.xreplace(chosen), right=claim.right.xreplace(chosen))


def solved_for_constant(claim: Statement) -> Statement:
    """The sides a and b for which the claim says a <= C b."""
    room = claim.right - claim.left
    return replace(claim, left=-room.xreplace({sym.C: sympy.S.Zero}), right=room.diff(sym.C))


def needs_curvature(claim: Statement) -> bool:
    """Whether it plainly needs sigma > 0: by an assumption, a condition, or its steps."""
    flat = {sym.sigma: sympy.S.Zero}
    for condition in (x for x in claim.conditions if x.has(sym.sigma)):
        excess = (condition.lhs - condition.rhs).xreplace(flat)
        if excess.is_real and condition.func(excess, 0) is sympy.false:
            return True
    undefined = claim.schedule is not None and claim.schedule.xreplace(flat).has(sympy.zoo)
    return undefined or Assumption.STRONGLY_CONVEX in claim.assumptions


def parse_claim(
    text: str | Statement,
    assume: str | Iterable[str] | None = None,
    where: str | Iterable[str] = (),
    algorithm: str | Algorithm | None = None,
    name: str | None = None,
    *,
    library: Library,
    options: Options = _DEFAULTS,
    free_constant: bool = False,
) -> Statement:
    """The statement that `text` makes, or that it names in `library`, or that it is.

    An inequality is about `algorithm` (by default RCD) on smooth convex pairwise losses, with a
    constant eta <= 1/L. The other arguments change that class.
    """
    chosen = None if algorithm is None else named(algorithm, library.algorithms)
    words, pointwise = assumed_words(assume), bool(options.pointwise)
    if source := stated(text, library):
        claim = _varied(source, chosen, words, options)
    else:
        if pointwise and type(chosen) is SGD:  # on such losses, SGD draws points
            chosen = PointwiseSGD(**chosen.parameters)
        claim = _typed(text, configured(chosen or RCD(), options), words, options)
    if has_constant(claim):
        _require_linear(claim, free_constant)
    claim = replace(_narrowed(claim, where), id=name or claim.id, source=name or claim.source)
    if sym.G in _used(claim) and not source:
        claim = with_losses(claim, [Assumption.LIPSCHITZ], pointwise)
    _require_meaning(claim, words)
    if reason := unsupported(at_constant(claim, fmpq(1))):
        raise InputError(f"{claim.id} cannot be searched: {reason}")
    _require_compatible(claim)
    return claim


def _varied(
    source: Statement, chosen: Algorithm | None, words: list[str], options: Options
) -> Statement:
    """A statement under the options. If they may widen its class, it is no longer its author's."""
    own = (among(chosen, source.algorithms),) if chosen and source.algorithms else source.algorithms
    claim = replace(source, algorithms=tuple(configured(x, options) for x in own))
    claim = with_steps(with_losses(claim, words, bool(options.pointwise)), options.steps)
    if options.max_step is not None:
        claim = with_max_step(claim, options.max_step)
    kinds = list(Steps)  # from the narrowest
    if (
        {*claim.algorithms} <= {*source.algorithms}
        and {*claim.assumptions} >= {*source.assumptions}
        and kinds.index(claim.steps) <= kinds.index(source.steps)
        and source.schedule in (None, claim.schedule)
        and options.max_step is None
    ):
        return claim
    changed = f"Claim ({source.id}, beyond the class that it is stated for)"
    return replace(
        claim, id="claim", source=changed, edition=Edition.CLAIM, erratum="", proof=None, flaw=None
    )


def _used(claim: Statement) -> set[sympy.Symbol]:
    schedule = () if claim.schedule is None else (claim.schedule,)
    whole = sympy.Tuple(claim.left, claim.right, *claim.conditions, *schedule)
    steps = {x: sympy.Dummy() for x in whole.atoms(sympy.Indexed)}  # to sympy, eta[j] holds eta
    return claim.needed_for(whole.xreplace(steps))


def _require_meaning(claim: Statement, words: list[str]) -> None:
    for word, symbol in (("nonsmooth", sym.L), ("nonconvex", sym.sigma)):
        if word in words and symbol in _used(claim):
            raise InputError(f"the claim uses {symbol}, which a {word} loss does not have")
    if Assumption.LIPSCHITZ in claim.assumptions and needs_curvature(claim):
        raise InputError(
            "the claim's class of problems is empty: it needs a Lipschitz loss and sigma > 0, "
            "but with no bound on w, no loss is both Lipschitz and strongly convex"
        )
    if Assumption.LIPSCHITZ in claim.assumptions and sym.risk_least in _used(claim):
        raise InputError("risk_least is computed only if sigma > 0, which no Lipschitz loss has")
    if claim.schedule is not None and sym.eta in _used(claim) - claim.schedule.free_symbols:
        raise InputError("the claim uses eta, which `steps` does not; write eta_t within a sum")


def stated(text: object, library: Library) -> Statement | None:
    """The statement that a claim is or names; None if it is to be read as an inequality."""
    if isinstance(text, Statement):
        return text
    if not isinstance(text, str):
        return None
    name = text.strip()
    if name not in library.statements and re.fullmatch(r"[\w.-]+", name):
        hint = suggestion(name, library.statements) or "; boundkit show lists the ids"
        raise InputError(f"the claim {name!r:.60} is no inequality and no statement's id{hint}")
    return library.statements.get(name)


def _typed(text: object, algorithm: Algorithm, words: list[str], options: Options) -> Statement:
    reader = Reader("the claim", {**TYPED, **_OF_THE_STEPS, "C": sym.C}, sums=True)
    relation, *more = reader.relations(text)
    if more or relation.rel_op in ("==", "!="):
        raise InputError("the claim must be one inequality; side conditions go in `where`")
    left, right = _balanced(relation.lts, relation.gts)
    if not (left - right).free_symbols - {sym.C} and not is_measured(left - right):
        raise InputError("the claim says nothing about a problem or a run")
    if any(x.has(sym.C) for x in (*reader.domain, *(left - right).atoms(sympy.Sum))):
        raise InputError(_PLAIN_FACTOR)
    claim = Statement(
        "claim",
        " ".join(str(text).split()),
        "Claim",
        left,
        right,
        Edition.CLAIM,
        assumptions=(Assumption.SMOOTH, Assumption.CONVEX, Assumption.EACH_CONVEX),
        algorithms=(algorithm,),
        domain=tuple(filter(is_measured, reader.domain)),
    )
    claim = with_losses(claim, words, bool(options.pointwise) or algorithm.pointwise)
    claim = with_steps(claim, options.steps)
    default = "1/L" if Assumption.SMOOTH in claim.assumptions else "none"
    claim = with_max_step(claim, default if options.max_step is None else options.max_step)
    plain = (x for x in reader.domain if not is_measured(x))
    claim = replace(claim, conditions=(*claim.conditions, *plain))
    try:
        _ = claim.constant_step
    except Unsupported as error:  # a sum with no closed form is added up step by step
        if claim.steps is not Steps.CONSTANT:
            raise InputError(f"{error}; give `steps` a formula") from error
        return replace(claim, schedule=sym.eta)
    return claim


def _balanced(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """a - b <= 0 as a <= b, which has a ratio for the search to raise."""
    if left != 0 and right != 0:
        return left, right
    terms = Add.make_args(left - right)
    below = Add(*(-term for term in terms if term.as_coeff_Mul()[0] < 0))
    return left - right + below, below


def _narrowed(claim: Statement, where: str | Iterable[str]) -> Statement:
    """With the conditions of `where`. An equality on a parameter takes the place of its default."""
    own = (*claim.parameters, *claim.free, *(x.symbol for x in claim.defaults))
    parameters = {x.name: x for x in own if x.name not in CONSTANTS}
    defaults, conditions = {x.symbol: x for x in claim.defaults}, list(claim.conditions)
    for condition in _conditions(where, parameters):
        symbol, value = condition.args
        if condition.rel_op != "==" or symbol not in parameters.values():
            conditions.append(condition)
        elif value.has(*parameters.values()) or not sympy.check_assumptions(value, symbol):
            raise InputError(
                f"`where` must give {symbol} a value that has its declared sign and kind, "
                f"and no parameter in it; got {printing.text(value)}"
            )
        elif symbol in defaults:
            defaults[symbol] = Definition(symbol, value)
        else:  # first, as another default may use it
            defaults = {symbol: Definition(symbol, value), **defaults}
    return replace(
        claim, defaults=tuple(defaults.values()), conditions=tuple(dict.fromkeys(conditions))
    )


def _conditions(where: str | Iterable[str], parameters: dict[str, Expr]) -> list[Relational]:
    texts = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    reader = Reader("`where`", TYPED | parameters)
    found = [x for text in texts[: MOST_CONDITIONS + 1] for x in reader.relations(text)]
    if len(found) > MOST_CONDITIONS:
        raise InputError(f"`where` can have at most {MOST_CONDITIONS} conditions")
    if any(map(is_measured, found + reader.domain)):
        raise InputError(f"`where` can only speak of {', '.join(_CONSTANTS | parameters)}")
    return found + reader.domain


def _require_compatible(claim: Statement) -> None:
    """Refuse two conditions that plainly exclude each other. The search finds other cases."""
    form = claim.constant_step
    values = {x.symbol: x.expression for x in form.defaults if x.symbol.name not in CONSTANTS}
    ratios = [  # each is at most 1
        (condition, (small / large).xreplace(values))
        for condition in (*form.conditions, *_ALWAYS)
        for small, large in _orderings(condition)
        if small.is_nonnegative and large.is_positive
    ]
    for (first, a), (second, b) in product(ratios, repeat=2):
        strict = bool({first.rel_op, second.rel_op} & {"<", ">"})
        if (a * b).is_Rational and (a * b > 1 or (strict and a * b == 1)):
            both = " and ".join(dict.fromkeys(map(notation.text, (first, second))))
            at = "".join(f", at {x} = {printing.text(value)}" for x, value in values.items())
            raise InputError(f"the claim's class of problems is empty: none has {both}{at}")


def _orderings(condition: Relational) -> list[tuple[Expr, Expr]]:
    """The pairs (a, b) for which it says that a <= b."""
    if condition.rel_op == "==":
        return [condition.args, condition.args[::-1]]
    return [] if condition.rel_op == "!=" else [(condition.lts, condition.gts)]


def _require_linear(claim: Statement, allowed: bool) -> None:
    if not allowed:
        raise InputError("only boundkit check takes a free constant C; give the claim a number")
    factor = (claim.right - claim.left).diff(sym.C)
    if factor.has(sym.C, sympy.Derivative) or factor.is_nonpositive:
        raise InputError(_PLAIN_FACTOR)
