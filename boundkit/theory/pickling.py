"""How statements and formulas travel to a worker. Nothing that was stored is ever unpickled."""

import copyreg
import pickle
from functools import cache, partial
from typing import Any

import sympy
from sympy.core.relational import Relational


@cache
def received(sent: bytes) -> Any:
    """A worker builds each statement once, however many of its jobs hold it."""
    return pickle.loads(sent)()


# Left alone, sympy would simplify these as it unpickles them.
for _kind in (sympy.Min, sympy.Max, sympy.Piecewise, *Relational.ValidRelationOperator.values()):
    copyreg.pickle(_kind, lambda x: (partial(x.func, evaluate=False), x.args))
