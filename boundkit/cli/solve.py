from typing import Any

import click

from boundkit.cli.options import stack
from boundkit.cli.setting_options import RATE, Numbers, given


@click.command("solve")
@click.option("--for", "for_", type=click.Choice(["n", "T"]), required=True, help="The unknown.")
@click.option(
    "--target", type=Numbers(), required=True, help="The expected excess risk to guarantee."
)
@click.option(
    "--bound",
    metavar="BOUND",
    help='The name of a bound of rate, a statement\'s id, or "excess_risk <= FORMULA".  '
    "[default: sharp; with --paper, its first]",
)
@stack(*RATE)
def command(for_: str, target: float, bound: str | None, kind: str, **options: Any) -> int:
    """The least n, or the least T, that guarantees a target."""
    from boundkit.api.solve import Solutions, solve

    answer = solve(for_, target, bound=bound, **given(options))
    click.echo(answer.format(kind))
    solutions = answer.solutions if isinstance(answer, Solutions) else [answer]
    return int(any(solution.value is None for solution in solutions))
