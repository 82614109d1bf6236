"""One file for each algorithm: its draws, its update and its output."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from boundkit.algorithms.base import Algorithm
from boundkit.algorithms.draws import Coordinate, Pairs, Pick, Points
from boundkit.algorithms.gd import GD
from boundkit.algorithms.rcd import RCD
from boundkit.algorithms.sgd import SGD, PointwiseSGD
from boundkit.terms import InputError, choice

__all__ = [
    "BUILT_IN",
    "GD",
    "RCD",
    "SGD",
    "Algorithm",
    "Coordinate",
    "Pairs",
    "Pick",
    "Points",
    "PointwiseSGD",
    "among",
    "named",
]

BUILT_IN: tuple[Algorithm, ...] = (RCD(), GD(), SGD(), PointwiseSGD())

_CALL = re.compile(r"([^()]+)\((.*)\)")
_PARAMETER = re.compile(r'\s*(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s,"]+)\s*(?:,|$)')


def named(name: "str | Algorithm", known: Iterable[Algorithm] = BUILT_IN) -> Algorithm:
    """The algorithm that `str` spells so: one of `known`, or its class with other parameters.

    An `Algorithm` stands for itself.
    """
    if isinstance(name, Algorithm):
        return name
    kinds: dict[str, type[Algorithm]] = {}
    for algorithm in known:
        if kinds.setdefault(algorithm.name, type(algorithm)) is not type(algorithm):
            raise InputError(f"two algorithms have the name {algorithm.name}")
    call = _CALL.fullmatch(name) if isinstance(name, str) else None
    kind = kinds[choice("algorithm", call[1] if call else name, kinds)]
    text, parameters = call[2] if call else "", {}
    while given := _PARAMETER.match(text):
        parameters[given[1]], text = _value(given[2]), text[given.end() :]
    keys = [item.name for item in fields(kind)]
    if text or not set(parameters) <= set(keys):
        wanted = ", ".join(f"{key}=..." for key in keys)
        raise InputError(f"`algorithm` must be written as {kind.name}({wanted}); got {name!r}")
    try:
        return kind(**parameters)
    except TypeError as error:  # a parameter is missing, or is of the wrong type
        raise InputError(f"`algorithm` {name!r} cannot be made: {error}") from error


def among(name: "str | Algorithm", allowed: Iterable[Algorithm]) -> Algorithm:
    """The one of `allowed` that is meant, with just its parameters: what a theorem covers."""
    options = tuple(allowed)
    if (algorithm := named(name, options)) not in options:
        listed = ", ".join(map(str, options))
        raise InputError(f"`algorithm` must be one of {listed}; got {str(name)!r}")
    return algorithm


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):  # a word needs no quotes
        return text
