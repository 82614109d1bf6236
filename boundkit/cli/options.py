"""The flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]


def stack(*options: Decorator) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def paper_option(command: _Command) -> _Command:
    """Adds `paper`, a tuple of paths, which `api.papers.library` takes as it is."""
    return click.option(
        "--paper",
        type=click.Path(path_type=Path, readable=False),
        multiple=True,
        metavar="FILE.py",
        help="Run this Python file, and add the papers that it defines. May be repeated.",
    )(command)


def format_option(command: _Command) -> _Command:
    """Adds `kind`."""
    kinds = click.Choice(["table", "json", "csv", "markdown", "latex"])
    return click.option("--format", "kind", type=kinds, default="table")(command)


def run_options(command: _Command) -> _Command:
    """Adds `out`, `workers` and `scheduler`, for a long study."""
    return stack(
        click.option(
            "--out",
            type=click.Path(path_type=Path, readable=False),
            default="out",
            show_default=True,
            metavar="DIR",
            help="Folder for results.json and the reports. An interrupted run resumes from it.",
        ),
        click.option("--workers", type=int, metavar="N", help="Processes.  [default: all cores]"),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    )(command)


def data_options(*, scale: str = "none") -> Callable[[_Command], _Command]:
    """Adds --scale (with this default), and the options of `read_data`; --data is the command's."""
    return stack(
        click.option(
            "--scale",
            type=click.Choice(["none", "unit", "standard"]),
            default=scale,
            show_default=True,
            help="unit divides each row by its Euclidean norm; standard first standardises "
            "the columns.",
        ),
        click.option(
            "--label",
            metavar="COLUMN",
            help="A table's label column: a name, or a position from 1 (-1 is the last). "
            "[default: the one called label, class, target or y, else the last]",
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
        click.option(
            "--one-hot",
            metavar="[COLUMNS]",
            multiple=True,
            is_flag=False,
            flag_value="*",
            callback=lambda context, option, columns: columns or None,
            help="One-hot encode these columns; alone, every column that holds only text.",
        ),
        click.option(
            "--fill", metavar="VALUE", help="For missing cells: mean, median or a number."
        ),
    )
