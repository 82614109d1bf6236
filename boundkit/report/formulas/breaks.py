"""Browsers never break a line of MathML, so a formula is cut into pieces that fit a phone."""

from xml.etree.ElementTree import Element

_OPERATORS = frozenset("+−=≤≥")
_SHORT, _WIDEST = 10, 17  # em
_SCRIPTED = frozenset({"msub", "msup", "msubsup", "munder", "mover", "munderover"})

Row = list[Element]


def broken(row: Row) -> list[Row]:
    """At its outermost operators. What is still too wide is cut between factors, or opened."""
    if sum(map(_width, row)) <= _SHORT:
        return [row]
    pieces: list[Row] = []
    for term in _terms(row):
        if sum(map(_width, term)) <= _WIDEST:
            pieces.append(term)
            continue
        pieces.append([])
        for factor in term:
            inner = _opened(factor) if _width(factor) > _WIDEST else [[factor]]
            if sum(map(_width, pieces[-1] + inner[0])) > _WIDEST and pieces[-1]:
                pieces.append([])
            pieces[-1:] = [pieces[-1] + inner[0], *inner[1:]]
    return pieces


def _terms(row: Row) -> list[Row]:
    terms: list[Row] = [[]]
    for before, element in zip([None, *row], row, strict=False):
        after, sign = "(" if before is None else _text(before), _text(element)
        if element.tag == "mo" and sign in _OPERATORS and after not in ("(", ","):
            element.set("form", "infix")
            terms.append([])
        elif (after, sign) == (",", "("):  # the rows of a matrix
            terms.append([])
        terms[-1].append(element)
    return terms


def _opened(element: Element) -> list[Row]:
    """The same formula with no part that must stay on one line."""
    parts = list(element)
    match element.tag, parts:
        case "mrow", [first, *inner, last] if first.get("fence") and last.get("fence"):
            return _bracketed(inner, _text(first), _text(last))
        case "mrow", _:
            return broken(parts)
        case "mtable", _ if element.find(".//mtd[@columnalign]") is not None:
            # Cases, after their opening brace, go one after the other. A matrix stays whole.
            row: Row = []
            for case in parts:
                row += [x for cell in case for x in (_leaf("mspace", "", width="0.7em"), *cell)]
                row.append(_leaf("mo", "}" if case is parts[-1] else ";"))
            return broken(row)
        case "msqrt", _:
            return _raised(_bracketed(parts), _leaf("mn", "1/2"))
        case "mfrac", [above, below] if not element.get("linethickness"):
            head, *rest = _bracketed([below])
            return [*_bracketed([above]), [_leaf("mo", "/"), *head], *rest]
        case "msup", [base, exponent] if len(base) and base[0].get("fence"):
            return _raised(_opened(base), exponent)
    return [[element]]


def _bracketed(row: Row, opening: str = "(", closing: str = ")") -> list[Row]:
    """Apart, the two brackets cannot stretch alike, so both get one large size."""
    size = {"fence": "true", "stretchy": "true", "minsize": "2.6em", "maxsize": "2.6em"}
    pieces = broken(row)
    pieces[0].insert(0, _leaf("mo", opening, **size))
    pieces[-1].append(_leaf("mo", closing, **size))
    return pieces


def _raised(pieces: list[Row], exponent: Element) -> list[Row]:
    bracket, power = Element("mrow"), Element("msup")
    bracket.append(pieces[-1][-1])
    power.extend([bracket, exponent])
    pieces[-1][-1] = power
    return pieces


def _leaf(tag: str, text: str, **attributes: str) -> Element:
    leaf = Element(tag, attributes)
    leaf.text = text
    return leaf


def _text(element: Element) -> str:
    return element.text or ""


def _width(element: Element) -> float:
    """An estimate, in em."""
    if not len(element):
        if element.tag == "mo" and element.text in _OPERATORS:
            return 1.35
        return 0.17 if element.tag == "mspace" else 0.6 * len(_text(element))
    widths = list(map(_width, element))
    if element.tag in ("mfrac", "mtable"):
        return max(widths) + 0.2
    if element.tag in _SCRIPTED:
        return widths[0] + 0.7 * max(widths[1:], default=0)
    return sum(widths) + 0.8 * (element.tag == "msqrt")
