from typing import Any

import click

from boundkit.cli.options import stack
from boundkit.cli.setting_options import SETTING, flag, given

# Every symbol that the toolkit knows is a flag; --help lists the commoner ones.
_SYMBOLS = {
    "G": "Lipschitz constant of the loss.",
    "L_coordinate": "Coordinate-wise smoothness.  [default: L]",
    "gamma": "A free positive parameter.  [default: its best value]",
    "beta": "A free parameter between 0 and 1.",
    "delta": "The probability of failure.",
    "epsilon": "The uniform stability.",
    "loss_max": "The largest loss.",
    "stability": "Squared l2 stability.",
    "risk": "Training risk of the output.",
    "risks": "The training risks F_1 .. F_T, as A,B,C.",
}
_RARE = (
    "stability_l1 risk_sum risk_before risk_least gap excess_risk deviation C "
    "value rise linear distance gradient change alignment"
)


@click.command("show")
@click.argument("id", required=False)
@stack(*SETTING, *(flag(name, text) for name, text in _SYMBOLS.items()))
@stack(*(flag(name, None) for name in _RARE.split()))
@click.option(
    "--format",
    "kind",
    type=click.Choice(["text", "table", "json", "csv", "markdown", "latex"]),
    default="text",
)
def command(id: str | None, kind: str, **options: Any) -> None:
    """List the statements, print one, or evaluate it.

    ID is a statement's id, the start of one, or the id of a table. Each symbol is a flag,
    and --set gives a paper's own.
    """
    from boundkit.api.show import show

    click.echo(show(id, **given(options)).format("table" if kind == "text" else kind))
