"""Run a study's cells, and join their evidence into verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.jobs import Runner, run_jobs
from boundkit.checks.results import Record, Results, envelope
from boundkit.checks.verify import plan, sampled, scaling
from boundkit.checks.verify import study as studies
from boundkit.terms import Verdict
from boundkit.theory import printing
from boundkit.theory.catalog import LIBRARY
from boundkit.theory.rates import RATES
from boundkit.theory.symbols import LATEX, MEANING

# One refutation decides a statement, whatever else held.
_PRECEDENCE = (
    Verdict.REFUTED,
    Verdict.PROVED,
    Verdict.HOLDS,
    Verdict.INCONCLUSIVE,
    Verdict.NOT_APPLICABLE,
)
_SHOWCASE: tuple[Record, ...] = (
    {"n": 1000, "sigma": 0.1},
    {"n": 10**6, "sigma": 0.1},
    {"n": 1000},
    {"n": 10**6},
)


def run_study(study: studies.Study, runner: Runner) -> Results:
    done = run_jobs(list(plan.cells(study)), runner)

    def kind(prefix: str) -> list[Any]:
        return [value for name, value in done.items() if name.split("/")[0] == prefix]

    statements, ids = studies.statements(study), studies.selected(study)
    runs = [
        (x, done[name]) for x in studies.problems(study) if (name := plan.sampled_name(x)) in done
    ]
    checks = [record for records in kind("certificate") for record in records]
    checks += [record for cell in kind("exact") for record in cell["checks"]]
    for statement in statements:
        outcomes = [(x, found[statement.id]) for x, found in runs if statement.id in found]
        checks += sampled.summarise(statement.id, outcomes)
    checks += _over_losses(done, ids)
    checks += [record for records in kind("hinge") + kind("calculator") for record in records]
    checks += [record for record in study["outside"] if record["statement"] in ids]

    records = [printing.record(x) for x in statements]
    records += [printing.rate_record(RATES[id]) for id in ids if id in RATES]
    for record in records:
        record["verdict"] = decide([x for x in checks if x["statement"] == record["id"]])
        if not record["sound"] and record["verdict"] is not Verdict.REFUTED:
            record["verdict"] = Verdict.INCONCLUSIVE  # known to be false, so it cannot "hold"
    failures = list(_failures(records, checks, study["evidence"]))
    sizes = list(dict.fromkeys(study["scaling"]["n"]))
    fitted = [name for name in scaling.REGIMES if f"size/{name}/{sizes[0]}" in done]
    return envelope(
        "verify",
        study["title"],
        study,
        statements=records,
        checks=checks,
        curves=[curve for x in statements for curve in sampled.curve(x, statements, runs)],
        mutants=[row for cell in kind("exact") for row in cell["mutants"]],
        exponents=[
            row
            for name in fitted
            for row in scaling.exponents(
                name, sizes, [done[f"size/{name}/{n}"] for n in sizes], study["error_rate"]
            )
        ],
        stopping=kind("stop"),
        sharpness=list(map(_sharpness, _SHOWCASE)) if "sharp.excess_risk" in ids else [],
        notation=[{"latex": latex, "meaning": MEANING[x.name]} for x, latex in LATEX.items()],
        error_rate=study["error_rate"],
        passed=not failures,
        failures=failures,
    )


def decide(checks: Sequence[Record]) -> Verdict:
    """A check that leans against a statement keeps others from saying that it holds."""
    verdicts = {check["verdict"] for check in checks if not check.get("of_calculator")}
    if any(x["method"] == "enumeration" and x["verdict"] != Verdict.HOLDS for x in checks):
        verdicts.discard(Verdict.PROVED)  # its certificate cites a fact that failed
    if Verdict.INCONCLUSIVE in verdicts:
        verdicts.discard(Verdict.HOLDS)
    return next((verdict for verdict in _PRECEDENCE if verdict in verdicts), Verdict.INCONCLUSIVE)


def _over_losses(done: Mapping[str, Any], ids: Sequence[str]) -> Iterator[Record]:
    """One record for each statement, over all the tasks, losses and ridges."""
    cells = {name[5:]: records for name, records in done.items() if name.startswith("loss/")}
    for id in ids:
        own = {name: x for name, records in cells.items() for x in records if x["statement"] == id}
        failed = [(name, x) for name, x in own.items() if x["verdict"] == Verdict.REFUTED]
        for name, record in failed:
            yield record | {"summary": f"For {name} (task/loss/ridge): {record['summary']}"}
        held = [x for x in own.values() if x["verdict"] == Verdict.HOLDS]
        if held:
            scope = f"For each of the {len(held)} tasks, losses and ridges that state it"
            yield held[0] | {"summary": f"{scope}: {held[0]['summary'].lower()}"}


def _failures(
    statements: Sequence[Record], checks: Sequence[Record], evidence: Sequence[str]
) -> Iterator[str]:
    for statement in statements:
        id, refuted = statement["id"], statement["verdict"] is Verdict.REFUTED
        own = [check for check in checks if check["statement"] == id]
        if statement["sound"] and refuted:
            yield f"{id} is refuted."
        if not statement["sound"] and not refuted:
            yield f"{id} is known to be false, and the evidence ({', '.join(evidence)}) missed it."
        for check in own:
            # A confirmed flaw in the paper's derivation is inconclusive too, and is a finding.
            flaw = check["method"] == "derivation" and any(
                not x["follows"] for x in check.get("steps", [])
            )
            certain = check["method"] in ("certificate", "enumeration", "derivation", "property")
            if certain and check["verdict"] == Verdict.INCONCLUSIVE and not flaw:
                yield f"{id}: {check['summary']}"


def _sharpness(inputs: Mapping[str, Any]) -> Record:
    """The better of the paper's two theorems against the sharp bound, each at its optimal T."""
    setting = make_setting(**inputs)
    found = {
        name: x.excess_risk
        for name, y in LIBRARY.bounds.items()
        if (x := bound(y, setting)).applies
    }
    paper = min(found.keys() - {"sharp"}, key=found.__getitem__)
    return {
        "setting": f"n = {setting.n}, sigma = {setting.sigma:g}",
        "paper": found[paper],
        "paper_bound": LIBRARY.bounds[paper].title,
        "sharp": found["sharp"],
        "trivial": setting.trivial,
    }
