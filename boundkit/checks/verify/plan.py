"""A study as cells. Each cell's name begins with its kind of evidence."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from boundkit.checks.certificates import certificate_check
from boundkit.checks.enumeration import enumeration_checks
from boundkit.checks.exact.checks import exact_checks, mutation_rows
from boundkit.checks.jobs import Job, seed_for
from boundkit.checks.results import Record
from boundkit.checks.verify import assumptions, calculus, sampled, scaling
from boundkit.checks.verify import study as studies
from boundkit.problems.losses import HINGE, LOSSES
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Verdict
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import RATES

TASKS = (Task.AUC, Task.RANKING, Task.METRIC)
RIDGES = (0.0, 0.25)
CLAIMED_SMOOTHNESS = 1000.0


def cells(study: studies.Study) -> Iterator[Job]:
    wanted, ids = study["evidence"], studies.selected(study)
    scope = {key: study[key] for key in ("statements", "claim")}
    statements = studies.statements(study)

    def seeded(name: str, function: Callable[..., Any], cost: float, /, **arguments: Any) -> Job:
        return Job(name, function, arguments | {"seed": seed_for(study["seed"], name)}, cost)

    if "certificate" in wanted and ids:
        yield Job("certificate", certificates, {"ids": ids}, 3)
    if {"exact", "mutation"} & {*wanted}:
        # One cell, as the statements share their near-worst problems.
        yield Job("exact", exact, {"scope": scope, "mutate": "mutation" in wanted}, 4)
    if "sampled" in wanted:
        problems, tested = studies.problems(study), list(filter(sampled.is_sampled, statements))
        algorithms = {str(algorithm) for x in tested for algorithm in x.algorithms}
        # Bonferroni: the study's error rate is shared among all its comparisons.
        rate = study["error_rate"] / max(1, len(problems) * len(tested) * sampled.CHECKPOINTS)
        for problem in problems:
            if problem["algorithm"] in algorithms:
                cost = problem["trials"] * problem["T"] * (problem["d"] + 2) ** 2 / 5e6
                arguments = {"problem": problem, "scope": scope, "error_rate": rate}
                yield seeded(sampled_name(problem), sampled.check_problem, cost, **arguments)
    if "property" in wanted:
        examples = study["examples"]
        if {*ids} & {x.id for x in assumptions.TESTED}:
            for task, loss, ridge in product(TASKS, LOSSES, RIDGES):
                arguments = {"task": task, "loss": loss, "ridge": ridge, "examples": examples}
                yield seeded(f"loss/{task}/{loss}/{ridge}", losses, examples / 300, **arguments)
        if "assumption2" in ids:
            yield seeded("hinge", hinge_is_not_smooth, 1)
        for id in filter(calculus.BOUNDS.__contains__, ids):
            arguments = {"id": id, "examples": max(examples // 3, 1)}
            yield seeded(f"calculator/{id}", calculus.check_calculator, examples / 100, **arguments)
    if "scaling" in wanted:
        sizes, trials = study["scaling"]["n"], study["scaling"]["trials"]
        for name in (name for name, rate in scaling.REGIMES.items() if rate.id in ids):
            common = {"name": name, "trials": trials, "problem_seed": seed_for(study["seed"], name)}
            for n in dict.fromkeys(sizes):
                yield seeded(f"size/{name}/{n}", scaling.at_size, n * trials / 1e5, n=n, **common)
            for n in min(sizes), max(sizes):
                yield seeded(f"stop/{name}/{n}", scaling.stopping, trials / 200, n=n, **common)


def sampled_name(problem: Mapping[str, Any]) -> str:
    return "sampled/" + "/".join(map(str, problem.values()))


def certificates(ids: Sequence[str]) -> list[Record]:
    records = [record for id in ids if id in STATEMENTS for record in certificate_check(id)]
    records += [record for record in enumeration_checks() if record["statement"] in ids]
    for rate in (RATES[id] for id in ids if id in RATES):
        summary = (
            f"The derived T and rate, which sympy takes from {rate.statement} as n grows, "
            f"{'have' if rate.agrees_in_n else 'do not have'} the printed orders in n."
        )
        verdict = Verdict.HOLDS if rate.agrees_in_n else Verdict.INCONCLUSIVE
        records.append(
            {"statement": rate.id, "method": "derivation", "verdict": verdict, "summary": summary}
        )
    return records


def exact(scope: Mapping[str, Any], mutate: bool) -> dict[str, list[Record]]:
    statements = studies.statements(scope)
    mutated = [x.id for x in statements if mutate and x.id in STATEMENTS]
    return {
        "checks": [record for x in statements for record in exact_checks(x)],
        "mutants": [row for id in mutated for row in mutation_rows(id)],
    }


def losses(task: str, loss: str, ridge: float, examples: int, seed: int) -> list[Record]:
    return assumptions.check_loss(Problem(task, loss, ridge), examples, seed)


def hinge_is_not_smooth(seed: int) -> list[Record]:
    """The test must have teeth: it has to catch a hinge loss that claims to be smooth."""
    pretender = Problem(Task.AUC, replace(HINGE, smoothness=CLAIMED_SMOOTHNESS))
    (found,) = assumptions.check_loss(pretender, 5000, seed, [STATEMENTS["assumption2"]])
    caught = found["verdict"] is Verdict.REFUTED
    summary = (
        f"The hinge loss is {'found not smooth' if caught else 'wrongly passed as smooth'}: "
        f"it was tested with a claimed curvature of {CLAIMED_SMOOTHNESS:g}."
    )
    verdict = Verdict.NOT_APPLICABLE if caught else Verdict.INCONCLUSIVE
    return [found | {"verdict": verdict, "summary": summary}]
