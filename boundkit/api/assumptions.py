"""`check_assumptions`: does a loss meet the assumptions and constants that it states?"""

from dataclasses import asdict, dataclass
from typing import Any

from boundkit.api.display import Displayed
from boundkit.api.papers import BUILT_IN
from boundkit.checks.results import jsonable
from boundkit.checks.verify.assumptions import check_loss
from boundkit.checks.verify.margins import FalseClaim, false_claim
from boundkit.problems.losses import Loss
from boundkit.problems.problem import Problem
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Text
from boundkit.terms import Verdict, whole


@dataclass(frozen=True)
class AssumptionChecks(Displayed):
    checks: tuple[dict[str, Any], ...]
    false_claim: FalseClaim | None  # of the loss as a function of one margin

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {check["statement"]: Verdict(check["verdict"]) for check in self.checks}

    @property
    def failures(self) -> dict[str, dict[str, Any]]:
        """For each refuted statement, a small sample X, y, two models, and both sides."""
        return {check["statement"]: check["witness"] for check in self.checks if "witness" in check}

    def to_dict(self) -> dict[str, Any]:
        return {"checks": self.checks, "false_claim": self.false_claim and asdict(self.false_claim)}

    def _document(self) -> Document:
        headers = ["statement", "verdict", "summary"]
        table = Table(headers, [[str(check[key]) for key in headers] for check in self.checks])
        inputs: list[Text] = [
            f"{id} fails at " + ", ".join(f"{key} = {value}" for key, value in witness.items())
            for id, witness in self.failures.items()
        ]
        inputs += [f"A claim of the loss fails: {self.false_claim}."] if self.false_claim else []
        return Document([table, inputs], table)


def check_assumptions(
    loss: str | Loss, task: str = "auc", ridge: float = 0.0, *, examples: int = 500, seed: int = 0
) -> AssumptionChecks:
    """Test the assumptions, and the lemmas about a function, with the constants that a loss states.

    A wrong slope shows too, as it contradicts the values.
    """
    problem, examples = Problem(task, loss, ridge), whole("examples", examples, least=1, most=1e6)
    properties = [x for paper in BUILT_IN.papers for x in paper.tested_properties]
    false = false_claim(problem.loss)
    found = check_loss(
        problem, properties, examples, whole("seed", seed), false.margins if false else None
    )
    if false and all(x.verdict is not Verdict.REFUTED for x in found):
        doubt = {"verdict": Verdict.INCONCLUSIVE, "summary": f"A claim of the loss fails: {false}."}
        found = [x.model_copy(update=doubt) if x.verdict is Verdict.HOLDS else x for x in found]
    return AssumptionChecks(tuple(map(jsonable, found)), false)
