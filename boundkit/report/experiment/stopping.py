"""The recommended T against a holdout."""

from collections.abc import Sequence
from operator import itemgetter

from boundkit.checks.results import Results
from boundkit.report.document import (
    Block,
    Figure,
    Heading,
    Mark,
    Note,
    Panel,
    Paragraph,
    Series,
)
from boundkit.report.experiment.words import (
    Record,
    columns,
    confidence,
    interval,
    ridge_case,
    select,
    signs,
)
from boundkit.report.table import Table
from boundkit.report.text import number


def advice(cases: Sequence[Record]) -> str:
    rules = [rule for case in cases for rule in select(case["rules"], rule="sharp")]
    scores = [
        f"{case['data']} {', '.join(_auc(stop['auc']['mean']) for stop in stops)}"
        for case, rule in zip(cases, rules, strict=True)
        for stops in [(rule, case["holdout"], case["tuned_ridge"])]
    ]
    counts = signs([rule["minus_holdout"] for rule in rules], 0, "better", "worse")
    return (
        "Test AUC at the sharp bound's T, at the holdout's T and for a tuned ridge: "
        f"{'; '.join(scores)}. Against the holdout, the bound is {counts}."
    )


def _auc(value: float | None) -> str:
    return "too long to run" if value is None else f"{value:.3f}"


def section(results: Results) -> list[Block]:
    study, records = results["study"], results["stopping"]
    method = (
        "Each bound recommends a T from what is known before training, and its run uses the whole "
        f"training set. The holdout sets {study['holdout']:.0%} of that set aside, and takes the T "
        f"with the best AUC on it, up to {study['horizon']:g} passes. For reference it also tunes "
        "a ridge, from L/100 to L/10⁶, and minimises the risk in full. All are scored on the other "
        f"{1 - study['split']:.0%} of the rows. A guarantee is about the {records[0]['loss']} "
        "loss, not AUC, and with no ridge it is against the best model of norm at most "
        f"{study['radius']:g}. The repeats split the same rows, so intervals describe these data "
        "sets, not new ones."
    )
    rows, panels, limited = [], [], []
    for case in sorted(records, key=lambda record: record["ridge"]):
        holdout, start = case["holdout"], [case["data"], f"{case['ridge']:g}"]
        chosen = f"{holdout['T']} [{holdout['T_low']}, {holdout['T_high']}]"
        rows.append([*start, "holdout", chosen, "–", interval(holdout["auc"], ".3f"), "–"])
        for rule in case["rules"]:
            guarantee = number(rule["guarantee"], up=True) + " (vacuous)" * rule["vacuous"]
            auc = "too long to run" if rule["auc"]["mean"] is None else interval(rule["auc"], ".3f")
            gap = interval(rule["minus_holdout"], "+.3f")
            rows.append([*start, rule["title"], number(rule["T"]), guarantee, auc, gap])
        tuned = case["tuned_ridge"]
        auc, gap = interval(tuned["auc"], ".3f"), interval(tuned["minus_holdout"], "+.3f")
        rows.append([*start, "tuned ridge", "–", "–", auc, gap])
        title, curve = f"{case['data']}, {ridge_case(case['ridge'])}", case["auc"]
        marks = [
            Mark(rule["title"], rule["T"], rule["auc"]["mean"])
            for rule in [
                holdout | {"title": "holdout"},
                *sorted(case["rules"], key=itemgetter("rule")),
            ]
            if rule["auc"]["mean"] is not None
        ]
        marks.append(Mark("tuned ridge", y=tuned["auc"]["mean"]))
        series = Series("the holdout's run", case["T"], curve["mean"], curve["low"], curve["high"])
        panels.append(Panel("updates T", "test AUC", [series], title, marks, x_scale="log"))
        if 2 * holdout["at_horizon"] > study["extra_repeats"]:
            limited.append(title)
    headers = ["Data", "Ridge", "Rule", "T", "Guarantee", "Test AUC", "Minus the holdout's"]
    caption = f"{confidence(study)}; the holdout's T is a median with its quartiles."
    horizon = (
        "In most repeats the holdout chose the last T on offer, so longer training may do better "
        f"still, on: {'; '.join(limited)}."
    )
    return [
        Heading("The recommended T against a holdout"),
        Paragraph(method),
        Figure(
            "stopping",
            panels,
            "Mean test AUC along the run, and where each rule stops. The holdout chooses anew in "
            "each repeat, so its mark can lie off the mean curve.",
            columns(results),
        ),
        Table(headers, rows, caption, "stopping"),
        *([Note("Horizon", horizon)] if limited else []),
    ]
