"""LaTeX formulas that may come from a stranger's file: which are safe, and their MathML."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from boundkit.report.breaks import broken

_GREEK_NAMES = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
    sigma tau phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega"""
GREEK = dict(zip("αβγδεζηθικλμνξπρστφχψωΓΔΘΛΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))

# These only typeset: none reads a file, defines a macro, makes a link or sets a style.
_TYPESETTING = """epsilon varphi ell nabla partial infty prime top ast star circ cdot cdots ldots
    dots times pm le leq ge geq ne neq lt gt ll gg approx sim lesssim gtrsim asymp propto equiv in
    notin subset subseteq to mapsto rightarrow Rightarrow leftarrow implies forall exists wedge vee
    land lor neg setminus cup cap mid colon frac tfrac dfrac binom sqrt sum prod int lim limits sup
    inf min max log ln exp Pr arg sin cos tanh left right middle big Big bigl bigr Bigl Bigr langle
    rangle lceil rceil lfloor rfloor vert Vert lvert rvert lVert rVert hat widehat tilde widetilde
    bar overline mathbb mathbf mathcal mathit mathrm mathsf mathtt boldsymbol operatorname text
    textstyle displaystyle quad qquad"""
_COMMANDS = frozenset([*_GREEK_NAMES.split(), *_TYPESETTING.split(), *",;:! {}|_"])
_TAGS = frozenset(
    {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot"}
    | {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
)
_ATTRIBUTES = frozenset(
    {"mathvariant", "stretchy", "fence", "form", "accent", "width", "linethickness"}
    | {"displaystyle", "scriptlevel", "minsize", "maxsize", "movablelimits"}
    | {"symmetric", "lspace", "rspace"}
)
_GITHUB = {
    r"\operatorname": r"\mathrm",
    r"\|": r"\Vert ",
    "|": r"\vert ",
    "<": r"\lt ",
    ">": r"\gt ",
}
_LONGEST, _DEEPEST = 5000, 40


def is_safe(latex: str) -> bool:
    """Whether the formula can do nothing but typeset itself, in TeX, Markdown or HTML."""
    if not (0 < len(latex) <= _LONGEST and latex.isascii() and latex.isprintable()):
        return False
    flat = re.sub(
        r"\\begin\{cases\}(.*?)\\end\{cases\}",
        lambda cases: "{" + re.sub(r"\\\\|&", " ", cases[1]) + "}",
        latex,
    )
    if re.search(r"[$%#&`]|\^\^", flat):  # ^^5c is TeX's other spelling of a backslash
        return False
    depth = 0
    for token in re.findall(r"\\(?:[A-Za-z]+|.?)|[{}]", flat):
        depth += (token == "{") - (token == "}")
        if not 0 <= depth <= _DEEPEST or (token[0] == "\\" and token[1:] not in _COMMANDS):
            return False
    return depth == 0


def for_github(latex: str) -> str:
    """GitHub refuses \\operatorname, ends a table's cell at a bar, and may take < for a tag."""
    for old, new in _GITHUB.items():
        latex = latex.replace(old, new)
    return latex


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
        pieces = broken(list(convert_to_element(latex)[0]))
    except malformed:
        return None
    start = f'<math displaystyle="{str(display).lower()}">'
    return "<wbr>".join(f"{start}{''.join(map(_serialise, piece))}</math>" for piece in pieces)


def _serialise(element: Element) -> str:
    """The library's own serialiser leaves text unescaped, so \\text{<b>} would become markup."""
    tag = element.tag if element.tag in _TAGS else "mrow"
    if tag == "msup" and [html.unescape(x.text or "") for x in element][1:] == ["′"]:
        tag = "mrow"  # a prime is raised already
    if element.get("fence"):  # browsers would space it as an operator, off the formula's axis
        element.attrib |= {"symmetric": "true", "lspace": "0", "rspace": "0"}
    elif tag == "mo" and (element.text or "").isalpha():  # min, log
        element.attrib |= {"lspace": "0.1em", "rspace": "0.1em"}
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{attributes}>{text}{''.join(map(_serialise, element))}</{tag}>"
