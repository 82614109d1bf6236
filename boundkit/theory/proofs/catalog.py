"""Every certificate, by the id of the statement that it proves."""

from boundkit.theory.proofs import estimation, functions, optimization, sgd, sharp, theorems
from boundkit.theory.proofs.steps import Combine

CERTIFICATES: dict[str, Combine] = {
    name: certificate
    for module in (functions, estimation, optimization, theorems, sharp, sgd)
    for name, certificate in module.CERTIFICATES.items()
}

# The checker reads the same certificates with d = 1.
CERTIFICATES |= {
    f"gd.{name}": CERTIFICATES[f"sharp.{name}"]
    for name in ("optimization", "stability", "excess_risk")
}
