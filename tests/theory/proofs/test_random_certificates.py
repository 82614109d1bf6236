"""Random certificates whose algebra is right if no sign, root or hypothesis is looked at.

Each statement is made to fit its certificate. Plain numbers then say whether it is true.
"""

import cmath
import random

import pytest
from sympy import I, Integer, Le, Rational, Symbol, log, sqrt

from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Root,
    Square,
    Suppose,
    Unfold,
    conclude,
    defined,
    facts,
    induction,
    t,
    why_unproved,
)
from boundkit.theory.statement import Definition, Recurrence, Statement
from boundkit.theory.symbols import L, T, d, n, sigma, stability

PLAIN = [Integer(1), Integer(2), L, n, sigma, 1 / L, sqrt(sigma), d - 1, T]
TRICKY = [I, sqrt(1 - n), sqrt(L - 1), 1 / sigma, 1 / (d - 1), 2 / (n * d) - 1, log(L), -L, L - 1]
VALUES = {
    L: (Rational(1, 3), 1, 4),
    n: (2, 5),
    d: (1, 3),
    sigma: (0, Rational(1, 4)),
    T: (1, 3),
    stability: (0, 7),
}


class Maker:
    """Each method gives premises with their multiples, and the margin that they seem to have."""

    def __init__(self, seed):
        self.rng, self.where, self.conditions, self.given = random.Random(seed), [], [], []

    def number(self, tricky=0.15):
        x, y = (self.rng.choice(TRICKY if self.rng.random() < tricky else PLAIN) for _ in range(2))
        return self.rng.choice([x, x, x * y, x + y])

    def name(self):
        sign = self.rng.choice(["real", "real", "nonnegative", "positive"])
        return Symbol(f"x{len(self.where)}{self.rng.choice(['', '_T'])}", **{sign: True})

    def vector(self):
        x = self.number(0.4)
        return {
            At(Square(x * facts.delta), T): 1,
            facts.output_stability: -(x**2),
        }, x**2 * stability

    def root(self):
        x = self.number(0.4)
        return {Root(Square(x)): 1}, self.rng.choice([sqrt(x**2), x])

    def condition(self):
        claim = Claim(self.number(), "<=", self.number())
        self.conditions.append(Le(claim.left, claim.right, evaluate=False))
        return {Condition(claim): 1}, claim.margin

    def supposition(self):
        claim = Claim(0, "<=", self.number())
        step = Combine("supposed", claim, slack=claim.margin, given=(Suppose(claim),))
        return {self.rng.choice([step, At(step, T)]): 1}, claim.margin

    def definition(self):
        symbol, value = self.name(), self.number(0.5) * self.rng.choice([1, T])
        self.where.append(Definition(symbol, value))
        return self.rng.choice(
            [
                ({Unfold(symbol, T): 1}, value - symbol),
                ({Square(symbol): 1}, symbol**2),
                ({Unfold(symbol, T): 1, Unfold(symbol, T + 1): -1}, value - value.subs(T, T + 1)),
            ]
        )

    def recurrence(self):
        symbol, noise, drive = self.name(), self.number(), self.number()
        self.where.append(Recurrence(symbol, Integer(0), Integer(0), noise, drive))
        claim = Claim(0, "<=", defined(symbol))
        following, gain = Unfold(symbol, t + 1, given=(Suppose(claim),)), noise * drive
        slack = gain.subs(T, t)
        grows = induction(
            "grows", claim, base={Unfold(symbol, 0): -1}, step={following: -1}, slack=slack
        )
        if self.rng.random() < 0.4:  # as if it did not vary
            return {Unfold(symbol, t + 1, given=(grows,)): -1}, -gain
        return {At(grows, T): 1}, symbol

    def statement(self):
        kinds = (
            self.vector,
            self.root,
            self.condition,
            self.supposition,
            self.definition,
            self.recurrence,
        )
        by, right = {}, 0
        for kind in self.rng.sample(kinds, self.rng.choice([1, 1, 2])):
            (premises, margin), weight = kind(), self.number()
            by |= {premise: weight * multiple for premise, multiple in premises.items()}
            right += weight * margin
        return Statement(
            "random",
            "",
            "",
            0,
            right,
            where=self.where,
            conditions=self.conditions,
            proof=conclude(by),
        )


def real(expression, values):
    """Its value, or NaN if that is not a real number."""
    number = expression.xreplace(values)
    number = complex(number) if number.is_finite else cmath.nan
    return number.real if abs(number.imag) < 1e-12 else cmath.nan


def fails_somewhere(statement, rng):
    for _ in range(12):
        values = {symbol: Rational(rng.choice(options)) for symbol, options in VALUES.items()}
        if not all(real(x.rhs - x.lhs, values) >= 0 for x in statement.conditions):
            continue
        for part in statement.where:
            if isinstance(part, Definition):
                values[part.symbol] = part.expression.xreplace(values)
            else:
                gains = (
                    (part.noise * part.drive).xreplace(values | {T: Integer(i)})
                    for i in range(values[T])
                )
                values[part.symbol] = sum(gains)
        if not real(statement.right, values) >= -1e-9:
            return True
    return False


@pytest.mark.parametrize("first", [0, 1000])
def test_no_false_statement_is_accepted(first):
    accepted = false = 0
    for seed in range(first, first + 300):
        statement = Maker(seed).statement()
        proved, fails = (
            why_unproved(statement) is None,
            fails_somewhere(statement, random.Random(seed)),
        )
        assert not (proved and fails), (seed, statement.right, statement.where)
        accepted, false = accepted + proved, false + fails
    assert accepted >= 40 and false >= 40
