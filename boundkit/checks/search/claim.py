"""A claim: an inequality that a user types, or the id of a built-in statement."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

import sympy
from flint import fmpq
from sympy import Add, Expr
from sympy.core.relational import Relational

from boundkit.algorithms import RCD, SGD, Algorithm, PointwiseSGD, among, named
from boundkit.calculator.grammar import Reader
from boundkit.checks.exact.trial import CONSTANTS, QUANTITIES, is_measured, unsupported
from boundkit.terms import Assumption, InputError, choice, suggestion
from boundkit.theory import printing
from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.statement import Edition, Statement

ASSUMABLE = (Assumption.CONVEX, Assumption.STRONGLY_CONVEX)
MOST_CONDITIONS = 20

_CONSTANTS = {name: getattr(sym, name) for name in CONSTANTS if name != "L_coordinate"}
_MEASURED = {str(name): getattr(sym, name) for name in QUANTITIES}
_PLAIN_FACTOR = "the claim's free constant C must be a plain factor of a term on the larger side"
_SMALL_STEP = sympy.Le(sym.eta, 1 / sym.L, evaluate=False)
_ALWAYS = (
    sym.n >= 2,
    sympy.Ge(sym.d, 1, evaluate=False),
    sympy.Ge(sym.T, 1, evaluate=False),
    sym.sigma <= sym.L,
)


@dataclass(frozen=True, eq=False, repr=False)
class Claim(Statement):
    """`domain` is what the measured quantities must meet for both sides to have a value."""

    domain: tuple[Relational, ...] = ()


def has_constant(claim: Statement) -> bool:
    return bool(claim.right.has(sym.C) or claim.left.has(sym.C))


def at_constant(claim: Statement, value: fmpq) -> Statement:
    chosen = {sym.C: sympy.Rational(int(value.p), int(value.q))}
    return replace(claim, left=claim.left.xreplace(chosen), right=claim.right.xreplace(chosen))


def solved_for_constant(claim: Statement) -> Statement:
    """The sides a and b for which the claim says a <= C b."""
    room = claim.right - claim.left
    return replace(claim, left=-room.xreplace({sym.C: sympy.S.Zero}), right=room.diff(sym.C))


def parse_claim(
    text: str,
    assume: str | None = None,
    where: str | Iterable[str] = (),
    algorithm: str | None = None,
    name: str | None = None,
    *,
    pointwise: bool = False,
    free_constant: bool = False,
) -> Statement:
    """The statement that `text` makes, or the built-in one that it names.

    An inequality is about `algorithm` (by default RCD) on smooth convex pairwise losses, with a
    constant eta <= 1/L. `assume`, `where` and `pointwise` narrow that.
    """
    is_id = isinstance(text, str) and re.fullmatch(r"[\w.]+", text.strip())
    chosen = None if algorithm is None else named(algorithm)
    if is_id:
        claim = _built_in(text.strip(), chosen)
    elif pointwise and type(chosen) is SGD:  # on such losses, SGD draws points
        claim = _typed(text, PointwiseSGD(**chosen.parameters))
    else:
        claim = _typed(text, chosen or RCD())
    if has_constant(claim):
        _require_linear(claim, free_constant)
    assumed = [] if assume is None else [choice("assume", assume, ASSUMABLE)]
    assumed += [Assumption.POINTWISE] if pointwise else []
    claim = replace(
        claim,
        id=name or claim.id,
        source=name or claim.source,
        assumptions=tuple(dict.fromkeys((*claim.assumptions, *assumed))),
        conditions=tuple(dict.fromkeys((*claim.conditions, *_conditions(where)))),
    )
    if reason := unsupported(at_constant(claim, fmpq(1))):
        raise InputError(f"{claim.id} cannot be searched: {reason}")
    _require_compatible(claim)
    return claim


def _built_in(name: str, algorithm: Algorithm | None) -> Statement:
    if name not in STATEMENTS:
        hint = suggestion(name, STATEMENTS) or "; boundkit show lists the ids"
        raise InputError(f"the claim {name!r:.60} is no inequality and no statement's id{hint}")
    statement = STATEMENTS[name]
    if algorithm is None or not statement.algorithms:
        return statement
    return replace(statement, algorithms=(among(algorithm, statement.algorithms),))


def _typed(text: str, algorithm: Algorithm) -> Statement:
    reader = Reader("the claim", {**_MEASURED, **_CONSTANTS, "C": sym.C})
    relation, *more = reader.relations(text)
    if more or relation.rel_op in ("==", "!="):
        raise InputError("the claim must be one inequality; side conditions go in `where`")
    left, right = _balanced(relation.lts, relation.gts)
    if not (left - right).free_symbols - {sym.C} and not is_measured(left - right):
        raise InputError("the claim says nothing about a problem or a run")
    if any(condition.has(sym.C) for condition in reader.domain):
        raise InputError(_PLAIN_FACTOR)
    pointwise = (Assumption.POINTWISE,) if algorithm.pointwise else ()
    return Claim(
        "claim",
        " ".join(text.split()),
        "Claim",
        left,
        right,
        Edition.CLAIM,
        conditions=(_SMALL_STEP, *(x for x in reader.domain if not is_measured(x))),
        assumptions=(Assumption.SMOOTH, Assumption.CONVEX, *pointwise),
        algorithms=(algorithm,),
        domain=tuple(filter(is_measured, reader.domain)),
    )


def _balanced(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """a - b <= 0 as a <= b, which has a ratio for the search to raise."""
    if left != 0 and right != 0:
        return left, right
    terms = Add.make_args(left - right)
    below = Add(*(-term for term in terms if term.as_coeff_Mul()[0] < 0))
    return left - right + below, below


def _conditions(where: str | Iterable[str]) -> list[Relational]:
    texts = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    reader = Reader("`where`", {**_MEASURED, **_CONSTANTS})
    found = [x for text in texts[: MOST_CONDITIONS + 1] for x in reader.relations(text)]
    if len(found) > MOST_CONDITIONS:
        raise InputError(f"`where` can have at most {MOST_CONDITIONS} conditions")
    if any(map(is_measured, found + reader.domain)):
        raise InputError(f"`where` can only speak of {', '.join(_CONSTANTS)}")
    return found + reader.domain


def _require_compatible(claim: Statement) -> None:
    """Refuse two conditions that plainly exclude each other. The search finds other cases."""
    ratios = [  # each is at most 1
        (condition, small / large)
        for condition in (*claim.constant_step.conditions, *_ALWAYS)
        for small, large in _orderings(condition)
        if small.is_nonnegative and large.is_positive
    ]
    for (first, a), (second, b) in product(ratios, repeat=2):
        strict = bool({first.rel_op, second.rel_op} & {"<", ">"})
        if (a * b).is_number and (a * b > 1 or (strict and a * b == 1)):
            both = " and ".join(dict.fromkeys(map(condition_text, (first, second))))
            raise InputError(f"the claim's class of problems is empty: none has {both}")


def _orderings(condition: Relational) -> list[tuple[Expr, Expr]]:
    """The pairs (a, b) for which it says that a <= b."""
    if condition.rel_op == "==":
        return [condition.args, condition.args[::-1]]
    return [] if condition.rel_op == "!=" else [(condition.lts, condition.gts)]


def condition_text(condition: Relational) -> str:
    return f"{printing.text(condition.lhs)} {condition.rel_op} {printing.text(condition.rhs)}"


def _require_linear(claim: Statement, allowed: bool) -> None:
    if not allowed:
        raise InputError("only boundkit check takes a free constant C; give the claim a number")
    factor = (claim.right - claim.left).diff(sym.C)
    if factor.has(sym.C, sympy.Derivative) or factor.is_nonpositive:
        raise InputError(_PLAIN_FACTOR)
