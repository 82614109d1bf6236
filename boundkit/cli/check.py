import json
import re
import shlex
from pathlib import Path
from typing import Any

import click

from boundkit.algorithms import BUILT_IN
from boundkit.cli.options import paper_option
from boundkit.cli.setting_options import given
from boundkit.terms import InputError, Verdict

_ALGORITHMS = ", ".join(map(str, BUILT_IN))
_PATH = click.Path(path_type=Path, readable=False)


# A claim may begin with a minus sign, which must not be read as an option.
class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        padded = [f" {x}" if re.match(r"-[^-].*[<>≤≥]", x) else x for x in args]
        return super().parse_args(ctx, padded)


@click.command("check", cls=_Command)
@click.argument("claim", required=False)
@click.option(
    "--assume",
    metavar="WORDS",
    help="Any of strongly-convex, lipschitz, nonsmooth and nonconvex, with commas between.",
)
@click.option("--where", multiple=True, metavar="CONDITION", help='Such as "n >= 100"; repeatable.')
@click.option("--algorithm", metavar="NAME", help=f"{_ALGORITHMS}, or a paper's.  [default: rcd]")
@click.option("--pointwise", is_flag=True, default=None, help="Losses of one point, not of a pair.")
@click.option("--output", metavar="last|average", help="[default: average for SGD, else last]")
@click.option("--batch", type=int, metavar="B", help="SGD's pairs or points a step.  [default: 1]")
@click.option("--momentum", type=float, metavar="M", help="GD's heavy ball.  [default: 0]")
@click.option("--steps", metavar="FORMULA", help='Such as "eta/t"; or nonincreasing, or any.')
@click.option("--max-step", metavar="FORMULA", help='Such as "2/L"; or none.  [default: 1/L]')
@paper_option
@click.option("--seed", type=int, help="[default: 0]")
@click.option(
    "--budget",
    type=float,
    metavar="N",
    help="Evaluations; if given, a proved claim is searched too.  [default: 4000]",
)
@click.option("--witness", type=_PATH, help="Where to save a witness.  [default: --out, or here]")
@click.option(
    "--replay", type=_PATH, metavar="FILE", help="Confirm a witness file, with no search."
)
@click.option("--out", type=_PATH, metavar="DIR", help="Folder for results.json and the reports.")
@click.option(
    "--format", "kind", type=click.Choice(["text", "json", "markdown", "latex"]), default="text"
)
def command(
    kind: str,
    paper: tuple[Path, ...],
    witness: Path | None,
    replay: Path | None,
    out: Path | None,
    **options: Any,
) -> int:
    """Refute a bound, or prove it from a known one.

    CLAIM is a statement's id, or an inequality in quotes over the measured stability,
    stability_l1, uniform_stability, gap, excess_risk, risk and risk_sum, sums over the steps such
    as sum(eta_t^2*risk_t), and the problem's n, d, L, G, sigma, eta, T, risk_start, risk_best and
    radius. By default it is about smooth convex pairwise losses, with a constant eta <= 1/L. With
    a free constant C, the answer bounds it, or shows that no constant will do.

    \b
    boundkit check "stability <= 2*L*eta^2*T*risk_sum/(n^2*d)"

    Exit status: 1 refuted, 0 proved or inconclusive, 2 bad input.
    """
    asked = given(options)
    if (replay is None) == ("claim" not in asked) or (replay and (asked or witness)):
        raise InputError("give a CLAIM with its options, or else `replay` with a witness file")
    if witness and not witness.parent.is_dir():
        raise InputError(f"`witness` {witness} is in a folder that does not exist")
    from boundkit.api.check import check, check_witness

    if replay:
        found = check_witness(replay, paper=paper, out=out)
    else:
        found = check(**asked, paper=paper, out=out, progress=True)
    saved = None
    try:
        if found.witness and not replay:
            saved = found.save_witness(witness or out or Path())
    except InputError as error:
        if witness or out:
            raise
        click.echo(f"boundkit: {error}", err=True)  # no file was asked for, so the verdict stands
    finally:  # a witness that cannot be saved is still shown
        if kind == "json":
            answer = found.to_dict() | {"witness_file": saved and str(saved)}
            click.echo(json.dumps(answer, indent=2, allow_nan=False))
        else:
            click.echo(found.format("table" if kind == "text" else kind))
    if saved:
        again = ["boundkit", "check", "--replay", str(saved)]
        again += [word for path in paper for word in ("--paper", str(path))]
        click.echo(f"To confirm it again: {shlex.join(again)}", err=kind != "text")
    return int(found.verdict is Verdict.REFUTED)
