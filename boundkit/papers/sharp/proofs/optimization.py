"""S2, and the upper bound on the training risk that it gives."""

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    AtLeast,
    Claim,
    Combine,
    conclude,
    defined,
    facts,
    induction,
    norm2,
    t,
)
from boundkit.theory.proofs.common import SMOOTH, H
from boundkit.theory.proofs.facts import F, best, eta, x
from boundkit.theory.proofs.start import trivial
from boundkit.theory.symbols import T, d, radius

_start_potential = radius**2 / (2 * sym.eta) + H
_sharp_potential = induction(
    "the potential of S2 never rises",
    Claim(norm2(x) / (2 * eta) + (t + d) / d * (F - best), "<=", _start_potential),
    base={trivial: 1, facts.radius_bound: 1 / (2 * eta)},
    step={SMOOTH.potential: 1 / (2 * eta), SMOOTH.monotone: (t + 1) / d},
)
_sublinear_rate = Combine(
    "the sublinear rate",
    Claim(F - best, "<=", d / (t + d) * _start_potential),
    {_sharp_potential: d / (t + d)},
    d / (t + d) * norm2(x) / (2 * eta),
)
sharp_error = AtLeast("S2", F - best, sym.opt_T, (_sublinear_rate, SMOOTH.linear_rate()))
sharp_risk = AtLeast(
    "the upper bound on the training risk",
    F,
    sym.risk_T,
    (
        SMOOTH.below_start,
        Combine(
            "the risk, by S2",
            Claim(F, "<=", sym.risk_best + defined(sym.opt_T)),
            {sharp_error: 1, facts.best_bound: 1},
        ),
    ),
)

S2 = conclude({At(sharp_error, T): 1, facts.output_risk: 1, facts.best_bound: 1})
