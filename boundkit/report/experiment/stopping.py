"""The bounds' T and the noise rule against a holdout."""

from collections.abc import Mapping

from boundkit.experiments.results import (
    ExperimentResults,
    Holdout,
    NoiseRule,
    ScoredRule,
    StoppingCase,
    TunedRidge,
)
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
    VACUOUS,
    compared,
    confidence,
    interval,
    no_training,
    ridge_case,
    where,
)
from boundkit.report.table import Table
from boundkit.report.text import number
from boundkit.report.words import all_of, upper_bound


def advice(results: ExperimentResults, ridge: float) -> str:
    """On the bound with the least guarantee, the noise rule and the tuned ridge."""
    cases = [case for case in results.stopping if case.ridge == ridge]
    best = {x.data: min(x.rules, key=lambda rule: rule.guarantee) for x in cases if x.rules}
    if not best:
        return "No bound applies."
    titles = ", ".join(dict.fromkeys(rule.title for rule in best.values()))
    rules: dict[str, Mapping[str, ScoredRule | NoiseRule | TunedRidge | None]] = {
        f"the least bound ({titles})": best,
        "the noise rule on RCD": {x.data: x.noise_rule for x in cases},
        "the noise rule on gradient descent": {x.data: x.noise_descent for x in cases},
        "a tuned ridge": {x.data: x.tuned_ridge for x in cases},
    }
    alike: dict[str, list[str]] = {}
    for subject, by_data in rules.items():
        gaps = [(k, x.minus_holdout) for k, x in by_data.items() if x and x.auc.mean is not None]
        if gaps:
            alike.setdefault(compared(gaps, 0, "higher", "lower"), []).append(subject)
    said: list[str] = []
    for finding, subjects in alike.items():
        lead = "With {} it" if said else "Against a holdout's, the test AUC with {}"
        said.append(f"{lead.format(all_of(subjects))} is {finding}.")
    if long := [data for data, rule in best.items() if rule.auc.mean is None]:
        said.append(f"The bound's T was too long to run {where(long, list(best))}.")
    if vacuous := [k for k, x in best.items() if x.guarantee >= no_training(results, k, ridge)]:
        said.append(f"The bound is vacuous {where(vacuous, list(best))}.")
    return " ".join(said)


def _noise_rules(case: StoppingCase) -> dict[str, NoiseRule]:
    rules = {"noise rule": case.noise_rule, "noise rule, GD": case.noise_descent}
    return {title: rule for title, rule in rules.items() if rule}


def _quartiles(rule: Holdout) -> str:
    return f"{rule.T} [{rule.T_low}, {rule.T_high}]"


def section(results: ExperimentResults) -> list[Block]:
    study, records = results.study, results.stopping
    method = (
        "Each bound recommends a T from what is known before training, so its guarantee can be "
        "larger than with the computed constants above. Its run uses the whole "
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
    for case in records:
        holdout, cost = case.holdout, no_training(results, case.data, case.ridge)
        start = [case.data, f"{case.ridge:g}", number(cost)]
        rows.append(
            [*start, "holdout", _quartiles(holdout), "–", interval(holdout.auc, ".3f"), "–"]
        )
        for rule in case.rules:
            upper = upper_bound(rule.guarantee, cost)
            auc = "too long to run" if rule.auc.mean is None else interval(rule.auc, ".3f")
            gap = interval(rule.minus_holdout, "+.3f")
            rows.append([*start, rule.title, number(rule.T), upper, auc, gap])
        for name, noise in _noise_rules(case).items():
            auc, gap = interval(noise.auc, ".3f"), interval(noise.minus_holdout, "+.3f")
            late = " (at its limit)" * (2 * noise.at_horizon > study.extra_repeats)
            rows.append([*start, name, _quartiles(noise) + late, "–", auc, gap])
        tuned = case.tuned_ridge
        auc, gap = interval(tuned.auc, ".3f"), interval(tuned.minus_holdout, "+.3f")
        rows.append([*start, "tuned ridge", "–", "–", auc, gap])
        title, curve = f"{case.data}, {ridge_case(case.ridge)}", case.auc
        marks = [
            Mark("tuned ridge", y=tuned.auc.mean),
            Mark("holdout", holdout.T, holdout.auc.mean),
        ]
        if case.noise_rule:
            marks.append(Mark("noise rule", case.noise_rule.T, case.noise_rule.auc.mean))
        marks += [
            Mark(rule.title, rule.T, rule.auc.mean)
            for rule in sorted(case.rules, key=lambda rule: order.index(rule.rule))
            if rule.auc.mean is not None
        ]
        series = Series("the holdout's run", case.T, curve.mean, curve.low, curve.high)
        panels.append(Panel("updates T", "test AUC", [series], title, marks, x_scale="log"))
        if 2 * holdout.at_horizon > study.extra_repeats:
            limited.append(title)
    headers = ["Data", "Ridge", "No training", "Rule", "T", "Guarantee"]
    headers += ["Test AUC", "Minus the holdout's"]
    caption = f"{confidence(study)}; a T that the data chooses is a median with its quartiles. "
    caption += VACUOUS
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
            f"Mean test AUC along the run, with {confidence(study)} as a band, and where each rule "
            "stops. The holdout chooses anew in each repeat, so its mark can lie off the curve.",
        ),
        Table(headers, rows, caption, "stopping"),
        *([Note("Horizon", horizon)] if limited else []),
    ]
