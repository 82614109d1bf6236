"""The report of `boundkit verify`: the summary, the verdicts, and each statement."""

from collections.abc import Sequence

from boundkit.checks.results import Finding, StatementRecord
from boundkit.checks.verify.results import Meaning, MeasuredCurve, Sharpness, VerifyResults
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
    about,
    by_method,
    link,
    name,
    statement_blocks,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Math, Strong, Text, joined, number, plain
from boundkit.terms import Verdict

MODEL = VerifyResults
_OF_THE_PAPER = "The paper's statements"
_SECTIONS = {
    "claim": "Your claims",
    "printed": _OF_THE_PAPER,
    "sharp": "Sharper bounds",
    "restated": "The library",
}
_VERDICTS = {
    Verdict.PROVED: "a certificate covers every algebraic step; steps that it takes from "
    "probability or from the literature are listed as such",
    Verdict.HOLDS: "it passed the checks that were tried, which is not a proof",
    Verdict.INCONCLUSIVE: "the evidence decides neither way; a statement of yours needs a proof "
    "for more",
    Verdict.NOT_APPLICABLE: "an assumption or a condition is not met",
    Verdict.REFUTED: "a counterexample was found; one decides, whatever else held",
}


def compose(results: VerifyResults) -> Document:
    blocks = [
        *_summary(results),
        *_verdicts(results),
        *_statements(results),
        *verify_studies.mutations(results),
        *verify_studies.exponents(results),
        *verify_studies.stopping(results),
    ]
    return Document(blocks, title=results.title)


def overview(results: VerifyResults) -> str:
    """The verdicts, for a terminal."""
    rows, mutants = [], results.mutants
    for statement in results.statements:
        kinds, ratio = _evidence(statement, results.checks)
        rows.append([statement.id, statement.verdict, kinds, ratio])
    lines = [Table(["statement", "verdict", "evidence", "largest ratio"], rows).text(), ""]
    if mutants:
        caught = sum(mutant.verdict == Verdict.REFUTED for mutant in mutants)
        lines.append(f"{caught} of {len(mutants)} mutants are refuted; the report lists the rest.")
    if any(x.verdict is Verdict.INCONCLUSIVE and x.method == "search" for x in results.checks):
        lines.append("A search that finds no counterexample is no proof.")
    passed = "Passed: nothing is refuted but what is known to be false as printed."
    return "\n".join(lines + ([plain(f"FAILED: {why}") for why in results.failures] or [passed]))


def _summary(results: VerifyResults) -> list[Block]:
    statements = results.statements
    blocks: list[Block] = []
    if not results.passed:
        blocks += [Note("This run failed", why) for why in results.failures]
    blocks.append(Cards([*_counts(statements), *_gain(results.sharpness)]))
    for statement in statements:
        lead = (link(statement.id, statements), ". ")
        checks = about(statement.id, results.checks)
        refutations = [check for check in checks if check.verdict == Verdict.REFUTED]
        if statement.verdict == Verdict.REFUTED:
            why = refutations[0].summary if refutations else ""
            # An erratum explains a statement that is known to be false, and no other.
            why = why if statement.sound else statement.erratum or why
            blocks.append(
                VerdictLine(Verdict.REFUTED, (*lead, why), ", ".join(by_method(refutations)))
            )
    faulty = [
        link(statement.id, statements)
        for statement in statements
        if statement.verdict != Verdict.REFUTED
        for check in about(statement.id, results.checks)
        if not all(step.follows for step in check.steps or ())
    ]
    if faulty:
        names = joined(dict.fromkeys(faulty), "; ")
        blocks.append(
            Paragraph((Strong("Not refuted, but a step does not follow:"), " ", *names, "."))
        )
    blocks += _sharpness(results.sharpness)
    credit = (
        "The paper is the one that boundkit's README cites. The sharper bounds and the errata "
        "are this project's own work and are not peer reviewed; their evidence is below."
    )
    built_in = any(not x.paper and x.edition != "claim" for x in statements)
    return [*blocks, Paragraph(credit, aside=True)] if built_in else blocks


def _counts(statements: Sequence[StatementRecord]) -> list[Card]:
    having = {verdict: [s for s in statements if s.verdict == verdict] for verdict in Verdict}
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


def _ratio(row: Sharpness) -> float | None:
    return row.paper / row.sharp if row.paper and row.sharp else None


def _gain(rows: Sequence[Sharpness]) -> list[Card]:
    ratios = sorted(filter(None, map(_ratio, rows)))
    if not ratios:
        return []
    span = " to ".join(dict.fromkeys(f"{number(ratio, 2)}×" for ratio in (ratios[0], ratios[-1])))
    text = "The best earlier bound on the excess risk over the new one, in the settings below."
    return [Card(f"{span} sharper" if ratios[0] >= 1 else span, text, Verdict.PROVED)]


def _sharpness(rows: Sequence[Sharpness]) -> list[Block]:
    def bound(row: Sharpness, value: float) -> str:
        return number(value, up=True) + " (vacuous)" * (value >= row.trivial)

    lines: list[list[Text]] = [
        [
            row.setting,
            (bound(row, row.paper), ", ", row.paper_bound),
            Strong(bound(row, row.sharp)),
            number(_ratio(row), 2) + "×" * bool(_ratio(row)),
            number(row.trivial, up=True),
        ]
        for row in rows
    ]
    caption = (
        "Guaranteed excess risk, in expectation. "
        "A bound is vacuous unless it is below the trivial one, had by not training."
    )
    headers = ["Setting", "Earlier", "New", "Ratio", "Trivial"]
    return [Table(headers, lines, caption, "sharpness")] if rows else []


def _evidence(statement: StatementRecord, checks: Sequence[Finding]) -> tuple[str, str]:
    """The kinds of evidence that back the verdict, and the largest ratio that any reached."""
    own, verdict = about(statement.id, checks), statement.verdict
    backing = {verdict, Verdict.HOLDS} if verdict == Verdict.PROVED else {verdict}
    kinds = by_method([check for check in own if check.verdict in backing])
    ratios = [check.share for check in own if check.share is not None]
    return ", ".join(kinds), number(max(ratios, default=None))


def _verdicts(results: VerifyResults) -> list[Block]:
    statements, rows = results.statements, []
    for statement in statements:
        rows.append(
            [
                link(statement.id, statements),
                Badge(statement.verdict),
                *_evidence(statement, results.checks),
                statement.title,
            ]
        )
    used = by_method(results.checks)
    key: list[Block] = [
        Bullets([(Badge(verdict), " ", meaning, ".") for verdict, meaning in _VERDICTS.items()]),
        Paragraph("The kinds of evidence:"),
        Bullets([(Strong(kind), ": ", EVIDENCE[kind], ".") for kind in EVIDENCE if kind in used]),
    ]
    caption = (
        "The ratio is the largest left side over right side that any check reached: "
        "1 is tight, and above 1 is a violation."
    )
    if "sampled" in used:
        caption += f" Sampled checks have an error rate of {results.error_rate:g} over the study."
    return [
        Heading("Verdicts"),
        Table(["Statement", "Verdict", "Evidence", "Ratio", "About"], rows, caption, "verdicts"),
        Details("What the verdicts and the kinds of evidence mean", key),
        *_notation(results.notation),
    ]


def _notation(symbols: Sequence[Meaning]) -> list[Block]:
    rows: list[list[Text]] = [[Math(symbol.latex), symbol.meaning] for symbol in symbols]
    return [Details("What the symbols mean", [Table(["Symbol", "Meaning"], rows)])] if rows else []


def _statements(results: VerifyResults) -> list[Block]:
    statements = results.statements
    sections: dict[str, list[Block]] = {title: [] for title in _SECTIONS.values()}
    for statement in statements:
        caption = "The measured mean, with its interval shaded, against the bounds (dashed)."
        figures = [
            Figure(curve.statements[0], [_panel(curve, statements)], caption)
            for curve in results.curves
            if statement.id in curve.statements
        ]
        title = statement.paper or _SECTIONS.get(statement.edition, _OF_THE_PAPER)
        origin = "from your paper" if statement.paper else ""
        if statement.algorithms:
            origin = f"{origin or 'your claim'}, about {' and '.join(statement.algorithms)}"
        section = sections.setdefault(title, [])
        section += statement_blocks(statement, results.checks, figures, origin)
    return [block for title, own in sections.items() if own for block in (Heading(title), *own)]


def _panel(curve: MeasuredCurve, statements: Sequence[StatementRecord]) -> Panel:
    names = {statement.id: name(statement, statements) for statement in statements}
    x = curve.x
    series = [Series("measured", x, curve.mean, curve.low, curve.high, "line-points")]
    # The bounds that the plot is about come first, and so always have the same colours.
    for bound in sorted(curve.bounds, key=lambda bound: bound not in curve.statements):
        series.append(Series(names.get(bound, bound), x, curve.bounds[bound], style="dashed"))
    return Panel(curve.x_label, curve.y_label, series, curve.title)
