"""The unknowns of the facts, each with its meaning. Numbers and inner products are expectations."""

from sympy import Expr, Function, Symbol

from boundkit.theory.proofs.algebra import t

MEANINGS: dict[str, str] = {}


def vector(name: str, meaning: str) -> Symbol:
    """A random vector, which occurs only in inner products."""
    return Symbol(_new(name, meaning), commutative=False)


def number(name: str, meaning: str, **sign: bool) -> Symbol:
    return Symbol(_new(name, meaning), real=True, **sign)


def sequence(name: str, meaning: str) -> Expr:
    """A nonnegative number that varies with time, at time t."""
    return Function(_new(name, meaning), nonnegative=True)(t)


def _new(name: str, meaning: str) -> str:
    if name in MEANINGS:
        raise ValueError(f"two unknowns have the name {name}, so a proof would take them for one")
    MEANINGS[name] = meaning
    return name
