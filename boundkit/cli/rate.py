import shlex
from pathlib import Path
from typing import Any

import click

from boundkit.cli.options import stack
from boundkit.cli.setting_options import RATE, given
from boundkit.terms import InputError


@click.command("rate")
@stack(*RATE)
@click.option(
    "--bound",
    metavar="BOUND",
    multiple=True,
    help='One more bound to show: "excess_risk <= FORMULA", or a statement\'s id. May be repeated.',
)
@click.option("--plot", metavar="FILE", help="Also draw the bounds, to a .png, .svg or .pdf file.")
@click.option(
    "--lower", is_flag=True, help="Also give the excess risk that a real problem reaches."
)
@click.option("--witness", metavar="FILE", help="Save that problem, for `check --replay`.")
def command(kind: str, plot: str | None, lower: bool, witness: str | None, **options: Any) -> None:
    """What each theorem guarantees, and when to stop.

    Any number may be a list (100,1000) or a range FIRST:LAST:COUNT (1e3:1e6:4), for a sweep.
    """
    from boundkit.api.rate import Sweep, rate

    if plot is not None:
        from boundkit.report.figures import format_of

        format_of(Path(plot))  # before a long sweep, not after it
    answer = rate(**given(options), lower=lower or witness is not None)
    if witness is not None and isinstance(answer, Sweep):
        raise InputError("`witness` goes with one setting, and not with a sweep")
    if plot is not None:
        answer.plot(plot)
    click.echo(answer.format(kind))
    if witness is not None:
        again = shlex.join(["boundkit", "check", "--replay", str(answer.save_witness(witness))])
        click.echo(f"To confirm the lower bound: {again}", err=kind != "table")
