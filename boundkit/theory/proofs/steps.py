"""The steps that a certificate is made of. They are data: `checker` gives them their meaning."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any

from sympy import Expr, Symbol, sqrt

from boundkit.algorithms import Algorithm
from boundkit.terms import Assumption
from boundkit.theory.proofs.algebra import Claim, defined, dot, norm2, t
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.statement import Statement, Steps
from boundkit.theory.symbols import T

# As a slack: whatever the premises leave over. As it is, expanded or factored, it shows its sign.
REST = Symbol("the rest")


class Kind(StrEnum):
    """Why a fact may be used, if not as an instance of a `Rule`."""

    CONVENTION = "convention"  # the meaning of a symbol, or the algorithm's update
    ASSUMPTION = "assumption"  # an assumption of the statement at named points, averaged
    LEMMA = "lemma"  # a proved lemma, applied and averaged by a function of `lemmas`


@dataclass(frozen=True)
class Fact:
    """Taken on trust, for a statement that has these assumptions, algorithms and steps.

    What is `provided` must be among the statement's conditions, or `given` to its `Use`.
    """

    name: str
    kind: Kind | Rule
    claim: Claim
    assumptions: tuple[Assumption, ...]
    algorithms: tuple[Algorithm, ...]
    steps: Steps = Steps.ANY
    provided: tuple[Claim, ...] = ()


class FactList(list[Fact]):
    def about(self, algorithms: tuple[Algorithm, ...]) -> Callable[..., Fact]:
        """A function that makes a fact about these algorithms, and lists it."""

        def fact(
            name: str, kind: Kind | Rule, claim: Claim, *needs: Assumption, **options: Any
        ) -> Fact:
            self.append(Fact(name, kind, claim, needs, algorithms, **options))
            return self[-1]

        return fact


@dataclass(frozen=True, eq=False)
class Step:
    """`given` are earlier steps that show the signs of multipliers, denominators and radicands."""

    _: KW_ONLY
    given: tuple["Premise", ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.given, tuple | list):
            raise TypeError("`given` must be a tuple of steps")


Premise = Fact | Step
Multiples = Mapping[Premise, Expr]


@dataclass(frozen=True, eq=False)
class Use(Step):
    """A fact, or a proved statement at the values in `choose` of its own parameters.

    Its conditions are the statement's, or among `given`. A plain fact is a premise by itself.
    """

    source: Statement | Fact
    choose: Mapping[Symbol, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.source, Statement | Fact):
            raise TypeError("Use takes a fact or a Statement, such as show(id).statement")


@dataclass(frozen=True, eq=False)
class Condition(Step):
    """One of the statement's conditions."""

    claim: Claim


@dataclass(frozen=True, eq=False)
class Unfold(Step):
    """The statement's definition of a symbol, or of its recurrence at time 0 or t + 1."""

    symbol: Symbol
    time: Expr = t


@dataclass(frozen=True, eq=False)
class AtMost(Step):
    """A symbol that is defined as a minimum is at most `branch`, one of the terms."""

    symbol: Symbol
    branch: Expr


@dataclass(frozen=True, eq=False)
class AtLeast(Step):
    """`lower` is below a symbol, since one of `cases` puts it below each of the symbol's terms."""

    name: str
    lower: Expr
    symbol: Symbol
    cases: tuple[Premise, ...]
    strict: bool = False
    time: Expr = t


@dataclass(frozen=True, eq=False)
class Suppose(Step):
    """A hypothesis, which stays open until an induction or a case closes it."""

    claim: Claim


@dataclass(frozen=True, eq=False)
class Square(Step):
    """0 <= |value|^2, for a vector or a number."""

    value: Expr


@dataclass(frozen=True, eq=False)
class Schwarz(Step):
    """<u, v> <= |u| |v|."""

    u: Expr
    v: Expr


@dataclass(frozen=True, eq=False)
class Root(Step):
    """sqrt(x) <= sqrt(y), from 0 <= x <= y."""

    premise: Premise


@dataclass(frozen=True, eq=False)
class Unsquare(Step):
    """x <= y, from x^2 <= y^2 and 0 <= y."""

    premise: Premise
    x: Expr
    y: Expr


@dataclass(frozen=True, eq=False)
class Tangent(Step):
    """exp(x) (1 + y - x) <= exp(y)."""

    x: Expr
    y: Expr


@dataclass(frozen=True, eq=False)
class At(Step):
    """A claim that holds for every t, at one time."""

    premise: Premise
    time: Expr


@dataclass(frozen=True, eq=False)
class Combine(Step):
    """The claim's margin is `slack` plus these multiples of the premises' margins, exactly.

    The slack and the multiples of inequalities are nonnegative. With no claim, the step is the
    last of a certificate, and its claim is the statement itself.
    """

    name: str
    claim: Claim | None
    by: Multiples = field(default_factory=dict)
    slack: Expr = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.by, Mapping):
            raise TypeError("the premises must be a dict that gives each its multiple")


@dataclass(frozen=True, eq=False)
class Induction(Step):
    """The claim for every t: `base` shows it at 0, and `step`, supposing it, at t + 1."""

    name: str
    claim: Claim
    base: Premise
    step: Premise


def conclude(by: Multiples, slack: Expr = 0, given: tuple[Premise, ...] = ()) -> Combine:
    return Combine("the statement", None, by, slack, given=given)


def induction(
    name: str,
    claim: Claim,
    *,
    base: Multiples,
    step: Multiples,
    keep: Expr = 1,
    base_slack: Expr = 0,
    slack: Expr = 0,
    given: tuple[Premise, ...] = (),
) -> Induction:
    """An induction whose step adds `keep` times the hypothesis to the multiples in `step`."""
    first = Combine(f"{name}: at the start", claim.at(0), base, base_slack, given=given)
    by = {Suppose(claim, given=given): keep, **step}
    further = Combine(f"{name}: one more update", claim.at(t + 1), by, slack, given=given)
    return Induction(name, claim, first, further, given=given)


def evident(name: str, claim: Claim, *given: Premise) -> Combine:
    """A claim whose margin shows its own sign."""
    return Combine(name, claim, slack=claim.margin, given=given)


def nonnegative(name: str, small: Expr, large: Expr, premise: Premise) -> Combine:
    """0 <= large, from the premise small <= large, where `small` is plainly nonnegative."""
    return Combine(f"{name} is nonnegative", Claim(0, "<=", large), {premise: 1}, small)


def sign_of(symbol: Symbol, *given: Premise, strict: bool = False) -> Combine:
    """0 <= a defined symbol at time T, as its definition shows once the `given` signs are known."""
    claim = Claim(0, "<" if strict else "<=", defined(symbol, T))
    name = f"{symbol} is {'positive' if strict else 'nonnegative'}"
    return Combine(name, claim, {Unfold(symbol, T, given=given): -1}, REST, given=given)


def schwarz(
    u: Expr,
    v: Expr,
    bounds: tuple[tuple[Premise, Expr], tuple[Premise, Expr]],
    given: tuple[Premise, ...] = (),
    time: Expr = t,
) -> Combine:
    """<u, v> <= x y, from the premises |u|^2 <= x^2 and |v|^2 <= y^2, each with its root."""
    (first, x), (second, y) = bounds
    length_u, length_v = sqrt(norm2(u, time)), sqrt(norm2(v, time))
    # A squared norm is a sum of inner products, which does not show its sign.
    squares = Square(u), Square(v)
    given = (*given, *(At(square, time) for square in squares))
    return Combine(
        "Cauchy-Schwarz with upper bounds on both norms",
        Claim(dot(u, v, time), "<=", x * y),
        {
            At(Schwarz(u, v, given=squares), time): 1,
            Unsquare(first, length_u, x, given=given): length_v,
            Unsquare(second, length_v, y, given=given): x,
        },
        given=given,
    )


def describe(step: Premise) -> str:
    match step:
        case Fact() | Combine() | Induction() | AtLeast():
            return step.name
        case Use():
            return describe(step.source) if isinstance(step.source, Fact) else step.source.id
        case Condition():
            return f"the condition {step.claim}"
        case Unfold() | AtMost():
            return f"the definition of {step.symbol}"
    return type(step).__name__.lower()
