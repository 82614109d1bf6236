"""What a referee reads: the verdict on each paper by name, its table and its errata."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from boundkit.checks.verify.results import Part, Sharpness, VerifiedStatement
from boundkit.report import words
from boundkit.report.document import Block, Bullets, Heading, Paragraph, VerdictLine
from boundkit.report.statements import by_method
from boundkit.report.table import Table
from boundkit.report.text import Badge, Strong, Text, joined, number
from boundkit.report.typography import bounds_on, prose
from boundkit.report.verify.index import Index
from boundkit.terms import Verdict

Statements = Sequence[VerifiedStatement]

_STANDING = (Verdict.PROVED, Verdict.HOLDS, Verdict.INCONCLUSIVE, Verdict.NOT_APPLICABLE)
_CAVEATS = {Verdict.PROVED: "on trusted facts", Verdict.HOLDS: "with no proof"}
_MARKS = {"weakened": "weakened", "repaired": "repaired"}


def verdict_on(part: Part, statements: Statements, index: Index) -> Iterator[Block]:
    """Assumptions are left out, unless one fails. A repair stands beside what it repairs."""
    # A title needs quotation marks. What stands in for one, such as "Your claims", takes none.
    titled = statements[0].paper
    name = part.citation or (f"“{part.title}”" if titled else part.title.lower())
    yield Heading(f"Verdict on {name}", anchor=f"on-{statements[0].id}")
    if part.citation:
        yield Paragraph(part.title, aside=True)
    false = [x for x in statements if x.verdict == Verdict.REFUTED]
    for x in false:
        yield VerdictLine(Verdict.REFUTED, _falsity(x, index))
    repairs = {x.repair for x in false}
    rest = [x for x in statements if not x.is_assumption and x.id not in repairs]
    for verdict in _STANDING:
        if having := [x for x in rest if x.verdict == verdict]:
            names = (_named(having, index, marked=True), ".")
            yield VerdictLine(verdict, names, _CAVEATS.get(verdict, ""))
    faulty = [x for x in rest if x not in false and _has_faulty_step(x, index)]
    amended = [x for x in rest if x.erratum and x not in false]
    for label, having in (("a step fails", faulty), ("errata", amended)):
        if having:
            yield VerdictLine(label, (_named(having, index), "."), "not refuted")


def _has_faulty_step(statement: VerifiedStatement, index: Index) -> bool:
    return any(not line.follows for x in index.checks(statement.id) for line in x.steps or ())


def _falsity(statement: VerifiedStatement, index: Index) -> Text:
    found = [x for x in index.checks(statement.id) if x.verdict == Verdict.REFUTED]
    line: list[Text] = [index.link(statement.id), " is false"]
    if ratio := max((x.share or 0 for x in found if x.method != "sampled"), default=0):
        line.append(f": on one problem the left side is {words.ratio(ratio)} times the right.")
    else:
        line += [". ", prose(found[0].summary if found else "")]
    if repair := index.statements.get(statement.repair or ""):
        line += [" ", index.link(repair.id, "Its repair"), " ", _is(repair.verdict), "."]
        own = [x for x in index.built_on(repair.id) if index.part_of[x] is index.part_of[repair.id]]
        stands = (Verdict.PROVED, Verdict.HOLDS)
        standing = [x for x in own if index.statements[x].verdict in stands]
        if len(standing) > 3:
            survive = "all" if standing == own else len(standing)
            line.append(f" Of the {len(own)} results that build on it, {survive} survive.")
        elif standing:
            line += [" What survives on it: ", index.links(standing), "."]
    return tuple(line)


def _is(verdict: Verdict) -> str:
    return "holds, with no proof" if verdict == Verdict.HOLDS else f"is {verdict}"


def _named(statements: Statements, index: Index, *, marked: bool = False) -> Text:
    """A source whose statements are all among these is named once."""
    names: dict[str, Text] = {}
    for x in statements:
        alike = [y for y in index.statements.values() if y.source == x.source]
        whole = len(alike) > 1 and all(y in statements for y in alike)
        name = x.source if whole else index.name(x.id)
        if marked and (whole or len(alike) == 1) and (marks := _marks(alike)):
            name += f" ({', '.join(marks)})"
        names.setdefault(name, index.link(x.id, name))
    return joined(names.values(), "; ")


def _marks(statements: Statements) -> list[str]:
    """How they differ from what is printed. A note on a repair tells of a further change."""
    counts = Counter(_MARKS[x.edition] for x in statements if x.edition in _MARKS)
    marks = [mark if k == len(statements) else f"{k} {mark}" for mark, k in counts.items()]
    return marks + ["see its note"] * any(x.note and x.edition == "repaired" for x in statements)


def bounds_table(rows: Sequence[Sharpness]) -> Table:
    inputs = [[f"{x} = {number(y, 6)}" for x, y in (row.inputs or {}).items()] for row in rows]
    shared = [x for x in inputs[0] if all(x in own for own in inputs)]
    lines: list[list[Text]] = [
        [
            prose(", ".join(x for x in own if x not in shared) or row.setting),
            (words.upper_bound(row.paper, row.trivial), ", ", row.paper_bound),
            Strong(words.upper_bound(row.sharp, row.trivial)),
            words.lower_bound(row.lower),
            number(row.T),
            number(row.trivial, up=True),
        ]
        for row, own in zip(rows, inputs, strict=True)
    ]
    caption = f"{rows[0].of}. " if rows[0].of else ""
    caption += "Expected excess risk, each upper bound at its best T. "
    if any(row.lower is not None for row in rows):
        caption += "A real problem reaches the lower bound after the T updates of the new one. "
    caption += "A bound is vacuous unless it is below the trivial one, had by not training."
    caption += f" In every row {', '.join(shared)}." if shared else ""
    symbols = bounds_on(rows[0].inputs or ())
    headers = ["Setting", "Earlier upper bound", "New upper bound", "Lower bound", "T", "Trivial"]
    table = Table(headers, lines, (prose(caption), " ", symbols), "sharpness")
    return table.without_empty_columns()


def evidence(statement: VerifiedStatement, index: Index) -> tuple[str, str]:
    """The kinds of evidence that back the verdict, and the largest ratio that any reached."""
    own, verdict = index.checks(statement.id), statement.verdict
    backing = {verdict, Verdict.HOLDS} if verdict == Verdict.PROVED else {verdict}
    kinds = by_method([check for check in own if check.verdict in backing])
    ratios = [check.share for check in own if check.share is not None]
    return ", ".join(kinds), number(max(ratios, default=None))


def verdict_table(caption: str, statements: Statements, index: Index) -> Iterator[Block]:
    """Assumptions that the built-in losses meet take one line under it."""
    met = [x for x in statements if x.is_assumption and x.verdict == Verdict.HOLDS]
    rows: list[list[Text]] = []

    def cells(x: VerifiedStatement) -> tuple[str, ...]:
        """Rates that agree in all of these share a row."""
        kinds, ratio = evidence(x, index)
        if (trusted := index.trusted(x.id)) is not None:
            kinds = words.counted(trusted, "trusted fact").replace(" ", "\N{NO-BREAK SPACE}")
        return x.source, x.verdict, kinds, ratio, "" if x.derived and not x.erratum else x.id

    for (source, verdict, kinds, ratio, _), group in groupby(
        (x for x in statements if x not in met), cells
    ):
        first, *others = alike = list(group)
        marks = ", ".join(_marks(alike) + ["erratum"] * bool(first.erratum))
        cases = joined((index.link(x.id, str(k)) for k, x in enumerate(alike, 1)), ", ")
        subject = ("Its cases ", cases) if others else prose(first.title)
        judged = (Badge(verdict), f" {marks}" * bool(marks))
        rows.append([index.link(first.id, source), judged, kinds, ratio, subject])
    if rows:
        if any(x.edition == "weakened" for x in statements):
            caption += " Weakened: the verdict is on less than is printed; its note says how."
        yield Table(
            ["Statement", "Verdict", "Rests on", "Ratio", "About"], rows, caption, "verdicts"
        )
    if met:
        tested = (index.links(x.id for x in met), ": met by each built-in loss that claims it.")
        yield Paragraph(tested, aside=True)


def errata(statements: Statements, index: Index) -> Iterator[Block]:
    """Statements with the same erratum share a line."""
    found: dict[str, list[str]] = {}
    for x in statements:
        if x.erratum:
            found.setdefault(x.erratum, []).append(x.id)
    if found:
        yield Heading("Errata")
        yield Bullets([(index.links(ids), ". ", prose(text)) for text, ids in found.items()])
