"""A claim: an inequality that a user types, or the id of a built-in statement."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import sympy
from flint import fmpq
from sympy import Add, Basic, Expr
from sympy.core.relational import Relational

from boundkit.algorithms import RCD, Algorithm, PointwiseSGD, among, named
from boundkit.checks.exact.trial import CONSTANTS, QUANTITIES, measurable
from boundkit.checks.search.grammar import Reader
from boundkit.terms import Assumption, InputError, choice, suggestion
from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.statement import Edition, Statement

ASSUMABLE = (Assumption.CONVEX, Assumption.STRONGLY_CONVEX)
MOST_CONDITIONS = 20

_CONSTANTS = {name: getattr(sym, name) for name in CONSTANTS if name != "L_coordinate"}
_MEASURED = {str(name): getattr(sym, name) for name in QUANTITIES}
_PLAIN_FACTOR = "the claim's free constant C must be a plain factor of a term on the larger side"
_SMALL_STEP = sympy.Le(sym.eta, 1 / sym.L, evaluate=False)


@dataclass(frozen=True, eq=False, repr=False)
class Claim(Statement):
    """`domain` is what the measured quantities must meet for both sides to have a value."""

    domain: tuple[Relational, ...] = ()

    @property
    def has_constant(self) -> bool:
        return bool(self.right.has(sym.C) or self.left.has(sym.C))

    def at_constant(self, value: fmpq) -> "Claim":
        chosen = {sym.C: sympy.Rational(int(value.p), int(value.q))}
        return replace(self, left=self.left.xreplace(chosen), right=self.right.xreplace(chosen))

    def solved_for_constant(self) -> "Claim":
        """The sides a and b for which the claim says a <= C b."""
        room = self.right - self.left
        return replace(self, left=-room.xreplace({sym.C: sympy.S.Zero}), right=room.diff(sym.C))


def parse_claim(
    text: str,
    assume: str | None = None,
    where: str | Iterable[str] = (),
    algorithm: str | None = None,
    name: str | None = None,
    *,
    free_constant: bool = False,
) -> Claim:
    """The statement that `text` makes, or the built-in one that it names.

    An inequality is about `algorithm` (by default RCD) on smooth convex losses, with a constant
    eta <= 1/L. `assume` and `where` narrow that.
    """
    is_id = isinstance(text, str) and re.fullmatch(r"[\w.]+", text.strip())
    chosen = None if algorithm is None else named(algorithm)
    claim = _built_in(text.strip(), chosen) if is_id else _typed(text, chosen or RCD())
    if claim.has_constant:
        _require_linear(claim, free_constant)
    assumed = () if assume is None else (choice("assume", assume, ASSUMABLE),)
    return replace(
        claim,
        id=name or claim.id,
        title=name or claim.title,
        assumptions=tuple(dict.fromkeys((*claim.assumptions, *assumed))),
        conditions=tuple(dict.fromkeys((*claim.conditions, *_conditions(where)))),
    )


def as_claim(statement: Statement) -> Claim:
    return Claim(**{field.name: getattr(statement, field.name) for field in fields(statement)})


def _built_in(name: str, algorithm: Algorithm | None) -> Claim:
    if name not in STATEMENTS:
        hint = suggestion(name, STATEMENTS) or "; boundkit show lists the ids"
        raise InputError(f"the claim {name!r:.60} is no inequality and no statement's id{hint}")
    statement = STATEMENTS[name]
    if not measurable(statement):
        raise InputError(
            f"{name} is not about expectations that can be computed exactly for quadratic "
            "losses, so it cannot be searched; boundkit verify checks it"
        )
    algorithms = statement.algorithms
    if algorithm is not None:
        algorithms = (among(algorithm, algorithms),)
    return replace(as_claim(statement), algorithms=algorithms)


def _typed(text: str, algorithm: Algorithm) -> Claim:
    reader = Reader("the claim", {**_MEASURED, **_CONSTANTS, "C": sym.C})
    relation, *more = reader.relations(text)
    if more or relation.rel_op in ("==", "!="):
        raise InputError("the claim must be one inequality; side conditions go in `where`")
    left, right = _balanced(relation.lts, relation.gts)
    if not (left - right).free_symbols - {sym.C} and not _is_measured(left - right):
        raise InputError("the claim says nothing about a problem or a run")
    if any(condition.has(sym.C) for condition in reader.domain):
        raise InputError(_PLAIN_FACTOR)
    pointwise = (Assumption.POINTWISE,) if algorithm == PointwiseSGD() else ()
    return Claim(
        "claim",
        " ".join(text.split()),
        "Claim",
        left,
        right,
        Edition.CLAIM,
        conditions=(_SMALL_STEP, *(x for x in reader.domain if not _is_measured(x))),
        assumptions=(Assumption.SMOOTH, Assumption.CONVEX, *pointwise),
        algorithms=(algorithm,),
        domain=tuple(filter(_is_measured, reader.domain)),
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
    if any(map(_is_measured, found + reader.domain)):
        raise InputError(f"`where` can only speak of {', '.join(_CONSTANTS)}")
    return found + reader.domain


def _is_measured(expression: Basic) -> bool:
    return bool(expression.has(*_MEASURED.values(), sym.discounted_risk_sum))


def _require_linear(claim: Claim, allowed: bool) -> None:
    if not allowed:
        raise InputError("only boundkit check takes a free constant C; give the claim a number")
    factor = (claim.right - claim.left).diff(sym.C)
    if factor.has(sym.C, sympy.Derivative) or factor.is_nonpositive:
        raise InputError(_PLAIN_FACTOR)
