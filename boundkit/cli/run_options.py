"""The flags that every long study takes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def run_options(command: _Command) -> _Command:
    """Adds `out`, `workers` and `scheduler`."""
    options = (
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
    )
    for option in reversed(options):
        command = option(command)
    return command
