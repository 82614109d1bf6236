"""A LaTeX formula as MathML."""

import html
from functools import lru_cache
from xml.etree.ElementTree import Element

from boundkit.report.formulas.breaks import broken
from boundkit.report.formulas.latex import is_safe

_TAGS = frozenset(
    {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot"}
    | {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
)
_ATTRIBUTES = frozenset(
    {"mathvariant", "stretchy", "form", "accent", "width", "linethickness"}
    | {"displaystyle", "scriptlevel", "minsize", "maxsize", "movablelimits"}
    | {"symmetric", "lspace", "rspace"}
)
_TALL = frozenset({"mfrac", "msqrt", "mroot", "mtable", "munder", "munderover"})


@lru_cache(maxsize=4096)
def mathml(latex: str, *, display: bool = False) -> str | None:
    """The formula as MathML, or None if it is unsafe or malformed."""
    from latex2mathml import exceptions
    from latex2mathml.converter import convert_to_element

    if not is_safe(latex):
        return None
    # The library's errors share no base class, and it meets some bad input with built-in ones.
    own = [kind for kind in vars(exceptions).values() if isinstance(kind, type)]
    malformed: tuple[type[Exception], ...] = (
        *own,
        LookupError,
        StopIteration,
        RuntimeError,
        ValueError,
    )
    try:
        row = convert_to_element(latex)[0]
    except malformed:
        return None
    for element in row.iter():  # the library leaves signs as entities
        element.text = element.text and html.unescape(element.text)
    pieces = broken(list(row))
    start = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{start}{''.join(map(_serialise, piece))}</math>" for piece in pieces)


def _serialise(element: Element) -> str:
    """The library's own serialiser leaves text unescaped, so \\text{<b>} would become markup."""
    tag = element.tag if element.tag in _TAGS else "mrow"
    if tag == "msup" and [x.text for x in element][1:] == ["′"]:
        tag = "mrow"  # a prime is raised already
    if tag == "mrow" and len(element) > 1 and element[0].get("fence"):
        tall = any(x.tag in _TALL for x in element.iter())
        for bracket in (x for x in element if x.get("fence") and not tall):
            bracket.set("stretchy", "false")  # the font's next size is twice as tall
    if element.get("fence"):  # browsers would space it as an operator, off the formula's axis
        element.attrib |= {"symmetric": "true", "lspace": "0", "rspace": "0"}
    elif tag == "mo" and (element.text or "").isalpha():  # min, log
        element.attrib |= {"lspace": "0.1em", "rspace": "0.1em"}
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    text = html.escape(element.text or "")
    return f"<{tag}{attributes}>{text}{''.join(map(_serialise, element))}</{tag}>"
