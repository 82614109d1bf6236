"""A claim of a certificate as text and as LaTeX. An unknown at time t is written without it."""

import re
from functools import cache

from sympy import Expr, Indexed, Symbol, Tuple
from sympy.core.alphabets import greeks
from sympy.core.function import AppliedUndef
from sympy.printing.printer import Printer

from boundkit.theory import symbols as sym
from boundkit.theory.notation import LatexNotation, TextNotation
from boundkit.theory.proofs.algebra import Claim, defined_in, t, vectors_in
from boundkit.theory.proofs.listed import UNKNOWNS
from boundkit.theory.proofs.unknowns import MEANINGS

_RELATIONS = {"<=": r"\leq", "<": "<", "==": "="}
_SIGNS = str.maketrans({"*": r"^\ast", "<": r"\langle ", ">": r"\rangle", "|": r"\|"})


def text(claim: Claim) -> str:
    return f"{_TEXT.doprint(claim.left)} {claim.relation} {_TEXT.doprint(claim.right)}"


def latex(claim: Claim) -> str:
    relation = _RELATIONS[claim.relation]
    return f"{_LATEX.doprint(claim.left)} {relation} {_LATEX.doprint(claim.right)}"


@cache
def typeset(name: str) -> str:
    """The name of an unknown, with its subscripts, words and Greek letters."""

    def word(found: re.Match[str]) -> str:
        return rf"\{found[0]}" if found[0] in greeks else rf"\mathrm{{{found[0]}}}"

    lowered = re.sub(r"_([^\W_]+'?)", r"_{\1}", name)
    return re.sub(r"[a-z]{3,}|xi", word, lowered).translate(_SIGNS)


@cache
def unknowns_in(claim: Claim) -> list[str]:
    """Their names, in the order in which the facts define them."""
    sides = Tuple(claim.left, claim.right)
    found = {x.name for x in sides.atoms(Symbol) & UNKNOWNS}
    found = found.union(*(vectors_in(x) or [x.name] for x in sides.atoms(AppliedUndef)))
    return [name for name in MEANINGS if name in found]


def _time(call: AppliedUndef) -> Expr | None:
    """None if it goes without saying: T for what the statement defines, and t for an unknown."""
    plain = sym.T if defined_in(call) else t
    return None if call.args in ((), (plain,)) else call.args[0]


class _Quick(Printer):  # type: ignore[misc]
    """Proofs have thousands of lines. So each part is printed once, and terms are not sorted."""

    def __init__(self) -> None:
        super().__init__()
        self._settings |= {"order": "none", "long_frac_ratio": None}
        self._print = cache(super()._print)

    def _as_ordered_terms(self, total: Expr, order: str | None = None) -> list[Expr]:
        return sorted(total.args, key=lambda x: (x.as_coeff_Mul()[0].is_negative, x.is_Number))


class _Text(_Quick, TextNotation):
    def _print_AppliedUndef(self, call: AppliedUndef) -> str:
        name, time = defined_in(call) or str(call.name), _time(call)
        return name if time is None else f"{name}({self._print(time)})"


class _Latex(_Quick, LatexNotation):
    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        return typeset(symbol.name) if symbol in UNKNOWNS else super()._print_Symbol(symbol, style)

    def _print_Indexed(self, term: Indexed) -> str:
        """Not F_j, as F_1 is risk_start, which is only a bound on it."""
        index = self._print(term.indices[0])
        return rf"\eta_{{{index}}}" if term.base == sym.step else f"F_{{S}}(w_{{{index}}})"

    def _print_AppliedUndef(self, call: AppliedUndef, exp: str | None = None) -> str:
        time = "" if _time(call) is None else self._print(_time(call))
        if vectors := vectors_in(call):
            u, v = map(typeset, vectors)
            whole = rf"\|{u}\|^2" if u == v else rf"\langle {u}, {v} \rangle"
            whole += time and f"_{{{time}}}"
            return whole if exp is None else rf"\left({whole}\right)^{{{exp}}}"
        name = defined_in(call)
        whole = self._print(sym.BY_NAME.get(name, Symbol(name))) if name else typeset(call.name)
        whole += time and f"({time})"
        return whole if exp is None else f"{{{whole}}}^{{{exp}}}"


_TEXT, _LATEX = _Text(), _Latex()
