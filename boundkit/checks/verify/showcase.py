"""A paper's bound on the excess risk beside the best of the earlier ones, each at its optimal T."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.jobs import Job
from boundkit.checks.lower import obstacle, reached
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.checks.verify.results import Sharpness
from boundkit.terms import InputError
from boundkit.theory.paper import RiskBound


class ShowcaseEvidence(Evidence[list[Sharpness]]):
    name = "showcase"
    wanted = True

    def jobs(self) -> Iterator[Job[list[Sharpness]]]:
        """The table speaks of guarantees, so a user's bound needs an accepted proof."""
        earlier: list[RiskBound] = []
        for paper in self.library.papers:
            trusted = [x for x in paper.risk_bounds if all(map(self.scope.trusts, x.statements))]
            for new in (x for x in trusted if {*x.statements} & {*self.scope.selected}):
                for place, inputs in enumerate(paper.showcase):
                    arguments = {"new": new, "earlier": tuple(earlier), "inputs": inputs}
                    name = f"showcase/{paper.id}/{new.name}/{place}"
                    yield Job(name, _compare, arguments | {"title": paper.title}, 0.5)
            earlier += trusted

    def conclude(self, values: list[list[Sharpness]]) -> Contribution:
        return Contribution(tables={"sharpness": [row for rows in values for row in rows]})


def _compare(
    new: RiskBound, earlier: tuple[RiskBound, ...], inputs: Mapping[str, Any], title: str
) -> list[Sharpness]:
    setting = make_setting(**inputs)
    ours, others = bound(new, setting), [x for y in earlier if (x := bound(y, setting)).applies]
    if not (ours.applies and others):
        return []
    best = min(others, key=lambda x: x.excess_risk)
    given = {"n": setting.n, "sigma": f"{setting.sigma:g}"}
    given |= {name: value for name, value in inputs.items() if name not in given}
    row = Sharpness(
        setting=", ".join(f"{name} = {value}" for name, value in given.items()),
        paper=best.excess_risk,
        paper_bound=best.source.title,
        sharp=ours.excess_risk,
        trivial=setting.trivial,
        of=title,
        T=ours.T,
        inputs=setting.inputs | {"eta": ours.eta},
    )
    if not obstacle(setting):
        with suppress(InputError):  # past a limit of the exact engine
            lower = reached(setting, ours.T, ours.eta).excess_risk
            row = row.model_copy(update={"lower": lower})
    return [row]
