"""A paper: statements, and what else is particular to them. The toolkit knows none by name."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from sympy import Symbol

from boundkit.algorithms import Algorithm
from boundkit.terms import Assumption, choice
from boundkit.theory.orders import Order, OrderTable
from boundkit.theory.plug_in import PlugIn
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import excess_risk

# Whose work a paper is: one that is under review, this project's, or known results restated.
Origin = Literal["source", "own", "restated"]


@dataclass(frozen=True, eq=False)
class RiskBound:
    """A column of `rate`: the least of these bounds on the excess risk that apply.

    `name` is its key, `title` heads the column, and `words` name it within a sentence.
    """

    name: str
    title: str
    statements: tuple[Statement, ...]
    words: str = ""

    @classmethod
    def of(cls, statement: Statement) -> "RiskBound":
        return cls(statement.id, statement.id, (statement,), f"the bound {statement.id}")

    @property
    def phrase(self) -> str:
        return self.words or self.title

    def covering(self, algorithm: Algorithm) -> list[Statement]:
        return [x for x in self.statements if algorithm in x.algorithms]


@dataclass(frozen=True, eq=False)
class HardProblem:
    """One more problem for the exact checks. checks/exact/family.py explains a `design`."""

    name: str
    algorithm: Algorithm
    design: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class DirectCheck:
    """A statement evaluated exactly on one problem, or by default on each of boundkit's tiny ones.

    `values` gives its symbols' values by name, and `words` name what "reaches 0.3 of the bound".
    """

    statement: Statement
    values: Callable[[], Mapping[str, float]] | None = None
    words: str = ""


@dataclass(frozen=True, eq=False)
class Property:
    """A statement about a function g at two points, which `verify` tests on the built-in losses.

    of: g is the loss of one "pair", the empirical "risk", or that risk along one "coordinate".
    states: the assumption that it spells out. It is then tested where a problem claims that.
    """

    statement: Statement
    of: Literal["pair", "risk", "coordinate"] = "risk"
    states: Assumption | None = None

    def __post_init__(self) -> None:
        choice("of", self.of, ("pair", "risk", "coordinate"))


@dataclass(frozen=True, eq=False)
class Paper:
    """What `--paper FILE.py` looks for in the file.

    citation: its authors, and where it appeared.
    origin: the report of `verify` opens with a verdict on each "source", as a user's paper is.
    order: its statements and rates as it prints them, if that is another order.
    repairs: for a statement that is false, the one that takes its place.
    uses: for a statement, those that its derivation builds on. The report links them.
    parameters: the meaning of each symbol of its own.
    bounds: what `rate` shows; by default, each statement whose left side is the excess risk.
    hard_problems: problems on which its bounds are nearly attained, or fail.
    properties: what `verify` tests on losses; by default, each statement with no algorithm.
    regimes: the rates whose exponents `verify` measures, each under a name.
    showcase: inputs of `rate` at which `verify` sets its bounds beside those of earlier papers.
    plug_in: what `rate --data` evaluates with values that it measures on the file.
    file, checksum: the name and the SHA-256 of the file that it was loaded from.
    """

    id: str
    title: str
    statements: tuple[Statement, ...]
    _: KW_ONLY
    citation: str = ""
    origin: Origin = "source"
    order: tuple[Statement | Order, ...] = ()
    repairs: Mapping[Statement, Statement] = field(default_factory=dict)
    uses: Mapping[Statement, tuple[Statement, ...]] = field(default_factory=dict)
    parameters: Mapping[Symbol, str] = field(default_factory=dict)
    rates: tuple[Order, ...] = ()
    tables: tuple[OrderTable, ...] = ()
    bounds: tuple[RiskBound, ...] | None = None
    hard_problems: tuple[HardProblem, ...] = ()
    direct_checks: tuple[DirectCheck, ...] = ()
    properties: tuple[Property, ...] | None = None
    regimes: Mapping[str, Order] = field(default_factory=dict)
    showcase: tuple[Mapping[str, float], ...] = ()
    plug_in: PlugIn | None = None
    file: str | None = None
    checksum: str | None = None

    @property
    def risk_bounds(self) -> tuple[RiskBound, ...]:
        if self.bounds is not None:
            return tuple(self.bounds)
        return tuple(RiskBound.of(x) for x in self.statements if x.left == excess_risk)

    @property
    def ids(self) -> list[str]:
        return [x.id for x in self.statements] + [x.id for x in self.rates]

    @property
    def tested_properties(self) -> tuple[Property, ...]:
        if self.properties is not None:
            return tuple(self.properties)
        return tuple(Property(x) for x in self.statements if not x.algorithms)

    def __repr__(self) -> str:
        return f"<paper {self.id}>"
