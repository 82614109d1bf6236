"""`boundkit report`."""

from pathlib import Path

import click

from boundkit.cli.options import paper_option, run_options
from boundkit.terms import InputError


@click.command("report")
@click.argument("results", type=click.Path(path_type=Path, readable=False))
@click.option("--replay", is_flag=True, help="Run the study again, and compare the numbers.")
@click.option("--data", multiple=True, metavar="FILE", help="The files that the study read.")
@click.argument("more", nargs=-1, metavar="")
@paper_option
@run_options
def command(
    results: Path,
    replay: bool,
    data: tuple[str, ...],
    more: tuple[str, ...],
    paper: tuple[Path, ...],
    out: Path,
    workers: int | None,
    scheduler: str | None,
) -> int:
    """Draw the report of a results.json again, or replay its study.

    Exit status 1 means that a replay gave other numbers.
    """
    if more and not data:
        raise InputError(f"give one results file, not also {more[0]}; data files follow `data`")
    status, data = 0, data + more
    if replay:
        from boundkit.api.replay import replay as run

        outcome = run(
            results,
            out,
            data=data,
            paper=paper,
            workers=workers,
            scheduler=scheduler,
            progress=True,
        )
        click.echo(str(outcome))
        status = 0 if outcome.agrees else 1
    elif data or paper or workers is not None or scheduler:
        raise InputError("`data`, `paper`, `workers` and `scheduler` go only with `replay`")
    else:
        from boundkit.api.report import draw_report

        draw_report(results, out)
    click.echo(f"Report: {out / 'report.html'}")
    return status
