"""A `Recurrence` in the shape that its upper bound needs: the least of log-convex drives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np
import sympy
from sympy import Expr

from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.calculator.recurrence import Path
from boundkit.terms import Floats
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Definition, Recurrence, Statement
from boundkit.theory.symbols import T

# 1 + x can cancel to 0, and a square root would magnify what was lost beyond any margin.
_UPWARD = replace(FLOAT, compound=lambda x, power: FLOAT.compound(x + 1e-15 * abs(x), power))
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Drive:
    """The drive is the least of `branches`, which are log-convex in T if no `signs` is negative."""

    recurrence: Recurrence
    branches: tuple[Expr, ...]
    signs: tuple[Expr, ...]
    constants: tuple[str, ...]


@lru_cache(maxsize=256)
def drive_of(statement: Statement, part: Recurrence) -> Drive:
    """Sums, products and positive powers keep log-convexity, and commute with a minimum."""
    varying: dict[sympy.Symbol, Expr] = {}
    for earlier in statement.where[: statement.where.index(part)]:
        if earlier.uses & {T, *varying}:
            varying[earlier.symbol] = (
                earlier.expression if isinstance(earlier, Definition) else None
            )
    signs = [part.cross, part.noise, 1 - part.decay, part.decay]
    if sympy.Tuple(*signs).has(T, *varying):
        raise Unsupported(part.successor, "the coefficients of a recurrence cannot depend on T")

    def is_affine(x: Expr) -> bool:
        return not x.has(*varying) and not x.diff(T).has(T)

    def branches(x: Expr) -> Iterator[Expr]:
        if varying.get(x) is not None:
            yield from branches(varying[x])
        elif not x.has(T, *varying):
            signs.append(x)
            yield x
        elif isinstance(x, sympy.Min):
            yield from (branch for term in x.args for branch in branches(term))
        elif x.is_Add or x.is_Mul:
            yield from (x.func(*terms) for terms in product(*map(branches, x.args)))
        elif x.is_Pow and x.exp.is_Number and x.exp > 0:
            yield from (base**x.exp for base in branches(x.base))
        elif x.is_Pow and x.exp.is_Number and is_affine(x.base):
            signs.extend((x.base.diff(T), x.base.subs(T, 0)))
            yield x
        elif x.is_Pow and not x.base.has(T, *varying) and is_affine(x.exp):
            signs.append(x.base)
            yield x
        else:
            raise Unsupported(x, "a recurrence's drive must be plainly log-convex in T")

    terms = tuple(branches(part.drive))
    names = sorted(x.name for x in sympy.Tuple(*signs, *terms).free_symbols - {T})
    return Drive(part, terms, tuple(dict.fromkeys(signs)), tuple(names))


@lru_cache(maxsize=256)
def path_of(drive: Drive, constants: tuple[tuple[str, float], ...]) -> Path | None:
    """The upper bound at these constants; None if they do not give the recurrence its shape."""
    known = {name: np.float64(value) for name, value in constants}
    # 1 - x can round to just below 0 where x is 1.
    if not all(formula(x, FLOAT)(known) >= -_ROUNDING * (1 in x.args) for x in drive.signs):
        return None

    def drives(updates: Floats) -> Floats:
        rows = np.empty((len(drive.branches), len(updates)))
        for row, branch in zip(rows, drive.branches, strict=True):
            row[:] = formula(branch, _UPWARD)(known | {"T": updates})
        return rows

    part = drive.recurrence
    decay, cross, noise = (formula(x, FLOAT)(known) for x in (part.decay, part.cross, part.noise))
    return Path(decay, cross, noise, drives)
