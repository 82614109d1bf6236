"""The last sections of the report of `boundkit verify`: mutants, exponents and stopping times."""

from collections.abc import Sequence

from boundkit.checks.exact.mutants import Mutant
from boundkit.checks.verify.results import Exponent, VerifyResults
from boundkit.report.document import Block, Details, Figure, Heading, Panel, Paragraph, Series
from boundkit.report.table import Table
from boundkit.report.text import Badge, Code, Text, joined, number
from boundkit.report.verify.index import Index
from boundkit.terms import Verdict


def mutations(index: Index) -> list[Block]:
    mutants = index.results.mutants
    if not mutants:
        return []
    rows: list[list[Text]] = []
    for original in dict.fromkeys(mutant.statement for mutant in mutants):
        own = [mutant for mutant in mutants if mutant.statement == original]
        refuted = [_change(m) for m in own if m.verdict == Verdict.REFUTED]
        surviving = [_change(m) for m in own if m.verdict != Verdict.REFUTED]
        rows.append([index.link(original), joined(refuted, "; "), joined(surviving, "; ")])
    every: list[list[Text]] = [
        [
            index.link(mutant.statement),
            _change(mutant),
            Badge(mutant.verdict),
            number(mutant.share),
        ]
        for mutant in mutants
    ]
    caught = sum(mutant.verdict == Verdict.REFUTED for mutant in mutants)
    return [
        Heading("Mutations"),
        Paragraph(
            "Would these checks notice a false theorem? Each right side is changed mechanically, "
            f"by a constant or by a power, and checked again. They refute {caught} of the "
            f"{len(mutants)} mutants. A survivor may be true, or may need a worse problem than "
            "any that was tried."
        ),
        Table(
            ["Statement", "Refuted", "Surviving"], rows, "Changes to the right side.", "mutations"
        ),
        Details(
            "Every mutant, with the largest ratio that was reached",
            [Table(["Statement", "Mutation", "Verdict", "Ratio"], every, name="mutants")],
        ),
    ]


def _change(mutant: Mutant) -> Code:
    return Code(mutant.mutation.replace(" ", "\N{NO-BREAK SPACE}"))


def exponents(results: VerifyResults) -> list[Block]:
    fits = results.exponents
    if not fits:
        return []
    rows = [
        [
            fit.family,
            _words(fit.quantity),
            number(fit.measured),
            f"{number(fit.low)} to {number(fit.high)}",
            number(fit.paper),
        ]
        for fit in fits
    ]
    headers = ["Problems", "Quantity", "Measured", "Interval", "The paper's"]
    quantities = dict.fromkeys(fit.quantity for fit in fits)
    return [
        Heading("Exponents"),
        Paragraph(
            "How fast each quantity falls with the sample size n. The paper's exponent is that of "
            "an upper bound, so a measurement may fall faster. It is also a limit for large n: "
            "at these sizes a slope can be a little flatter while far below the bound."
        ),
        Table(headers, rows, "The measured exponent of n beside the paper's.", "exponents"),
        Figure(
            "exponents",
            [_decay(quantity, fits) for quantity in quantities],
            "The measured means, to which the exponents are fitted.",
        ),
    ]


def _words(quantity: str) -> str:
    return quantity.replace("_", " ")


def _decay(quantity: str, fits: Sequence[Exponent]) -> Panel:
    series = [
        Series(fit.family, fit.n, fit.mean, style="line-points")
        for fit in fits
        if fit.quantity == quantity
    ]
    return Panel("sample size n", _words(quantity), series, x_scale="log", y_scale="log")


def stopping(results: VerifyResults) -> list[Block]:
    rows = [
        [
            row.problem,
            number(row.n),
            number(row.recommended_T),
            number(row.best_T),
            number(row.excess_at_recommended),
            number(row.excess_at_best),
            number(row.guarantee, up=True),
        ]
        for row in results.stopping
    ]
    if not rows:
        return []
    headers = [
        "Problem",
        "n",
        "Advised T",
        "Best T",
        "Excess risk at advised",
        "at best",
        "Guarantee",
    ]
    return [
        Heading("Stopping times"),
        Paragraph(
            "The advised T minimises the guarantee, which is about the worst problem. "
            "On a given problem another T may do better; the table shows by how much."
        ),
        Table(
            headers, rows, "The advised number of updates T beside the measured best.", "stopping"
        ),
    ]
