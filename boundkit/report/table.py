"""One table, as text, Markdown, LaTeX, CSV or HTML. Quick to import."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from boundkit.report import text as spans
from boundkit.report.text import Math as Math
from boundkit.report.text import Text

_NUMBER = re.compile(r"[-+*]?(\d[\d,]*\.?\d*|\.\d+)(e[-+]?\d+)?[%×]?|[-–]?", re.IGNORECASE)
_UNBROKEN = re.compile(r"\[[-+\d.e]+, [-+\d.e]+\]|[-\d.]*\de-\d+")
_LATEX_SIZE = r"\footnotesize\setlength{\tabcolsep}{3pt}"
_PAGE_CHARACTERS, _PAGE_ROWS = 80, 30  # what fits on a page of the article class at that size
_PHONE_CHARACTERS = 40


@dataclass(frozen=True)
class Table:
    """In a report, a table with a `name` is also written to tables/NAME.tex.

    In LaTeX, the name labels a table that has a caption, and the `notes` stand under it. If a
    table of numbers `shrinks`, it is scaled down to the page's width, which needs graphicx.
    """

    headers: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    caption: Text = ""
    name: str = ""
    notes: Text = ""
    shrinks: bool = False

    @classmethod
    def of_values(cls, headers: Sequence[str], rows: Iterable[Iterable[object]]) -> "Table":
        """With every digit, and an empty cell for None."""
        return cls(headers, [["" if x is None else str(x) for x in row] for row in rows])

    def without_empty_columns(self) -> "Table":
        kept = [
            i for i in range(len(self.headers)) if any(x[i] not in ("", "–") for x in self.rows)
        ]
        headers, *rows = ([line[i] for i in kept] for line in (self.headers, *self.rows))
        return replace(self, headers=headers, rows=rows)

    def text(self) -> str:
        lines = self._lines(spans.plain)
        widths = _widths(lines)
        lines.insert(1, ["-" * width for width in widths])
        layout = [
            f"{{:{'>' if numeric else '<'}{width}}}"
            for numeric, width in zip(self._numeric(), widths, strict=True)
        ]
        body = ["  ".join(layout).format(*line).rstrip() for line in lines]
        return "\n".join([spans.plain(self.caption), *body] if self.caption else body)

    def markdown(self) -> str:
        lines = self._lines(spans.markdown)
        lines.insert(1, ["--:" if numeric else "---" for numeric in self._numeric()])
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{spans.markdown(self.caption)}\n\n{body}" if self.caption else body

    def csv(self) -> str:
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows(self._lines(_spreadsheet_cell))
        return file.getvalue().removesuffix("\n")

    def html(self) -> str:
        """Cells of a wide table carry their heading, so that a phone can show a row as a card."""
        wide = not self._fits(_PHONE_CHARACTERS)
        marks = [
            ' style="text-align:right"' * numeric + f' data-head="{spans.html(head)}"' * wide
            for numeric, head in zip(self._numeric(), map(spans.plain, self.headers), strict=True)
        ]

        def row(tag: str, line: list[str]) -> str:
            cells = zip(marks, line, strict=True)
            return f"<tr>{''.join(f'<{tag}{mark}>{cell}</{tag}>' for mark, cell in cells)}</tr>"

        head, *lines = self._lines(_html_cell)
        caption = f"<caption>{spans.html(self.caption)}</caption>" if self.caption else ""
        body = "\n".join(row("td", line) for line in lines)
        return f"<table>{caption}<thead>{row('th', head)}</thead><tbody>\n{body}\n</tbody></table>"

    def latex(self) -> str:
        """Needs booktabs and array, and longtable past 30 rows, or 15 that wrap."""
        head, *body = (" & ".join(line) + r" \\" for line in self._lines(spans.latex))
        label = rf"\label{{tab:{spans.slug(self.name)}}}" * bool(self.name)
        caption = [rf"\caption{{{spans.latex(self.caption)}}}{label}"] if self.caption else []
        notes = [rf"\par\smallskip\raggedright {spans.latex(self.notes)}\par"] * bool(self.notes)
        top, columns = [r"\toprule", head, r"\midrule"], self._latex_columns()
        wraps = not self._fits() and not all(self._numeric())
        if len(body) * (1 + wraps) > _PAGE_ROWS:
            title = [line + r" \\" for line in caption]
            opening = rf"{{{_LATEX_SIZE}\begin{{longtable}}{{{columns}}}"
            start = [opening, *title, *top, r"\endfirsthead"]
            lines = [*start, *top, r"\endhead", *body, r"\bottomrule"]
            lines += ["\n".join([r"\end{longtable}", *notes]) + "}"]
        else:
            start = [r"\begin{table}[htbp]", r"\centering" + _LATEX_SIZE, *caption]
            opening, closing = rf"\begin{{tabular}}{{{columns}}}", r"\end{tabular}"
            if self.shrinks and all(self._numeric()) and not self._fits():
                natural = rf"\begin{{tabular}}{{{'r' * len(self.headers)}}}"
                opening, closing = r"\resizebox{\linewidth}{!}{" + natural, closing + "}"
            lines = [*start, opening, *top, *body, r"\bottomrule", closing, *notes, r"\end{table}"]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return self.html()

    def _lines(self, write: Callable[[Text], str]) -> list[list[str]]:
        return [[write(cell) for cell in row] for row in (self.headers, *self.rows)]

    def _numeric(self) -> list[bool]:
        return [
            all(_NUMBER.fullmatch(spans.plain(row[column])) for row in self.rows)
            for column in range(len(self.headers))
        ]

    def _fits(self, characters: int = _PAGE_CHARACTERS) -> bool:
        return sum(_widths(self._lines(_as_printed))) + 2 * len(self.headers) <= characters

    def _latex_columns(self) -> str:
        """Columns at their natural width if that fits the page, or else wrapped to fit it."""
        columns, numeric = list(zip(*self._lines(_as_printed), strict=True)), self._numeric()
        widths = [max(map(len, column)) for column in columns]
        if self._fits():
            return "".join("r" if right else "l" for right in numeric)
        least = [max(map(len, " ".join([*column, "."]).split(" "))) + 2 for column in columns]
        spare = max(_PAGE_CHARACTERS - sum(least), 0) / sum(widths)
        wanted = [low + spare * width for low, width in zip(least, widths, strict=True)]
        return "".join(
            rf">{{\ragged{'left' if right else 'right'}\arraybackslash}}"
            rf"p{{\dimexpr{0.999 * width / sum(wanted):.4f}\linewidth-2\tabcolsep}}"
            for right, width in zip(numeric, wanted, strict=True)
        )


def _widths(lines: list[list[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*lines, strict=True)]


def _html_cell(cell: Text) -> str:
    """A browser would break a line within 2e-5, and within an interval."""
    if not isinstance(cell, str):
        return spans.html(cell)
    return _UNBROKEN.sub(r'<span style="white-space:nowrap">\g<0></span>', spans.html(cell))


def _as_printed(cell: Text) -> str:
    """About as many characters as LaTeX prints: a formula writes 2e-5 with a power of ten."""
    words = spans.plain(cell)
    return words if isinstance(cell, str) else re.sub(r"(\d)e(-?\d)", r"\1×10\2", words)


def _spreadsheet_cell(cell: Text) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    words = spans.plain(cell)
    runs = words.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(words)
    return f"'{words}" if runs else words
