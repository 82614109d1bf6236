"""A bound with measured values in place of worst-case ones: an estimate, and no guarantee."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Symbol

from boundkit.theory.statement import Definition, Statement

# n^2 rho^2 at the minimiser of F_S, which changes little with n. rho^2 is the mean squared change
# of the gradient when one example is left out.
noise = Symbol("noise", nonnegative=True)
fall = Symbol("fall", nonnegative=True)  # F_S(w_1) - min F_S


@dataclass(frozen=True, eq=False)
class PlugIn:
    """`values` replace inputs or definitions of the statements, and may use `noise` and `fall`."""

    statements: tuple[Statement, ...]
    values: Mapping[Symbol, Expr]

    @cached_property
    def forms(self) -> tuple[Statement, ...]:
        measured = [Definition(*pair) for pair in self.values.items()]
        return tuple(
            replace(
                x,
                where=(*measured, *(part for part in x.where if part.symbol not in self.values)),
                proof=None,
            )
            for x in self.statements
        )
