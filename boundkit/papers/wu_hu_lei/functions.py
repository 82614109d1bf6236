"""Assumptions 1-5 and Lemmas 3-4: statements about a function g at two points."""

from dataclasses import replace
from functools import partial

from sympy import Lt

from boundkit.terms import Assumption
from boundkit.theory.statement import Deferred, Edition, Statement
from boundkit.theory.symbols import (
    G,
    L,
    L_coordinate,
    alignment,
    beta,
    change,
    distance,
    gradient,
    linear,
    rise,
    sigma,
    value,
)

_proof = partial(Deferred, "boundkit.theory.proofs.lemmas")

ASSUMPTIONS = {
    assumption: Statement(f"assumption{i}", title, f"Assumption {i}", left, right, algorithms=())
    for i, (assumption, title, left, right) in enumerate(
        [
            (Assumption.LIPSCHITZ, "Each pair's loss g is Lipschitz", gradient, G),
            (Assumption.SMOOTH, "Each pair's loss g is smooth", change, L * distance),
            (
                Assumption.COORDINATE_SMOOTH,
                "Each empirical risk g is smooth along a coordinate",
                rise,
                linear + L_coordinate * distance**2 / 2,
            ),
            (Assumption.CONVEX, "Each empirical risk g is convex", linear, rise),
            (
                Assumption.STRONGLY_CONVEX,
                "Each empirical risk g is strongly convex",
                linear + sigma * distance**2 / 2,
                rise,
            ),
        ],
        start=1,
    )
}

lemma3_convex = Statement(
    "lemma3.convex",
    "Co-coercivity of the gradient",
    "Lemma 3, appendix eq. (7)",
    change**2 / L,
    alignment,
    assumptions=(Assumption.SMOOTH, Assumption.CONVEX),
    algorithms=(),
    proof=_proof("LEMMA3"),
)

lemma3_strong = Statement(
    "lemma3.strong",
    "Co-coercivity under strong convexity",
    "Lemma 3, appendix eq. (8)",
    beta * lemma3_convex.left + (1 - beta) * sigma * distance**2,
    alignment,
    conditions=(Lt(beta, 1, evaluate=False),),
    assumptions=(Assumption.SMOOTH, Assumption.STRONGLY_CONVEX),
    algorithms=(),
    proof=Deferred("boundkit.papers.wu_hu_lei.proofs.lemmas", "LEMMA3_STRONG"),
)

lemma4 = Statement(
    "lemma4",
    "Self-bounding of a nonnegative g on the whole space",
    "Lemma 4",
    gradient**2,
    2 * L * value,
    edition=Edition.REPAIRED,
    assumptions=(Assumption.SMOOTH,),
    algorithms=(),
    erratum="The paper states it on any parameter set W. It needs W to be the whole space.",
    proof=_proof("LEMMA4"),
)

lemma4_printed = replace(
    lemma4,
    id="lemma4.printed",
    title="Self-bounding of a nonnegative g on any set W",
    edition=Edition.PRINTED,
    erratum="False on a general W: take g(w) = w^2/2 + w on [0, 1], at w = 1/2.",
    sound=False,
    follows=False,
    proof=None,
)

STATEMENTS = (*ASSUMPTIONS.values(), lemma3_convex, lemma3_strong, lemma4, lemma4_printed)
