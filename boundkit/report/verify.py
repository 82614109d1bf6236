"""The report of `boundkit verify`: the summary, the verdicts, and each statement."""

from collections.abc import Sequence

from boundkit.checks.results import Results
from boundkit.report import verify_studies
from boundkit.report.document import (
    Block,
    Bullets,
    Card,
    Cards,
    Details,
    Document,
    Figure,
    Heading,
    Note,
    Panel,
    Paragraph,
    Series,
    VerdictLine,
)
from boundkit.report.statements import (
    EVIDENCE,
    Record,
    about,
    by_method,
    link,
    name,
    statement_blocks,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Math, Strong, joined, number, plain
from boundkit.terms import Verdict

_SECTIONS = {
    "claim": "Your claims",
    "printed": "The paper's statements",
    "repaired": "The paper's statements",
    "sharp": "Sharper bounds",
}
_VERDICTS = {
    Verdict.PROVED: "a certificate covers every algebraic step; steps that it takes from "
    "probability or from the literature are listed as such",
    Verdict.HOLDS: "it passed the checks that were tried, which is not a proof",
    Verdict.INCONCLUSIVE: "the evidence decides neither way",
    Verdict.NOT_APPLICABLE: "an assumption or a condition is not met",
    Verdict.REFUTED: "a counterexample was found; one decides, whatever else held",
}


def compose(results: Results) -> Document:
    blocks = [
        *_summary(results),
        *_verdicts(results),
        *_statements(results),
        *verify_studies.mutations(results),
        *verify_studies.exponents(results),
        *verify_studies.stopping(results),
    ]
    return Document(blocks, title=results["title"])


def overview(results: Results) -> str:
    """The verdicts, for a terminal."""
    rows, mutants = [], results["mutants"]
    for statement in results["statements"]:
        kinds, share = _evidence(statement, results["checks"])
        rows.append([statement["id"], statement["verdict"], kinds, share])
    lines = [Table(["statement", "verdict", "evidence", "largest share"], rows).text(), ""]
    if mutants:
        caught = sum(mutant["verdict"] == Verdict.REFUTED for mutant in mutants)
        lines.append(f"{caught} of {len(mutants)} mutants are refuted; the report lists the rest.")
    passed = "Passed: nothing is refuted but what is known to be false as printed."
    return "\n".join(lines + ([plain(f"FAILED: {why}") for why in results["failures"]] or [passed]))


def _summary(results: Results) -> list[Block]:
    statements = results["statements"]
    blocks: list[Block] = []
    if not results["passed"]:
        blocks += [Note("This run failed", why) for why in results["failures"]]
    blocks.append(Cards([*_counts(statements), *_gain(results.get("sharpness", []))]))
    for statement in statements:
        lead = (link(statement["id"], statements), ". ")
        checks = about(statement["id"], results["checks"])
        refutations = [check for check in checks if check["verdict"] == Verdict.REFUTED]
        if statement["verdict"] == Verdict.REFUTED:
            why = refutations[0]["summary"] if refutations else ""
            # An erratum explains a statement that is known to be false, and no other.
            why = why if statement["sound"] else statement["erratum"] or why
            blocks.append(
                VerdictLine(Verdict.REFUTED, (*lead, why), ", ".join(by_method(refutations)))
            )
    faulty = [
        link(statement["id"], statements)
        for statement in statements
        if statement["verdict"] != Verdict.REFUTED
        for check in about(statement["id"], results["checks"])
        if not all(step["follows"] for step in check.get("steps", []))
    ]
    if faulty:
        names = joined(dict.fromkeys(faulty), "; ")
        blocks.append(
            Paragraph((Strong("Not refuted, but a step does not follow:"), " ", *names, "."))
        )
    blocks += _sharpness(results.get("sharpness", []))
    credit = (
        "The paper is Wu, Hu and Lei, “Stability-based Generalization Analysis of Randomized "
        "Coordinate Descent for Pairwise Learning”, AAAI 2025. The sharper bounds and the errata "
        "are this project's own work and are not peer reviewed; their evidence is below."
    )
    return [*blocks, Paragraph(credit, aside=True)]


def _counts(statements: Sequence[Record]) -> list[Card]:
    having = {verdict: [s for s in statements if s["verdict"] == verdict] for verdict in Verdict}
    proved, held, false = (having[v] for v in (Verdict.PROVED, Verdict.HOLDS, Verdict.REFUTED))
    undecided = len(statements) - len(proved) - len(held) - len(false)
    standing = f"{len(proved)} proved by certificate, {len(held)} by other checks"
    standing += f"; {undecided} more undecided." if undecided else "."
    sources = "; ".join(name(statement, statements) for statement in false[:3])
    falling = sources + ("; and more." if false[3:] else ".") if false else "No check refuted any."
    return [
        Card(f"{len(proved) + len(held)} of {len(statements)} hold", standing, Verdict.HOLDS),
        Card(
            f"{len(false)} {'is' if len(false) == 1 else 'are'} false",
            falling,
            Verdict.REFUTED if false else "",
        ),
    ]


def _ratio(row: Record) -> float | None:
    return float(row["paper"] / row["sharp"]) if row["paper"] and row["sharp"] else None


def _gain(rows: Sequence[Record]) -> list[Card]:
    ratios = sorted(filter(None, map(_ratio, rows)))
    if not ratios:
        return []
    span = " to ".join(dict.fromkeys(f"{number(ratio, 2)}×" for ratio in (ratios[0], ratios[-1])))
    text = "The paper's bound on the excess risk over ours, in the settings below."
    return [Card(f"{span} sharper" if ratios[0] >= 1 else span, text, Verdict.PROVED)]


def _sharpness(rows: Sequence[Record]) -> list[Block]:
    def bound(row: Record, key: str) -> str:
        vacuous = row[key] is not None and row[key] >= row["trivial"]
        return number(row[key], up=True) + (" (vacuous)" if vacuous else "")

    lines = [
        [
            row["setting"],
            (bound(row, "paper"), ", ", row["paper_bound"]),
            Strong(bound(row, "sharp")),
            number(_ratio(row), 2) + "×" * bool(_ratio(row)),
            number(row["trivial"], up=True),
        ]
        for row in rows
    ]
    caption = (
        "Guaranteed excess risk, in expectation. "
        "A bound is vacuous unless it is below the trivial one, had by not training."
    )
    headers = ["Setting", "The paper's", "Ours", "Ratio", "Trivial"]
    return [Table(headers, lines, caption, "sharpness")] if rows else []


def _evidence(statement: Record, checks: Sequence[Record]) -> tuple[str, str]:
    """The kinds of evidence that back the verdict, and the largest share that any reached."""
    own, verdict = about(statement["id"], checks), statement["verdict"]
    backing = {verdict, Verdict.HOLDS} if verdict == Verdict.PROVED else {verdict}
    kinds = by_method([check for check in own if check["verdict"] in backing])
    shares = [check["share"] for check in own if check.get("share") is not None]
    return ", ".join(kinds), number(max(shares, default=None))


def _verdicts(results: Results) -> list[Block]:
    statements, rows = results["statements"], []
    for statement in statements:
        rows.append(
            [
                link(statement["id"], statements),
                Badge(statement["verdict"]),
                *_evidence(statement, results["checks"]),
                statement["title"],
            ]
        )
    used = by_method(results["checks"])
    key: list[Block] = [
        Bullets([(Badge(verdict), " ", meaning, ".") for verdict, meaning in _VERDICTS.items()]),
        Paragraph("The kinds of evidence:"),
        Bullets([(Strong(kind), ": ", EVIDENCE[kind], ".") for kind in EVIDENCE if kind in used]),
    ]
    caption = (
        "The share is the largest ratio of left side to right side that any check reached: "
        "1 is tight, and above 1 is a violation."
    )
    if "sampled" in used:
        caption += (
            f" Sampled checks have an error rate of {results['error_rate']:g} over the study."
        )
    return [
        Heading("Verdicts"),
        Table(["Statement", "Verdict", "Evidence", "Share", "About"], rows, caption, "verdicts"),
        Details("What the verdicts and the kinds of evidence mean", key),
        *_notation(results.get("notation", [])),
    ]


def _notation(symbols: Sequence[Record]) -> list[Block]:
    rows = [[Math(symbol["latex"]), symbol["meaning"]] for symbol in symbols]
    return [Details("What the symbols mean", [Table(["Symbol", "Meaning"], rows)])] if rows else []


def _statements(results: Results) -> list[Block]:
    statements = results["statements"]
    sections: dict[str, list[Block]] = {title: [] for title in _SECTIONS.values()}
    for statement in statements:
        own = statement["id"]
        caption = "The measured mean, with its interval shaded, against the bounds (dashed)."
        figures = [
            Figure(curve["statements"][0], [_panel(curve, statements)], caption)
            for curve in results.get("curves", [])
            if own in curve["statements"]
        ]
        section = sections[_SECTIONS[statement["edition"]]]
        section += statement_blocks(statement, results["checks"], figures)
    return [block for title, own in sections.items() if own for block in (Heading(title), *own)]


def _panel(curve: Record, statements: Sequence[Record]) -> Panel:
    names = {statement["id"]: name(statement, statements) for statement in statements}
    x = curve["x"]
    series = [Series("measured", x, curve["mean"], curve["low"], curve["high"], "line-points")]
    # The bounds that the plot is about come first, and so always have the same colours.
    for bound in sorted(curve["bounds"], key=lambda bound: bound not in curve["statements"]):
        series.append(Series(names.get(bound, bound), x, curve["bounds"][bound], style="dashed"))
    return Panel(curve["x_label"], curve["y_label"], series, curve["title"])
