"""A rate as a paper prints it, O(.), beside the one that is derived from an explicit bound."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from sympy import Dummy, Expr, limit, nan, oo, zoo

from boundkit.theory.statement import Statement
from boundkit.theory.symbols import B, G, H, L, eta, n, radius, risk_best, risk_start, sigma

# Rates are for the generic case, in which none of these is 0 and eta L < 1.
GENERIC = {x: Dummy(x.name, positive=True) for x in (B, G, H, sigma, radius, risk_best, risk_start)}
SLACK = Dummy("slack", positive=True)  # 1 - eta L


@dataclass(frozen=True)
class Derived:
    """After `updates` updates of size `step`, the bound is `excess_risk` (1 + o(1)) as n grows."""

    updates: Expr
    excess_risk: Expr
    step: Expr = eta


@dataclass(frozen=True)
class Order:
    """The printed orders of T and of the excess risk. With `low_noise`, F(w*) = C/n.

    `derive` takes them from `statement`, in the `GENERIC` symbols. Without it they are only quoted.
    With `other_steps` the printed T is for steps that the statement does not cover.
    """

    id: str
    title: str
    source: str
    printed_updates: Expr
    printed: Expr
    statement: Statement | None = None
    derive: Callable[[Statement, bool], Derived] | None = None
    erratum: str = ""
    low_noise: bool = False
    note: str = ""
    other_steps: bool = False

    @cached_property
    def derived(self) -> Derived | None:
        if self.derive is None or self.statement is None:
            return None
        found = self.derive(self.statement, self.low_noise)
        named = {dummy: x for x, dummy in GENERIC.items()} | {SLACK: 1 - eta * L}
        return Derived(*(x.xreplace(named) for x in vars(found).values()))

    @cached_property
    def agrees_in_n(self) -> bool:
        """Whether the derived excess risk, and T for the same steps, have the printed orders."""
        if self.derived is None:
            return False
        ratios = [self.derived.excess_risk / self.printed]
        ratios += [self.derived.updates / self.printed_updates] * (not self.other_steps)
        limits = [limit(x.xreplace(GENERIC | {1 - eta * L: SLACK}), n, oo) for x in ratios]
        return not any(x.has(oo, -oo, zoo, nan, n) or x.is_nonpositive for x in limits)


@dataclass(frozen=True)
class OrderTable:
    """A paper's table of rates, which `show ID` prints."""

    id: str
    caption: str
    rows: tuple[Order, ...]
