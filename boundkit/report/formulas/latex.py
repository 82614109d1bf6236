"""LaTeX formulas that may come from a stranger's file, and which of them are safe."""

import re
from functools import lru_cache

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
_GITHUB = {
    r"\operatorname": r"\mathrm",
    r"\|": r"\Vert ",
    "|": r"\vert ",
    "<": r"\lt ",
    ">": r"\gt ",
}
_LONGEST, _DEEPEST = 5000, 40
_ONE_LINE = 150  # characters of LaTeX


@lru_cache(maxsize=4096)
def is_safe(latex: str) -> bool:
    """Whether the formula can do nothing but typeset itself, in TeX, Markdown or HTML."""
    if not (0 < len(latex) <= _LONGEST and latex.isascii() and latex.isprintable()):
        return False
    flat = re.sub(
        r"\\begin\{(cases|pmatrix)\}(.*?)\\end\{\1\}",
        lambda rows: "{" + re.sub(r"\\\\|&", " ", rows[2]) + "}",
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


def breakable(latex: str) -> str:
    """TeX breaks no line between \\left and \\right, so a long formula would leave the page."""
    if len(latex) <= _ONE_LINE or r"\middle" in latex:
        return latex
    sized = re.sub(r"\\(l)eft\b|\\(r)ight\b", r"\\Big\1\2", latex)
    return sized.replace(r" \, ", r" \,\allowbreak ")


def for_github(latex: str) -> str:
    """GitHub refuses \\operatorname, ends a table's cell at a bar, and may take < for a tag."""
    for old, new in _GITHUB.items():
        latex = latex.replace(old, new)
    return latex
