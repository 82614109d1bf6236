"""The flags that describe a setting, which `rate`, `solve` and `show` share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click
import numpy as np

from boundkit.cli.options import data_options, format_option, paper_option

_Command = TypeVar("_Command", bound=Callable[..., Any])
_LONGEST_RANGE = 100_000


def _number(text: str) -> float:
    try:
        return int(text)
    except ValueError:
        return float(text)


class Numbers(click.ParamType[Any]):
    """A number, a list A,B,C, or a range FIRST:LAST[:COUNT] with equal ratios (steps, from 0)."""

    name = "number"

    def __init__(self, *, whole: bool = False) -> None:
        self._whole = whole

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if re.search(r"^\d+,0\d", value):
            self.fail(
                f"a comma makes a list, so write {value!r} with none, or with a decimal point"
            )
        try:
            parts = [[_number(x) for x in part.split(":")] for part in value.split(",")]
            numbers = [x for part in parts for x in (self._range(*part) if part[1:] else part)]
        except (ValueError, TypeError, OverflowError):
            self.fail(f"{value!r} is not a number, a list A,B,C or a range FIRST:LAST:COUNT")
        return numbers if "," in value or ":" in value else numbers[0]

    def _range(self, first: float, last: float, count: float = 10) -> list[float]:
        if (
            not 0 <= first < last < np.inf
            or count != int(count)
            or not 2 <= count <= _LONGEST_RANGE
        ):
            self.fail(
                f"the range {first}:{last}:{count} needs 0 <= FIRST < LAST "
                f"and a COUNT from 2 to {_LONGEST_RANGE}"
            )
        spaced = (np.geomspace if first else np.linspace)(float(first), float(last), int(count))
        rounded = [float(f"{x:.12g}") for x in spaced]
        return list(dict.fromkeys(map(round, rounded))) if self._whole else rounded


def flag(name: str, text: str | None) -> Callable[[_Command], _Command]:
    kind = Numbers(whole=name in ("n", "d", "T"))
    return click.option(f"--{name.replace('_', '-')}", name, type=kind, help=text, hidden=not text)


def _schedule(ctx: click.Context, param: click.Parameter, value: str | None) -> Any:
    if value is None or value[:1].isalpha():
        return value
    return np.atleast_1d(Numbers()(value, param, ctx))


def _parameters(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [text.partition("=") for text in given]
    for name, equals, _ in pairs:
        if not (equals and name.strip().isidentifier()) or name.strip() in _flags(ctx):
            raise click.BadParameter(f"write NAME=VALUE for a parameter of the paper, got {name!r}")
    return {name.strip(): Numbers()(value, param, ctx) for name, _, value in pairs}


def _flags(ctx: click.Context) -> set[str | None]:
    return {option.name for option in ctx.command.params}


SETTING = (
    flag("n", "Sample size."),
    flag("d", "Dimension.  [assumed: 10]"),
    flag("L", "Smoothness of the loss, at most.  [assumed: 1]"),
    flag("sigma", "Strong convexity of each pair's loss, at least.  [default: 0]"),
    flag("eta", "Step size.  [default: 1/(2L); for SGD, the best]"),
    flag("T", "Number of updates.  [default: the optimal one]"),
    flag("risk_start", "Risk at the start, at most.  [assumed: 1]"),
    flag("risk_best", "Risk of the best model, at most.  [default: the risk at the start]"),
    flag(
        "radius",
        "With sigma > 0, the distance to the minimiser, at most.  [default: from sigma]  "
        "With sigma = 0, the models to compete with.  [assumed: 1]",
    ),
    click.option(
        "--schedule",
        callback=_schedule,
        help="constant, sqrt (eta/sqrt(T)), decay (eta/sqrt(t)), or the steps as A,B,C.",
    ),
    paper_option,
    click.option(
        "--set",
        "parameters",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_parameters,
        help="The value of a paper's own parameter. May be repeated.",
    ),
)

RATE = (
    *SETTING,
    flag("G", "Lipschitz constant of the loss less its ridge (sigma/2)|w|^2, at most."),
    click.option("--nonsmooth", is_flag=True, help="The loss has no L.  [G is assumed: 1]"),
    flag(
        "tolerance", "How far above its infimum the bound at the optimal T may be.  [default: 0.01]"
    ),
    flag("delta", "Also bound a single run, with probability 1 - delta. Needs sigma > 0."),
    click.option("--algorithm", metavar="NAME", help="rcd (default), gd, sgd, or a paper's own."),
    click.option(
        "--data", metavar="FILE", help="Derive n, d, L or G, sigma and the starting risk."
    ),
    click.option("--task", type=click.Choice(["auc", "ranking", "metric"]), help="[default: auc]"),
    click.option(
        "--loss", metavar="NAME", help="logistic (default), hinge, squared_hinge, square."
    ),
    flag("ridge", "Adds (ridge/2)|w|^2 to the loss.  [default: 0]"),
    data_options(),
    format_option,
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed."""
    source = click.get_current_context().get_parameter_source
    typed = {
        k: x for k, x in options.items() if source(k) is click.core.ParameterSource.COMMANDLINE
    }
    return dict(typed.pop("parameters", {}), **typed)
