"""The flags that every command with --data shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def data_options(*, scale: str = "none") -> Callable[[_Command], _Command]:
    """Adds --scale (with this default), --label, --drop and --positive; --data is the command's."""
    options = (
        click.option(
            "--scale",
            type=click.Choice(["none", "unit"]),
            default=scale,
            show_default=True,
            help="With unit, divide each row by its Euclidean norm.",
        ),
        click.option(
            "--label",
            metavar="COLUMN",
            help="A table's label column: a name, or a position from 1 (-1 is the last). "
            "[default: the one called label, class or target, else the last]",
        ),
        click.option(
            "--drop", metavar="COLUMNS", multiple=True, help="Columns to leave out, such as id,3."
        ),
        click.option(
            "--positive",
            metavar="LABELS",
            multiple=True,
            help="The positive labels, such as 7,8. [default: the larger of two]",
        ),
    )

    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
