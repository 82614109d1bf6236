"""The part of an experiment's report that goes beyond the paper."""

from collections.abc import Sequence
from typing import Any

from boundkit.checks.experiment.remarks import REMARKS
from boundkit.checks.results import Results
from boundkit.report.document import (
    Block,
    Figure,
    Finding,
    Heading,
    Mark,
    Note,
    Panel,
    Paragraph,
    Series,
)
from boundkit.report.table import Table
from boundkit.report.text import number

Record = dict[str, Any]
_BOUND_COLOURS = {"theorem3": 1, "theorem4": 3, "sharp": 2}
_QUANTITIES = {"stability": "stability ε²", "excess_risk": "excess risk"}


def select(records: Sequence[Record], **wanted: object) -> list[Record]:
    return [r for r in records if all(r[key] == value for key, value in wanted.items())]


def interval(record: Record, form: str = "") -> str:
    mean, low, high = (
        format(x, form) if form and x is not None else number(x)
        for x in (record["mean"], record["low"], record["high"])
    )
    return mean if record["mean"] is None else f"{mean} [{low}, {high}]"


def span(values: Sequence[float], unit: str = "") -> str:
    ends = dict.fromkeys(number(x) + unit for x in (min(values), max(values)))
    return " to ".join(ends)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{number(100 * share)}%"


def findings(results: Results) -> list[tuple[str, str]]:
    """A label and a sentence or two for each comparison."""
    if not results["fair"]:
        return []
    bounds = " ".join(check["summary"] for check in _bound_checks(results))
    return [
        ("At equal training risk", _against_rcd(results["fair"], "equal_risk")),
        ("At equal compute", _against_rcd(results["fair"], "equal_compute") + _progress(results)),
        ("The bounds", bounds),
        ("When to stop", _advice(results["stopping"])),
    ]


def headlines(results: Results) -> list[Block]:
    notes = [Note(label, text) for label, text in findings(results)]
    return [Heading("What the paper leaves out"), *notes] if notes else []


def sections(results: Results) -> list[Block]:
    return [*_fair(results), *_population(results), *_stopping(results)] if results["fair"] else []


def _bound_checks(results: Results) -> list[Record]:
    return [check for check in results["checks"] if check["statement"] not in REMARKS]


def _signs(intervals: Sequence[Record], level: float, above: str, below: str) -> str:
    """How many intervals lie above the level, below it, and across it."""
    higher = sum(r["low"] is not None and r["low"] > level for r in intervals)
    lower = sum(r["high"] is not None and r["high"] < level for r in intervals)
    counts = {above: higher, below: lower, "undecided": len(intervals) - higher - lower}
    return ", ".join(
        f"{word} in {count} of {len(intervals)}" for word, count in counts.items() if count
    )


def _against_rcd(records: Sequence[Record], kind: str) -> str:
    sentences = []
    for algorithm in "sgd", "gd":
        ratios = [record[kind]["over_rcd"] for record in select(records, algorithm=algorithm)]
        means = [ratio["mean"] for ratio in ratios if ratio["mean"] is not None]
        size = f"{span(means)} times RCD's" if means else "not comparable with RCD's"
        sentences.append(
            f"{algorithm.upper()}'s Δ is {size} ({_signs(ratios, 1, 'larger', 'smaller')})."
        )
    return " ".join(sentences)


def _progress(results: Results) -> str:
    parts = []
    for algorithm in "rcd", "gd", "sgd":
        runs = select(results["fair"], algorithm=algorithm)
        falls = [run["equal_compute"]["risk_fall"]["mean"] for run in runs]
        if known := [100 * fall for fall in falls if fall is not None]:
            parts.append(f"{span(known, '%')} with {algorithm.upper()}")
    return f" The training risk falls by {', '.join(parts)}." if parts else ""


def _case(ridge: float) -> str:
    return f"ridge {ridge:g}" if ridge else "no ridge"


def _advice(records: Sequence[Record]) -> str:
    sentences = []
    for ridge in dict.fromkeys(record["ridge"] for record in records):
        rules = [
            r for case in select(records, ridge=ridge) for r in select(case["rules"], rule="sharp")
        ]
        gaps = [rule["minus_holdout"] for rule in rules]
        if means := [f"{gap['mean']:+.3f}" for gap in gaps if gap["mean"] is not None]:
            sentences.append(
                f"With {_case(ridge)}, the sharp bound's T changes the test AUC by "
                f"{', '.join(means)} against the holdout's ({_signs(gaps, 0, 'better', 'worse')})."
            )
        else:
            sentences.append(f"With {_case(ridge)}, the sharp bound's T was too large to run.")
    return " ".join(sentences)


def _confidence(study: Record) -> str:
    return f"{100 * (1 - study['error_rate']):g}% intervals over {study['extra_repeats']} repeats"


def _columns(results: Results) -> int:
    return 3 if len(results["data"]) == 3 else 2


def _fair(results: Results) -> list[Block]:
    study, records = results["study"], results["fair"]
    method = (
        "An update of RCD moves one coordinate of d, so equal step counts flatter its stability. "
        "Here the three algorithms read equally many feature entries: n in an update of RCD, nd in "
        f"one of GD and 2d in one of SGD. RCD and GD step by {study['step']:g}/L, and SGD by that "
        "over √T, with L the smooth loss's constant on the data; SGD's distance depends on that "
        "choice. Equal risk is the lowest training risk that all three reach."
    )
    panels = [
        Panel(
            "training risk lowered by (%)",
            "mean distance Δ",
            [
                Series(run["algorithm"].upper(), _positive(run["risk_fall"], 100), run["delta"])
                for run in select(records, data=entry["name"], loss=loss)
            ],
            f"{loss} for {entry['name']}",
            x_scale="log",
            y_scale="log",
        )
        for loss in study["losses"]
        for entry in results["data"]
    ]

    by_risk, by_compute = [], []
    for r in records:
        run, risk, compute = (
            [r["data"], r["loss"], r["algorithm"].upper()],
            r["equal_risk"],
            r["equal_compute"],
        )
        ratios = [
            "1" if r["algorithm"] == "rcd" else interval(at["over_rcd"]) for at in (risk, compute)
        ]
        by_risk.append([*run, percent(risk["risk_fall"]), number(risk["delta"]), ratios[0]])
        fall = percent(compute["risk_fall"]["mean"])
        by_compute.append([*run, number(r["T"]), fall, number(r["delta"][-1]), ratios[1]])
    which, what = ["Data", "Loss", "Run"], ["Risk lowered by", "Mean Δ", "Over RCD's"]
    caption = "Drift against progress. Each curve ends at the same compute; lower is more stable."
    return [
        Heading("RCD, GD and SGD on equal terms"),
        Paragraph(method),
        Figure("equal terms", panels, caption, _columns(results)),
        Table([*which, *what], by_risk, f"At equal risk; {_confidence(study)}.", "equal risk"),
        Table([*which, "T", *what], by_compute, "At equal compute.", "equal compute"),
    ]


def _positive(values: Sequence[float | None], factor: float = 1) -> list[float | None]:
    return [factor * x if x is not None and x > 0 else None for x in values]


def _population(results: Results) -> list[Block]:
    study, records = results["study"], results["population"]
    method = (
        "Training sets are drawn with replacement from the rows, so the risk F, its minimum and L "
        f"are computed, not estimated. RCD minimises the {records[0]['loss']} loss with the step "
        f"{study['step']:g}/L. With no ridge, w* is the best model of norm at most "
        f"{study['radius']:g}; a run that leaves that ball can beat it, and its excess risk is "
        f"then negative and off the log scale. The {_confidence(study)} hold together."
    )
    blocks: list[Block] = [Heading("The bounds beside the truth"), Paragraph(method)]
    blocks += [Finding(c["verdict"], c["summary"], "measured") for c in _bound_checks(results)]
    rows = []
    for ridge in 0, study["ridge"]:
        cases = [record for record in records if record["inputs"]["sigma"] == ridge]
        panels = [_bounds_panel(case, quantity) for quantity in _QUANTITIES for case in cases]
        caption = f"Measurements and bounds with {_case(ridge)}."
        name = "bounds with ridge" if ridge else "bounds without ridge"
        blocks.append(Figure(name, panels, caption, _columns(results)))
        for case in cases:
            for quantity, words in _QUANTITIES.items():
                last = {key: values[-1] for key, values in case[quantity].items()}
                ceilings = {name: b[quantity][-1] for name, b in case["bounds"].items()}
                ceilings["trivial"] = case["trivial"] if quantity == "excess_risk" else None
                cells = [
                    number(ceilings.get(name), up=True) for name in (*_BOUND_COLOURS, "trivial")
                ]
                rows.append([case["data"], f"{ridge:g}", words, interval(last), *cells])
    headers = [
        "Data",
        "Ridge",
        "Quantity",
        "Measured",
        "Theorem 3",
        "Theorem 4",
        "Sharp",
        "Trivial",
    ]
    return [*blocks, Table(headers, rows, f"After {study['passes']:g} passes.", "bounds")]


def _bounds_panel(case: Record, quantity: str) -> Panel:
    T, measured = case["T"], case[quantity]
    series = [Series("measured", T, _positive(measured["mean"]), measured["low"], measured["high"])]
    series += [
        Series(b["title"], T, b[quantity], style="dashed", colour=_BOUND_COLOURS[name])
        for name, b in case["bounds"].items()
    ]
    marks = [Mark("trivial", y=case["trivial"])] if quantity == "excess_risk" else []
    return Panel("updates T", _QUANTITIES[quantity], series, case["data"], marks, "log", "log")


def _stopping(results: Results) -> list[Block]:
    study, records = results["study"], results["stopping"]
    method = (
        "Each bound recommends a T from what is known before training, and its run uses the whole "
        f"training set. The holdout sets {study['holdout']:.0%} of that set aside, and takes the T "
        f"with the best AUC on it, up to {study['horizon']:g} passes. Both are scored on the other "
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
        title, curve = f"{case['data']}, {_case(case['ridge'])}", case["auc"]
        marks = [
            Mark(rule["title"], rule["T"], rule["auc"]["mean"])
            for rule in [holdout | {"title": "holdout"}, *reversed(case["rules"])]
            if rule["auc"]["mean"] is not None
        ]
        series = Series("the holdout's run", case["T"], curve["mean"], curve["low"], curve["high"])
        panels.append(Panel("updates T", "test AUC", [series], title, marks, x_scale="log"))
        if 2 * holdout["at_horizon"] > study["extra_repeats"]:
            limited.append(title)
    headers = ["Data", "Ridge", "Rule", "T", "Guarantee", "Test AUC", "Minus the holdout's"]
    caption = f"{_confidence(study)}; the holdout's T is a median with its quartiles."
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
            "Test AUC along the run, and where each rule stops.",
            _columns(results),
        ),
        Table(headers, rows, caption, "stopping"),
        *([Note("Horizon", horizon)] if limited else []),
    ]
