from typing import Any

import click

from boundkit.cli.options import stack
from boundkit.cli.setting_options import SETTING, flag, given

_SYMBOLS = {
    "G": "Lipschitz constant of the loss.",
    "L_coordinate": "Coordinate-wise smoothness.  [default: L]",
    "gamma": "Of Lemma 1(b).  [default: its best value]",
    "beta": "Of Lemma 3 and eq. (14).",
    "delta": "Of Lemma 1(c): the probability of failure.",
    "epsilon": "Of Lemma 1(c): the uniform stability.",
    "loss_max": "Of Lemma 1(c): the largest loss, the paper's R.",
    "stability": "Squared l2 stability.",
    "risk": "Training risk of the output.",
    "risks": "The training risks F_1 .. F_T, as A,B,C.",
}
# Any other symbol that `show ID` lists is a flag too.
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

    ID is a statement's id, the start of one, or table1. Each symbol of a statement is a flag.
    """
    from boundkit.api.show import show

    click.echo(show(id, **given(options)).format("table" if kind == "text" else kind))
