"""Which bounds `rate` and `solve` work with, and which of them are proved."""

import re
from collections.abc import Sequence
from typing import Any

import sympy

from boundkit.algorithms import Algorithm, among, named
from boundkit.api.papers import Papers, library
from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.calculator.bounds import Bound, Inapplicable
from boundkit.calculator.grammar import Reader
from boundkit.calculator.setting import INPUTS
from boundkit.report.calculator.rate import Column
from boundkit.report.calculator.setting import DataNote
from boundkit.terms import Assumption, InputError, Quantity, suggestion
from boundkit.theory import symbols as sym
from boundkit.theory.library import unproved
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Edition, Statement

Wanted = str | Statement | Sequence[str | Statement] | None


class Bounds:
    """Those of the papers, and the `asked` ones: each a name, an id, a formula or a statement."""

    def __init__(self, paper: Papers, asked: Wanted, algorithm: str | Algorithm | None) -> None:
        items: Any = [] if asked is None else asked if isinstance(asked, list | tuple) else [asked]
        self.library = library(paper, *items)
        covered = (
            x for y in self.library.bounds.values() for z in y.statements for x in z.algorithms
        )
        # A bound of one's own may be about any algorithm.
        name, known = algorithm or "rcd", self.library.algorithms
        self.algorithm = named(name, known) if items else among(name, dict.fromkeys(covered))
        self.all = dict(self.library.bounds)
        self.asked = [self._add(item) for item in items]

    @property
    def parameters(self) -> dict[str, sympy.Symbol]:
        """The symbols, beyond those of a setting, that a user may give values to.

        A value reaches each bound that has its name, so all must declare the same sign for it.
        """
        statements = (x for y in self.all.values() for x in y.statements)
        open_ = {y: y.symbols - {z.symbol for z in y.where} for y in statements}
        own = (x for y in open_ if not self.library.is_built_in(y) for x in open_[y])
        found = {x.name: x for x in own if x.name not in (*INPUTS, "G", "T", "eta_max", *Quantity)}
        for statement, symbols in open_.items():
            for symbol in symbols:
                if found.get(symbol.name, symbol) != symbol:
                    raise InputError(
                        f"{statement.id} and another bound declare {symbol} differently; "
                        "use one Symbol for both, or two names"
                    )
        return found

    def default(self) -> RiskBound:
        """A user's first bound that covers the algorithm; or else the last built-in one."""
        own = [x for paper in self.library.own for x in paper.risk_bounds]
        built_in = [x for paper in self.library.built_in for x in paper.risk_bounds]
        return self.all[next((x for x in own if x.covering(self.algorithm)), built_in[-1]).name]

    def column(
        self, source: RiskBound, found: Bound | Inapplicable, note: DataNote | None
    ) -> Column:
        if note and note.false_claim:
            found = Inapplicable("needs a loss that meets its claims")
        own = [x for x in source.statements if not self.library.is_built_in(x)]
        doubts = (unproved(x) for x in own if self.algorithm in x.algorithms or not found.applies)
        order = self._paper_order(found) if found.applies else None
        return Column(source, found, bool(own), next(filter(None, doubts), None), order)

    def _paper_order(self, found: Bound) -> float | None:
        """The source's own choice of T, which it gives up to a constant, with that constant 1."""
        setting, forms = found.setting, self.library.forms
        rates = [
            x
            for x in self.library.rates.values()
            if x.statement and not x.other_steps and found.form in forms(x.statement)
        ]
        fitting = [
            x for x in rates if not x.low_noise or setting.risk_best <= setting.L / setting.n
        ]
        if not fitting:
            return None
        updates = max(fitting, key=lambda x: x.low_noise).printed_updates
        order = float(formula(found.form.unfolded(updates), FLOAT)(setting.inputs))
        return order if order > 0 else None

    def _add(self, wanted: str | Statement) -> RiskBound:
        if isinstance(wanted, str) and wanted in self.all:
            return self.all[wanted]
        if isinstance(wanted, str) and re.fullmatch(r"[\w.-]+", wanted):
            if wanted not in self.library.statements:
                hint = suggestion(wanted, [*self.all, *self.library.statements])
                raise InputError(
                    f"`bound` must be one of {', '.join(self.all)}, a statement's id or "
                    f'"excess_risk <= FORMULA"; got {wanted!r:.60}{hint}'
                )
            wanted = self.library.statements[wanted]
        if isinstance(wanted, Statement):
            if wanted.left != sym.excess_risk:
                raise InputError(f"`bound` {wanted.id} is not a bound on excess_risk")
            known = (x for x in self.all.values() if wanted in x.statements)
            found = next(known, RiskBound.of(wanted))
        else:
            names = ("claim", *(f"claim{i}" for i in range(2, len(self.all) + 2)))
            name = next(x for x in names if x not in self.all)
            statement = _typed(wanted, name, self.algorithm)
            found = RiskBound(name, name, (statement,), f"your {name}")
        self.all[found.name] = found
        return found


def _typed(text: object, id: str, algorithm: Algorithm) -> Statement:
    """As for `check`, it is about smooth convex losses and a constant eta <= 1/L."""
    names = {name: getattr(sym, name) for name in ("excess_risk", "T", *INPUTS)}
    reader = Reader("`bound`", names)
    relation, *more = reader.relations(text)
    if (
        more
        or relation.rel_op in ("==", "!=")
        or relation.lts != sym.excess_risk
        or sympy.Tuple(relation.gts, *reader.domain).has(sym.excess_risk)
    ):
        raise InputError(
            '`bound` must read "excess_risk <= FORMULA", with the formula in the inputs'
        )
    return Statement(
        id,
        str(text),
        "Claim",
        relation.lts,
        relation.gts,
        Edition.CLAIM,
        conditions=(sympy.Le(sym.eta, 1 / sym.L, evaluate=False), *reader.domain),
        assumptions=(Assumption.SMOOTH, Assumption.CONVEX),
        algorithms=(algorithm,),
    )
