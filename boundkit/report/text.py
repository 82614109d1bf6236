"""A run of text, and its escaping for each format. A `str` always stays plain text."""

import html as _html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Context

from boundkit.report.formulas.latex import GREEK, breakable, for_github, is_safe
from boundkit.report.formulas.mathml import mathml


@dataclass(frozen=True)
class Math:
    """A formula, with the plain text that stands in where it cannot be typeset."""

    latex: str
    text: str = ""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: "Text"


@dataclass(frozen=True)
class Verbatim:
    """Text in which no symbol is looked for, such as a file's name."""

    text: str


@dataclass(frozen=True)
class Badge:
    """A verdict, coloured where the format has colour; `text` replaces its wording."""

    verdict: str
    text: str = ""


@dataclass(frozen=True)
class Link:
    """A link to the heading of the same report that has this anchor."""

    text: str
    anchor: str


Span = str | Math | Code | Strong | Verbatim | Badge | Link
Text = Span | tuple["Text", ...]


def number(value: float | None, digits: int = 3, *, up: bool = False) -> str:
    """`value` to a few significant digits; a guarantee is rounded `up`."""
    if value is None:
        return "–"
    if isinstance(value, int) and abs(value) < 10**9:
        return str(value)
    context = Context(prec=digits, rounding=ROUND_CEILING if up else ROUND_HALF_EVEN)
    rounded = context.create_decimal(repr(float(value))).normalize()
    return format(rounded, "f" if -4 <= rounded.adjusted() < 6 else "e").replace("e+", "e")


def joined(parts: Iterable[Text], separator: str) -> tuple[Text, ...]:
    return tuple(x for part in parts for x in (separator, part))[1:]


def slug(name: str) -> str:
    """`name` as an anchor or a file name."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80] or "x"


def printable(text: str) -> str:
    """One line, without the control characters that a terminal or a parser would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\xa0" else " " for c in text)


def spans(text: Text) -> list[Span]:
    return [span for part in text for span in spans(part)] if isinstance(text, tuple) else [text]


def _words(span: Span) -> str:
    match span:
        case str():
            return printable(span)
        case Math():
            return printable(span.text or span.latex)
        case Badge():
            return printable(span.text or span.verdict)
        case _:
            return plain(span.text)


def plain(text: Text) -> str:
    return "".join(map(_words, spans(text)))


def html(text: Text) -> str:
    line = "".join(map(_html_span, spans(text)))
    # A browser may break the line between a formula and the stop or comma after it.
    return re.sub(r"</math>([,.;:)]+)", r"<mtext>\1</mtext></math>", line)


def _html_span(span: Span) -> str:
    words = _html.escape(_words(span))
    match span:
        case Math():
            return mathml(span.latex) or f"<code>{words}</code>"
        case Code():
            return f"<code>{words}</code>"
        case Strong():
            return f"<strong>{html(span.text)}</strong>"
        case Badge():
            return f'<span class="badge {slug(span.verdict)}">{words}</span>'
        case Link():
            return f'<a href="#{slug(span.anchor)}">{words}</a>'
        case _:
            return words


_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def markdown(text: Text) -> str:
    """GitHub's Markdown, for a paragraph or a table cell."""
    line = "".join(map(_markdown_span, spans(text))).strip()
    # What would open a list or a rule at the start of a line.
    return re.sub(r"^([-+]|\d+[.)])(?=[- ]|$)", lambda m: f"{m[1][:-1]}\\{m[1][-1]}", line)


def _markdown_span(span: Span) -> str:
    if isinstance(span, Math) and is_safe(span.latex):
        return f"$`{for_github(span.latex)}`$"
    words = _words(span)
    escaped = _MARKUP.sub(r"\\\g<0>", words)
    escaped = escaped.replace("@", "@<!---->")  # GitHub links an address even past a backslash
    match span:
        case Math() | Code() if words.strip() and not set(words) & set("`|"):
            return f"`{words}`"
        case Strong() if words.strip():
            return f"**{markdown(span.text)}**"
        case Badge() if words.strip():
            return f"**{escaped.strip()}**"
        case Link():
            return f"[{escaped}](#{slug(span.anchor)})"
        case _:
            return escaped


def latex(text: Text) -> str:
    """ASCII only, so that pdflatex needs no font or input encoding."""
    return "".join(map(_latex_span, spans(text)))


def _latex_span(span: Span) -> str:
    if isinstance(span, Math) and is_safe(span.latex):
        return f"${breakable(span.latex)}$"
    words = "".join(map(_latex_character, _words(span)))
    match span:
        case Math() | Code():
            return rf"\texttt{{{words}}}"
        case Strong():
            return rf"\textbf{{{latex(span.text)}}}"
        case Badge():
            return rf"\emph{{{words}}}"
        case _:
            return words


_LATEX = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    # After a row's \\ a bracket or a star would be read as its argument.
    **{c: f"{{{c}}}" for c in "[]*"},
    **{c: f"${c}$" for c in "<>|"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", '"': "''", "\xa0": "~"},
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "±": r"$\pm$", "−": "$-$"},
    **{"×": r"$\times$", "·": r"$\cdot$", "√": r"$\surd$", "∞": r"$\infty$", "→": r"$\to$"},
    **{"²": "$^2$", "³": "$^3$", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}"},
    **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(character):04X})"
