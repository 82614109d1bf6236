"""After Wang, Wu and Lei: the on-average stability of RCD on a loss of one point."""

from dataclasses import replace
from typing import Any

from boundkit.papers.library import NOTE
from boundkit.papers.sharp.statements import CONSTANT
from boundkit.terms import Assumption
from boundkit.theory.paper import Paper
from boundkit.theory.statement import Edition, Recurrence
from boundkit.theory.symbols import L, n, risk_T

(S3,) = (x for x in CONSTANT if x.id == "sharp.stability")
PULL = 2 * L / (n - 1) ** 2  # times the risk, it bounds the squared pull of the point left out


def proof() -> Any:
    """As for S3. A point's pull is its gradient less the mean gradient g, over n - 1."""
    from boundkit.papers.sharp.proofs.constant import recurrence
    from boundkit.papers.sharp.proofs.stability import SIZES
    from boundkit.theory.proofs import Claim, Combine, Use, conclude, coupled_facts, facts, norm2

    pulled = Combine(
        "the pull of one point",
        Claim(norm2(coupled_facts.pull), "<=", PULL * facts.F),
        {
            Use(coupled_facts.point_gradient): 1 / (n - 1) ** 2,
            Use(coupled_facts.pull_centred): -2 / (n - 1),
        },
        norm2(facts.g) / (n - 1) ** 2,
        given=SIZES,
    )
    return conclude({recurrence((pulled, PULL)): 1})


STABILITY = replace(
    S3,
    id="wang_wu_lei.stability",
    title="On-average l2 stability of RCD on a loss of one point",
    source="After Wang, Wu and Lei",
    edition=Edition.RESTATED,
    where=tuple(
        replace(x, drive=2 * PULL * risk_T) if isinstance(x, Recurrence) else x for x in S3.where
    ),
    assumptions=(*S3.assumptions, Assumption.POINTWISE),
    proof=proof,
    note=NOTE,
)

PAPER = Paper(
    "wang_wu_lei", "Stability of RCD, after Wang, Wu and Lei", (STABILITY,), origin="restated"
)
