"""A faulty step of a derivation, with exact values that meet its premises and not its conclusion.

Such a step does not follow. That alone says nothing of whether its conclusion is true.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr, Rel, S, Symbol, count_ops, expand_log, limit, oo, true

from boundkit.theory.notation import text
from boundkit.theory.proofs.algebra import Claim, may_stand_for
from boundkit.theory.proofs.identities import is_zero

# Values may depend on this. They are then a counter-instance for every m that is large enough.
m = Symbol("m", positive=True, integer=True)


@dataclass(frozen=True, eq=False)
class Flaw:
    name: str
    premises: tuple[Claim, ...]
    conclusion: Claim
    values: Mapping[Symbol, Expr]

    def instance(self, claim: Claim) -> Claim:
        valued = claim.replace(self.values)
        return Claim(expand_log(valued.left), claim.relation, expand_log(valued.right))

    def is_confirmed(self) -> bool:
        """The premises certainly hold at the values, and the conclusion certainly fails."""
        if not all(may_stand_for(S(value), symbol) for symbol, value in self.values.items()):
            return False
        for claim in map(self.instance, self.premises):
            tight = claim.relation != "<" and is_zero(claim.margin)
            if not tight and Rel(claim.left, claim.right, claim.relation) is not true:
                return False
        wrong = self.instance(self.conclusion)
        if not wrong.margin.has(m):
            return bool(wrong.margin.is_negative)
        return bool(wrong.right.is_positive and (self.factor() - 1).is_extended_positive)

    def factor(self) -> Expr:
        """The conclusion's left side over its right, as m grows."""
        wrong = self.instance(self.conclusion)
        return limit(wrong.left / wrong.right, m, oo)

    def explain(self) -> str:
        """The counter-instance in one sentence."""
        wrong = self.instance(self.conclusion)
        # A value that merely repeats a premise's right side is too long to print.
        values = ", ".join(
            f"{x} = {text(S(v))}" for x, v in self.values.items() if count_ops(v) < 10
        )
        if wrong.margin.has(m):
            outcome = f"its conclusion fails by a factor that tends to {text(self.factor())} with m"
        else:
            outcome = f"it concludes {text(wrong.left)} <= {text(wrong.right)}"
        return (
            f"The step of {self.name} does not follow: at {values}, its premises hold "
            f"and {outcome.replace('to oo', 'to infinity')}."
        )
