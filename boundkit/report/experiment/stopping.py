"""The bounds' T and the noise rule against a holdout."""

from collections.abc import Sequence

from boundkit.experiments.results import ExperimentResults, Holdout, NoiseRule, StoppingCase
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
    columns,
    confidence,
    interval,
    ridge_case,
    signs,
)
from boundkit.report.table import Table
from boundkit.report.text import number


def advice(cases: Sequence[StoppingCase], ridge: float) -> str:
    """On the bound with the least guarantee, and on the noise rule."""
    best = [
        (case, min(case.rules, key=lambda rule: rule.guarantee))
        for case in cases
        if case.ridge == ridge and case.rules
    ]
    if not best:
        return "No bound applies."
    titles = ", ".join(dict.fromkeys(rule.title for _, rule in best))
    scores = [
        f"{case.data} {', '.join(_auc(x.auc.mean) for x in (rule, case.holdout, case.tuned_ridge))}"
        for case, rule in best
    ]
    counts = signs([rule.minus_holdout for _, rule in best], 0, "better", "worse")
    return (
        f"Test AUC at the T of the least bound ({titles}), at the holdout's T and for a tuned "
        f"ridge: {'; '.join(scores)}. Against the holdout, the bound is {counts}."
    ) + _noise([case for case, _ in best])


def _noise(cases: Sequence[StoppingCase]) -> str:
    scores = [
        f"{case.data} {', '.join(_auc(x.auc.mean) for x in rules.values())}"
        for case in cases
        if (rules := _noise_rules(case))
    ]
    words = f" With the noise rule, on RCD and on gradient descent: {'; '.join(scores)}."
    return words * bool(scores)


def _noise_rules(case: StoppingCase) -> dict[str, NoiseRule]:
    rules = {"noise rule": case.noise_rule, "noise rule, GD": case.noise_descent}
    return {title: rule for title, rule in rules.items() if rule}


def _quartiles(rule: Holdout) -> str:
    return f"{rule.T} [{rule.T_low}, {rule.T_high}]"


def _auc(value: float | None) -> str:
    return "too long to run" if value is None else f"{value:.3f}"


def section(results: ExperimentResults) -> list[Block]:
    study, records = results.study, results.stopping
    method = (
        "Each bound recommends a T from what is known before training, and its run uses the whole "
        f"training set. The holdout sets {study.holdout:.0%} of that set aside, and takes the T "
        f"with the best AUC on it, up to {study.horizon:g} passes. For reference it also tunes "
        "a ridge, from L/100 to L/10⁶, and minimises the risk in full. All are scored on the other "
        f"{1 - study.split:.0%} of the rows. A guarantee is about the {study.smooth_loss} "
        "loss, not AUC, and with no ridge it is against the best model of norm at most "
        f"{study.radius:g}. The repeats split the same rows, so intervals describe these data "
        "sets, not new ones."
    )
    if records[0].noise_rule:
        method += (
            " The noise rule is a heuristic that needs no holdout: stop when the gradient is no "
            "larger than its own noise. It is tried on the same RCD, at the holdout's checkpoints, "
            "and on gradient descent with steps that follow the curvature. On correlated columns "
            "it stops early, which is why boundkit fit also whitens them."
        )
    if study.scale == "none":
        method += " A guarantee rests on the largest L seen in the data, which new rows may exceed."
    if study.scale == "standard":
        method += " A guarantee takes the columns' scaling as fixed in advance."
    # A rule keeps its marker from panel to panel.
    order = list(dict.fromkeys(rule.rule for case in records for rule in case.rules))
    rows, panels, limited = [], [], []
    for case in sorted(records, key=lambda record: record.ridge):
        holdout, start = case.holdout, [case.data, f"{case.ridge:g}"]
        rows.append(
            [*start, "holdout", _quartiles(holdout), "–", interval(holdout.auc, ".3f"), "–"]
        )
        for rule in case.rules:
            guarantee = number(rule.guarantee, up=True) + " (vacuous)" * rule.vacuous
            auc = "too long to run" if rule.auc.mean is None else interval(rule.auc, ".3f")
            gap = interval(rule.minus_holdout, "+.3f")
            rows.append([*start, rule.title, number(rule.T), guarantee, auc, gap])
        for name, noise in _noise_rules(case).items():
            auc, gap = interval(noise.auc, ".3f"), interval(noise.minus_holdout, "+.3f")
            late = " (at its limit)" * (2 * noise.at_horizon > study.extra_repeats)
            rows.append([*start, name, _quartiles(noise) + late, "–", auc, gap])
        tuned = case.tuned_ridge
        auc, gap = interval(tuned.auc, ".3f"), interval(tuned.minus_holdout, "+.3f")
        rows.append([*start, "tuned ridge", "–", "–", auc, gap])
        title, curve = f"{case.data}, {ridge_case(case.ridge)}", case.auc
        marks = [Mark("holdout", holdout.T, holdout.auc.mean)]
        if case.noise_rule:
            marks.append(Mark("noise rule", case.noise_rule.T, case.noise_rule.auc.mean))
        marks += [
            Mark(rule.title, rule.T, rule.auc.mean)
            for rule in sorted(case.rules, key=lambda rule: order.index(rule.rule))
            if rule.auc.mean is not None
        ]
        marks.append(Mark("tuned ridge", y=tuned.auc.mean))
        series = Series("the holdout's run", case.T, curve.mean, curve.low, curve.high)
        panels.append(Panel("updates T", "test AUC", [series], title, marks, x_scale="log"))
        if 2 * holdout.at_horizon > study.extra_repeats:
            limited.append(title)
    headers = ["Data", "Ridge", "Rule", "T", "Guarantee", "Test AUC", "Minus the holdout's"]
    caption = f"{confidence(study)}; a T that the data chooses is a median with its quartiles."
    horizon = (
        "In most repeats the holdout chose the last T on offer, so longer training may do better "
        f"still, on: {'; '.join(limited)}."
    )
    return [
        Heading("When to stop"),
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
