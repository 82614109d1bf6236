"""Proof certificates: the steps to write one with, and the checker that accepts or rejects it.

A reader who trusts `algebra`, `identities`, `reading`, `checker`, `proved` and the facts in
`listed` need not read a certificate.
"""

from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, defined, dot, norm2, t
from boundkit.theory.proofs.checker import check
from boundkit.theory.proofs.flaws import Flaw
from boundkit.theory.proofs.proved import why_unproved
from boundkit.theory.proofs.reading import Rejected
from boundkit.theory.proofs.steps import (
    REST,
    At,
    AtLeast,
    AtMost,
    Combine,
    Condition,
    Multiples,
    Premise,
    Root,
    Schwarz,
    Square,
    Suppose,
    Tangent,
    Unfold,
    Unsquare,
    Use,
    conclude,
    evident,
    induction,
    nonnegative,
    schwarz,
    sign_of,
)

__all__ = [
    "REST",
    "At",
    "AtLeast",
    "AtMost",
    "Claim",
    "Combine",
    "Condition",
    "Flaw",
    "Multiples",
    "Premise",
    "Rejected",
    "Root",
    "Schwarz",
    "Square",
    "Suppose",
    "Tangent",
    "Unfold",
    "Unsquare",
    "Use",
    "check",
    "conclude",
    "defined",
    "dot",
    "evident",
    "facts",
    "induction",
    "nonnegative",
    "norm2",
    "schwarz",
    "sign_of",
    "t",
    "why_unproved",
]
