"""`check_assumptions`: does a loss meet the assumptions and constants that it states?"""

from dataclasses import dataclass
from typing import Any

from boundkit.api.display import Displayed
from boundkit.checks.verify.assumptions import check_loss
from boundkit.problems.losses import Loss
from boundkit.problems.problem import Problem
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Text
from boundkit.terms import Verdict, whole


@dataclass(frozen=True)
class AssumptionChecks(Displayed):
    checks: tuple[dict[str, Any], ...]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {check["statement"]: check["verdict"] for check in self.checks}

    @property
    def failures(self) -> dict[str, dict[str, Any]]:
        """For each refuted statement, a small sample X, y, two models, and both sides."""
        return {check["statement"]: check["witness"] for check in self.checks if "witness" in check}

    def to_dict(self) -> dict[str, Any]:
        return {"checks": self.checks}

    def _document(self) -> Document:
        headers = ["statement", "verdict", "summary"]
        table = Table(headers, [[str(check[key]) for key in headers] for check in self.checks])
        inputs: list[Text] = [
            f"{id} fails at " + ", ".join(f"{key} = {value}" for key, value in witness.items())
            for id, witness in self.failures.items()
        ]
        return Document([table, inputs], table)


def check_assumptions(
    loss: str | Loss, task: str = "auc", ridge: float = 0.0, *, examples: int = 500, seed: int = 0
) -> AssumptionChecks:
    """Property-test Assumptions 1-5 and Lemmas 3-4, with the constants that the loss states.

    A wrong slope shows too, as it contradicts the values in Assumptions 3 and 4.
    """
    problem, examples = Problem(task, loss, ridge), whole("examples", examples, least=1, most=1e6)
    return AssumptionChecks(tuple(check_loss(problem, examples, whole("seed", seed))))
