"""`boundkit fit`."""

import warnings
from pathlib import Path
from typing import Any

import click

from boundkit.cli.options import data_options, format_option
from boundkit.cli.setting_options import given


@click.command("fit")
@click.option("--data", metavar="FILE", required=True, help="The training rows.")
@click.option("--test", metavar="FILE", help="Rows to judge the model on, read as --data is.")
@click.option(
    "--scores", metavar="OUT.csv", help="Write the scores of --test or, without it, of --data."
)
@click.option(
    "--task",
    type=click.Choice(["auc", "ranking", "metric"]),
    help="[default: ranking if the file has queries, else auc]",
)
@click.option("--loss", metavar="NAME", help="logistic (default), squared_hinge, square.")
@click.option("--ridge", type=float, help="Adds (ridge/2)|w|^2 to the loss.  [default: 0]")
@click.option("--max-iter", type=int, metavar="N", help="The most steps.  [default: 200]")
@data_options()
@click.option("--plot", metavar="FILE", help="Also draw the path, to a .png, .svg or .pdf file.")
@format_option
def command(kind: str, plot: str | None, **options: Any) -> None:
    """Train a linear model for AUC, ranking or a metric, and test it.

    The columns are always standardised, after any --scale. Training stops when the gradient falls
    to its own noise, which is a heuristic.
    """
    from sklearn.exceptions import ConvergenceWarning

    from boundkit.api.fit import check_output, fit

    if plot is not None:
        from boundkit.report.figures import format_of

        format_of(Path(plot))
        check_output("plot", Path(plot), data=options["data"], test=options["test"])
    # The answer says itself that the steps ran out.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        answer = fit(**given(options))
    if plot is not None:
        answer.plot(plot)
    click.echo(answer.format(kind))
