"""The part of an experiment's report that goes beyond the paper."""

from collections.abc import Sequence

from boundkit.checks.experiment.remarks import REMARKS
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
    VerdictLine,
)
from boundkit.report.experiment import stopping
from boundkit.report.experiment.words import (
    Record,
    columns,
    confidence,
    interval,
    percent,
    ridge_case,
    select,
    signs,
    span,
)
from boundkit.report.table import Table
from boundkit.report.text import number

_BOUND_COLOURS = {"theorem3": 1, "theorem4": 3, "sharp": 2}
_QUANTITIES = {"stability": "stability ε²", "excess_risk": "excess risk"}


def findings(results: Results) -> list[tuple[str, str]]:
    """A label and a sentence or two for each comparison."""
    if not results["fair"]:
        return []
    bounds = " ".join(
        f"{check['summary'].removesuffix('.')} ({check['verdict']})."
        for check in _bound_checks(results)
    )
    return [
        ("At equal training risk", _against_rcd(results["fair"], "equal_risk")),
        ("At equal compute", _against_rcd(results["fair"], "equal_compute") + _progress(results)),
        ("The bounds", bounds),
        *(
            (
                f"When to stop, with {ridge_case(ridge)}",
                stopping.advice(select(results["stopping"], ridge=ridge)),
            )
            for ridge in (0, results["study"]["ridge"])
        ),
    ]


def headlines(results: Results) -> list[Block]:
    notes = [Note(label, text) for label, text in findings(results)]
    return [Heading("What the paper leaves out"), *notes] if notes else []


def sections(results: Results) -> list[Block]:
    return (
        [*_fair(results), *_population(results), *stopping.section(results)]
        if results["fair"]
        else []
    )


def _bound_checks(results: Results) -> list[Record]:
    return [check for check in results["checks"] if check["statement"] not in REMARKS]


def _against_rcd(records: Sequence[Record], kind: str) -> str:
    sentences = []
    for algorithm in "sgd", "gd":
        ratios = [record[kind]["over_rcd"] for record in select(records, algorithm=algorithm)]
        means = [ratio["mean"] for ratio in ratios if ratio["mean"] is not None]
        size = f"{span(means)} times RCD's" if means else "not comparable with RCD's"
        sentences.append(
            f"{algorithm.upper()}'s Δ is {size} ({signs(ratios, 1, 'larger', 'smaller')})."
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
            [_drift(run) for run in select(records, data=entry["name"], loss=loss)],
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
        Figure("equal terms", panels, caption, columns(results)),
        Table([*which, *what], by_risk, f"At equal risk; {confidence(study)}.", "equal risk"),
        Table([*which, "T", *what], by_compute, "At equal compute.", "equal compute"),
    ]


def _drift(run: Record) -> Series:
    """Without the first few updates, which would take up most of a log axis."""
    first = sum(300 * entries < run["entries"][-1] for entries in run["entries"])
    falls, deltas = _positive(run["risk_fall"][first:], 100), run["delta"][first:]
    name = run["algorithm"].upper()
    return Series(name, falls, deltas, style="dashed" if name == "GD" else "line")


def _positive(values: Sequence[float | None], factor: float = 1) -> list[float | None]:
    return [factor * x if x is not None and x > 0 else None for x in values]


def _population(results: Results) -> list[Block]:
    study, records = results["study"], results["population"]
    method = (
        "Training sets are drawn with replacement from the rows, so the risk F, its minimum and L "
        f"are computed, not estimated. RCD minimises the {records[0]['loss']} loss with the step "
        f"{study['step']:g}/L. With no ridge, w* is the best model of norm at most "
        f"{study['radius']:g}; a run that leaves that ball can beat it, and its excess risk is "
        f"then negative and off the log scale. The {confidence(study)} hold together."
    )
    blocks: list[Block] = [Heading("The bounds beside the truth"), Paragraph(method)]
    blocks += [VerdictLine(c["verdict"], c["summary"], "measured") for c in _bound_checks(results)]
    rows = []
    for ridge in 0, study["ridge"]:
        cases = [record for record in records if record["inputs"]["sigma"] == ridge]
        panels = [_bounds_panel(case, quantity) for quantity in _QUANTITIES for case in cases]
        caption = f"Measurements and bounds with {ridge_case(ridge)}."
        name = "bounds with ridge" if ridge else "bounds without ridge"
        blocks.append(Figure(name, panels, caption, columns(results)))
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
