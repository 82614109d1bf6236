"""The options that set a claim's class of problems: its losses, its algorithm and its steps."""

from collections.abc import Iterable
from dataclasses import fields, replace

import sympy
from pydantic import StrictBool, StrictFloat

from boundkit.algorithms import Algorithm
from boundkit.calculator.grammar import Reader
from boundkit.checks.results import Model, Omissible
from boundkit.terms import Assumption, InputError, choice
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Statement, Steps

ADDED = (Assumption.SMOOTH, Assumption.CONVEX, Assumption.STRONGLY_CONVEX, Assumption.LIPSCHITZ)
DROPPED = {
    "nonsmooth": {Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH},
    "nonconvex": {Assumption.CONVEX, Assumption.EACH_CONVEX, Assumption.STRONGLY_CONVEX},
}
_OF_A_RUN = {x.name: x for x in (sym.n, sym.d, sym.T, sym.L, sym.sigma, sym.G)}


class Options(Model):
    """What the flags, the keywords of `check` and the keys of a study's claim have in common."""

    pointwise: Omissible[StrictBool] = None
    output: Omissible[str] = None
    batch: Omissible[int] = None
    momentum: Omissible[StrictFloat] = None
    steps: Omissible[str] = None
    max_step: Omissible[str] = None


def assumed_words(assume: str | Iterable[str] | None) -> list[str]:
    """Given as a list, or with commas between them."""
    if assume is None:
        return []
    parts = assume.split(",") if isinstance(assume, str) else assume
    listed = parts if isinstance(parts, Iterable) else [parts]
    words = [x.strip() if isinstance(x, str) else x for x in listed]
    return [str(choice("assume", word, (*ADDED, *DROPPED))) for word in words]


def with_losses(claim: Statement, words: list[str], pointwise: bool) -> Statement:
    dropped = {x: word for word in words for x in DROPPED.get(word, ())}
    added = [Assumption(word) for word in words if word not in DROPPED]
    if clash := next((x for x in added if x in dropped), None):
        raise InputError(f"`assume` cannot have both {dropped[clash]} and {clash}")
    added += [Assumption.POINTWISE] * pointwise
    kept = (x for x in claim.assumptions if x not in dropped)
    return replace(claim, assumptions=tuple(dict.fromkeys((*kept, *added))))


def configured(algorithm: Algorithm, options: Options) -> Algorithm:
    given = options.model_dump(include={"output", "batch", "momentum"}, exclude_none=True)
    if lacking := given.keys() - {x.name for x in fields(algorithm)}:
        raise InputError(f"{algorithm.title} takes no `{min(lacking)}`; choose another `algorithm`")
    return replace(algorithm, **given)


def read_schedule(text: str) -> sympy.Expr:
    return Reader("`steps`", _OF_A_RUN | {"eta": sym.eta, "t": sym.j}).formula(text)


def with_steps(claim: Statement, steps: str | None) -> Statement:
    """`steps` is a formula for eta_t, or the name of a kind of sequence."""
    if steps is None:
        return claim
    if steps in list(Steps):
        return replace(claim, steps=Steps(steps), schedule=None)
    kind = Steps.ANY if claim.steps is Steps.CONSTANT else claim.steps
    return replace(claim, steps=kind, schedule=read_schedule(steps))


def with_max_step(claim: Statement, text: str) -> Statement:
    """In place of each condition that the claim has on its steps. "none" sets no limit."""
    kept = [x for x in claim.conditions if not {sym.eta, sym.eta_max} & claim.needed_for(x)]
    if text != "none":
        largest = sym.eta if claim.steps is Steps.CONSTANT else sym.eta_max
        limit = Reader("`max_step`", _OF_A_RUN).formula(text)
        kept.insert(0, sympy.Le(largest, limit, evaluate=False))
    return replace(claim, conditions=tuple(kept))
