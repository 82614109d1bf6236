"""The last steps of S2 to S6, for either kind of steps."""

from boundkit.papers.sharp.proofs.estimation import sharp_gap
from boundkit.papers.sharp.proofs.optimization import Rate
from boundkit.papers.sharp.proofs.proximal import proximal
from boundkit.papers.sharp.proofs.strong import empirical_error, strongly_convex
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Premise,
    conclude,
    defined,
    facts,
    nonnegative,
)
from boundkit.theory.proofs.common import excess_risk
from boundkit.theory.proofs.facts import best
from boundkit.theory.symbols import T, risk, stability, v_T


def certificates(
    rate: Rate, error: Premise, training: Premise, stable: Premise
) -> tuple[Combine, ...]:
    """S2 to S6, from bounds at every t on the error and on the risk, and stability <= v_T."""
    error, training = (
        Combine(f"the output's {name}", claim, {At(path, T): 1, facts.output_risk: 1})
        for name, claim, path in (
            ("error", Claim(risk - best, "<=", sym.opt_T), error),
            ("risk", Claim(risk, "<=", sym.risk_T), training),
        )
    )
    return (
        conclude({error: 1, facts.best_bound: 1}),
        conclude({stable: 1}, given=(nonnegative("v_T", stability, v_T, stable),)),
        excess_risk(error, (training, defined(sym.risk_T, T)), stable, sharp_gap, 1),
        strongly_convex(empirical_error(rate), stable),
        proximal(stable),
    )
