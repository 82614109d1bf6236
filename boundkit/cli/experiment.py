"""`boundkit experiment`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from boundkit.cli.options import data_options, run_options
from boundkit.terms import InputError


def _setting(flag: str, default: str, text: str, kind: type = float) -> Callable[[Any], Any]:
    """The defaults live in the library, which is too slow to import for --help; a test compares."""
    metavar = "LIST" if kind is str else "N" if kind is int else "X"
    return click.option(flag, type=kind, metavar=metavar, help=f"{text}  [default: {default}]")


@click.command("experiment")
@click.option(
    "--data",
    multiple=True,
    metavar="FILE",
    help="A data file; more may follow.  [default: scikit-learn's breast cancer data]",
)
@click.argument("more", nargs=-1, metavar="")
@data_options(scale="unit")
@_setting("--losses", "hinge,logistic", "Also squared_hinge and square.", str)
@_setting("--etas", "0.05,0.25,1,4", "RCD's steps are these over sqrt(T).", str)
@_setting("--sgd-eta", "0.05", "The eta at which RCD is compared with SGD.")
@_setting("--split", "0.8", "The fraction of the rows that is trained on.")
@_setting("--repeats", "100", "Repeats of the paper's protocol.", int)
@_setting("--passes", "6", "T over the number of training rows.")
@_setting("--checkpoints", "24", "Points on each of the paper's curves.", int)
@_setting("--seed", "0", "Fixes every split and draw.", int)
@_setting("--error-rate", "0.05", "The chance allowed for a wrong interval.")
@_setting("--extra-repeats", "30", "Repeats beyond the paper, or --repeats if fewer; 0: none.", int)
@_setting("--step", "0.5", "Beyond the paper, the step is this over L.")
@_setting("--ridge", "0.1", "The ridge of the strongly convex case.")
@_setting("--radius", "1", "With no ridge, w* is the best model within it.")
@_setting("--holdout", "0.25", "The fraction of the training rows held out to choose T.")
@_setting("--horizon", "50", "The most passes that the holdout may choose.")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
@run_options
def command(
    data: tuple[str, ...],
    more: tuple[str, ...],
    losses: str | None,
    etas: str | None,
    form: str,
    out: Path,
    **settings: Any,
) -> int:
    """Run the paper's stability experiment (Appendix E) on real data.

    It measures how far coupled runs (the same draws, on samples that differ in one example) drift
    apart, judges the paper's remarks, compares RCD, GD and SGD fairly, sets the bounds beside the
    truth, and tries the recommended T against a holdout.
    Exit status 1 means that a measurement refuted a bound.
    """
    from boundkit.api.experiment import experiment
    from boundkit.checks.results import to_json

    try:
        steps = None if etas is None else [float(eta) for eta in etas.split(",")]
    except ValueError:
        raise InputError(f"`etas` must be numbers with commas between, got {etas!r}") from None
    found = experiment(
        [*data, *more] or None,
        out,
        losses=None if losses is None else [loss.strip() for loss in losses.split(",")],
        etas=steps,
        progress=True,
        on_read=lambda line: click.echo(line, err=form == "json"),
        **settings,
    )
    click.echo(to_json(found.results) if form == "json" else f"\n{found}\n\nReport: {found.report}")
    return 0 if found.passed else 1
