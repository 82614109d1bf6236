"""Every fact that a certificate may cite. A new file of facts is added here."""

from sympy import Symbol

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    anchor_facts,
    coupled_facts,
    facts,
    lemmas,
    lipschitz_facts,
    sgd_facts,
)

FACTS = (
    *lemmas.FACTS,
    *facts.FACTS,
    *coupled_facts.FACTS,
    *anchor_facts.FACTS,
    *sgd_facts.FACTS,
    *lipschitz_facts.FACTS,
)
# The symbols that mean something only in facts, and that a statement therefore may not use.
UNKNOWNS = {x for fact in FACTS for x in fact.claim.margin.free_symbols if isinstance(x, Symbol)}
UNKNOWNS -= {*sym.GIVEN, sym.path_risk.label, sym.mu}
