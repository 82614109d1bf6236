"""The textbook rules that certificates take on trust. A fact that rests on one names it."""

from enum import StrEnum


class Rule(StrEnum):
    EXCHANGEABILITY = "exchangeability"
    INDEPENDENCE = "independence"
    UNIFORM_DRAW = "the mean over a uniform draw"
    COPIES = "the distance between i.i.d. copies"
    HOEFFDING = "Hoeffding's variance bound"
    JENSEN = "Jensen's inequality"
    TRIANGLE = "the triangle inequality"

    @property
    def formula(self) -> str:
        return _FORMULAS[self]


_FORMULAS = {
    Rule.EXCHANGEABILITY: "E h(z_1, ..., z_m) is the same for every order of i.i.d. points",
    Rule.INDEPENDENCE: "E h(X, Y) = E m(X) with m(x) = E h(x, Y), for independent X and Y",
    Rule.UNIFORM_DRAW: "E h(K) = (h(1) + ... + h(m))/m, for K uniform on 1..m",
    Rule.COPIES: "E norm(X - X')^2 <= 2 E norm(X - c)^2, for i.i.d. X and X' and a fixed c",
    Rule.HOEFFDING: "E norm(U - E U)^2 <= (m/n) E norm(h)^2, for the mean U of a symmetric h over "
    "the m-subsets of n i.i.d. points",
    Rule.JENSEN: "h(E X) <= E h(X), for a convex h",
    Rule.TRIANGLE: "norm(a + b) <= norm(a) + norm(b)",
}
