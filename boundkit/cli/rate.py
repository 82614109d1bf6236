from pathlib import Path
from typing import Any

import click

from boundkit.cli.options import stack
from boundkit.cli.setting_options import RATE, given


@click.command("rate")
@stack(*RATE)
@click.option(
    "--bound",
    metavar="BOUND",
    multiple=True,
    help='One more bound to show: "excess_risk <= FORMULA", or a statement\'s id. May be repeated.',
)
@click.option("--plot", metavar="FILE", help="Also draw the bounds, to a .png, .svg or .pdf file.")
def command(kind: str, plot: str | None, **options: Any) -> None:
    """What each theorem guarantees, and when to stop.

    Any number may be a list (100,1000) or a range FIRST:LAST:COUNT (1e3:1e6:4), for a sweep.
    """
    from boundkit.api.rate import rate

    if plot is not None:
        from boundkit.report.figures import format_of

        format_of(Path(plot))  # before a long sweep, not after it
    answer = rate(**given(options))
    if plot is not None:
        answer.plot(plot)
    click.echo(answer.format(kind))
