"""Proof certificates: the steps to write one with, and the checker that accepts or rejects it.

A reader who trusts `algebra`, `identities`, `reading`, `checker`, `proved` and the facts in
`listed` need not read a certificate.
"""

from boundkit.theory.proofs import facts as facts
from boundkit.theory.proofs.algebra import Claim as Claim
from boundkit.theory.proofs.algebra import defined as defined
from boundkit.theory.proofs.algebra import dot as dot
from boundkit.theory.proofs.algebra import norm2 as norm2
from boundkit.theory.proofs.algebra import t as t
from boundkit.theory.proofs.checker import check as check
from boundkit.theory.proofs.flaws import Flaw as Flaw
from boundkit.theory.proofs.proved import why_unproved as why_unproved
from boundkit.theory.proofs.reading import Rejected as Rejected
from boundkit.theory.proofs.steps import REST as REST
from boundkit.theory.proofs.steps import At as At
from boundkit.theory.proofs.steps import AtLeast as AtLeast
from boundkit.theory.proofs.steps import AtMost as AtMost
from boundkit.theory.proofs.steps import Combine as Combine
from boundkit.theory.proofs.steps import Condition as Condition
from boundkit.theory.proofs.steps import Multiples as Multiples
from boundkit.theory.proofs.steps import Premise as Premise
from boundkit.theory.proofs.steps import Root as Root
from boundkit.theory.proofs.steps import Schwarz as Schwarz
from boundkit.theory.proofs.steps import Square as Square
from boundkit.theory.proofs.steps import Suppose as Suppose
from boundkit.theory.proofs.steps import Tangent as Tangent
from boundkit.theory.proofs.steps import Unfold as Unfold
from boundkit.theory.proofs.steps import Unsquare as Unsquare
from boundkit.theory.proofs.steps import Use as Use
from boundkit.theory.proofs.steps import conclude as conclude
from boundkit.theory.proofs.steps import evident as evident
from boundkit.theory.proofs.steps import induction as induction
from boundkit.theory.proofs.steps import nonnegative as nonnegative
from boundkit.theory.proofs.steps import schwarz as schwarz
from boundkit.theory.proofs.steps import sign_of as sign_of
