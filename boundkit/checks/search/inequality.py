"""Write the steps that show an expression to be nonnegative, under a statement's conditions.

It writes out definitions, squares roots away, and looks for a polynomial with no negative
coefficient. It may fail on what is true, and it is not trusted: the checker reads every step.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Add, Dummy, Expr, Integer, Min, Mul, Piecewise, Pow, Sum, cancel, factor, sqrt
from sympy import together as as_fraction

from boundkit.checks.search.points import RandomValues
from boundkit.checks.search.polynomials import (
    AffineMargin,
    Atoms,
    TooLong,
    expansions,
    gathered,
    length,
    multiplied_out,
)
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, Sign, sign, t
from boundkit.theory.proofs.reading import Reading
from boundkit.theory.proofs.steps import (
    At,
    AtLeast,
    AtMost,
    Combine,
    Condition,
    Multiples,
    Premise,
    Root,
    Unfold,
    Unsquare,
)
from boundkit.theory.statement import Definition

_MOST_WORK = 1200  # terms and operations, over all goals, so every machine stops alike
# A condition is read as one on the first of these in which it is linear.
_SOLVED_FOR = (sym.L_coordinate, sym.eta, sym.eta_max, sym.sigma, sym.n, sym.T, sym.d, sym.L)

Way = tuple[Multiples, Expr]  # the premises and the slack of a step


@dataclass(frozen=True)
class _Rule:
    """An atom is `value` plus these multiples of margins: equations', if it is `exact`."""

    value: Expr
    by: Multiples
    exact: bool = True


class Prover:
    """It takes expressions as `reading` gives them. `given` shows each sign that it has used."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._atoms = reading, Atoms()
        self._work = 0
        self.given: tuple[Premise, ...] = ()
        self._known: tuple[Claim, ...] = ()
        self._shown: dict[tuple[Expr, bool], Premise | None] = {}
        self._premises: list[tuple[Premise, Claim]] = []
        for claim in reading.conditions:
            self._premises.append((Condition(claim, given=self.given), claim))
            self._add(*self._premises[-1])
        for fact in (facts.curvatures, facts.two_points):
            if not reading.misfit(fact):
                self._premises.append((fact, fact.claim))
                self._add(fact, fact.claim)
        self._defined = {
            reading.read(symbol): part
            for symbol, part in reading.where.items()
            if isinstance(part, Definition)
        }
        self._pins = self._solved_equations()
        values = {x: reading.read(part.expression) for x, part in self._defined.items()}
        values |= {x: rule.value for x, rule in self._pins.items()}
        self.points = RandomValues(values, [claim for _, claim in self._premises])

    def show(self, margin: Expr, strict: bool = False) -> Premise | None:
        """A step whose claim is 0 <= margin, or 0 < margin."""
        if (margin, strict) not in self._shown:
            self._shown[margin, strict] = None
            if self.points.allow(margin, strict) and self.define(margin):
                self._spend(length(margin) + margin.count_ops())
                if way := next(self._ways(margin, strict), None):
                    self._shown[margin, strict] = self._step(_positive(margin, strict), *way)
        return self._shown.get((margin, strict))

    def know(self, x: Expr, strict: bool = False) -> bool:
        """Whether the checker will see its sign, from `given`."""
        if self._evident(x, strict):
            return True
        if premise := self.show(x, strict):
            self._add(premise, _positive(x, strict))
        return premise is not None

    def define(self, x: Expr) -> bool:
        """Whether the checker will see that its denominators and its roots have values."""
        powers = (y for y in x.atoms(Pow) if not (y.exp.is_integer and y.exp.is_nonnegative))
        return all(self.know(y.base, not y.exp.is_nonnegative) for y in sorted(powers, key=str))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise TooLong

    def _evident(self, x: Expr, strict: bool = False) -> bool:
        return sign(x, self._known) >= (Sign.POSITIVE if strict else Sign.NONNEGATIVE)

    def _add(self, premise: Premise, claim: Claim) -> None:
        self.given, self._known = (*self.given, premise), (*self._known, claim)

    def _step(self, claim: Claim, by: Multiples, slack: Expr = 0) -> Combine:
        return Combine("an inequality between the bounds", claim, by, slack, given=self.given)

    def _ways(self, margin: Expr, strict: bool) -> Iterator[Way]:
        parts = [margin.base] if margin.is_Pow else margin.args if margin.is_Mul else []
        if self._evident(margin, strict) or (parts and all(self.know(x, strict) for x in parts)):
            yield {}, margin
        yield from self._by_cases(margin, strict)
        yield from self._by_rewriting(margin, strict)
        yield from self._by_factors(margin, strict)
        yield from self._by_coefficients(margin, strict)
        yield from self._by_squares(margin, strict)

    def _by_cases(self, margin: Expr, strict: bool) -> Iterator[Way]:
        """A minimum has the sign of its terms."""
        if cases := self._cases(margin):
            shown = tuple(self.show(term, strict) for terms in cases for term in terms)
            if all(shown):
                symbol, found = self._defined[margin].symbol, tuple(filter(None, shown))
                step = AtLeast("each term's sign", 0, symbol, found, strict, given=self.given)
                yield {At(step, sym.T): 1}, 0

    def _cases(self, atom: Expr) -> list[list[Expr]]:
        """The terms of each case, at time t, if it is defined as a minimum or by cases."""
        part = self._defined.get(atom)
        if not part or not isinstance(part.expression, Min | Piecewise):
            return []
        self.define(self._reading.read(part.expression, t))
        return [terms for _, terms in self._reading.cases(part.symbol, self._known)]

    def _by_factors(self, margin: Expr, strict: bool) -> Iterator[Way]:
        whole = factor(as_fraction(self._atoms.hide(margin)))
        number, rest = whole.as_coeff_Mul()
        if whole == 0 and not strict:
            yield {}, 0
        if not (rest.is_Mul or rest.is_Pow):
            return
        factors = []
        for base, power in (x.as_base_exp() for x in Mul.make_args(rest)):
            base, needed = self._atoms.restore(base), strict or bool(power < 0)
            if (power.is_even and not needed) or self.know(base, needed):
                factors.append(base**power)
            elif power.is_Integer and self.know(-base, needed):
                number *= (-1) ** power
                factors.append((-base) ** power)
            else:
                return
        if number > 0 and (product := self._evidently(Mul(*factors), strict)):
            yield {product: number}, 0

    def _evidently(self, x: Expr, strict: bool) -> Premise | None:
        return self._step(_positive(x, strict), {}, x) if self._evident(x, strict) else None

    def _by_coefficients(self, margin: Expr, strict: bool) -> Iterator[Way]:
        hidden = self._atoms.hide(margin)
        if not hidden.is_polynomial() or not margin.is_Add:
            return
        for coefficients, divisor in expansions(hidden, self._bounds()):
            self._spend(len(coefficients))
            if not all(x.is_nonnegative for x in coefficients.values()):
                continue
            symbols = Add(*coefficients).free_symbols
            if not all(map(self.know, sorted(map(self._atoms.restore, symbols), key=str))):
                return
            by: dict[Premise | None, Expr] = {}
            positive = False
            for product, number in coefficients.items():
                term = self._atoms.restore(product)
                sure = self._evident(term, True)
                by[self._evidently(term, sure)] = number / self._atoms.restore(divisor)
                positive |= sure and number != 0
            if None not in by and (positive or not strict):
                yield {premise: weight for premise, weight in by.items() if premise}, 0

    def _bounds(self) -> Iterator[AffineMargin]:
        for premise, claim in self._premises:
            if claim.relation != "==" and (form := self._linear(claim.margin)):
                x, offset, slope, below = form
                upper = slope.could_extract_minus_sign()
                margin = self._atoms.restore(offset + slope * x)
                if self._evident(self._atoms.restore(offset if upper else slope), True):
                    scaled = _positive(margin, claim.relation == "<")
                    if scaled not in self._known:
                        self._add(self._step(scaled, {premise: below}), scaled)
                    yield AffineMargin(x, offset, slope, self._atoms.symbol(margin))
        for x in (sym.T, sym.d, sym.n):
            yield AffineMargin(x, Integer(-1), Integer(1), self._atoms.symbol(x - 1))

    def _linear(self, margin: Expr) -> tuple[Expr, Expr, Expr, Expr] | None:
        """x, a, b and a positive c for which it is (a + b x) / c."""
        self._spend(length(margin))
        above, below = as_fraction(self._atoms.hide(margin)).as_numer_denom()
        below = self._atoms.restore(below)
        for x in (*_SOLVED_FOR, *sorted(margin.free_symbols, key=str)):
            slope = multiplied_out(above.diff(x))
            if slope != 0 and not slope.has(x) and self._evident(below, True):
                return x, multiplied_out(above.xreplace({x: Integer(0)})), slope, below
        return None

    def _solved_equations(self) -> dict[Expr, _Rule]:
        pins: dict[Expr, _Rule] = {}
        for premise, claim in self._premises:
            if claim.relation == "==" and (form := self._linear(claim.margin)):
                x, offset, slope, below = (self._atoms.restore(y) for y in form)
                value = used = -offset / slope
                for _ in pins:  # no pin may lead back to itself
                    used = used.xreplace({y: rule.value for y, rule in pins.items()})
                if x not in pins and not used.has(x):
                    pins[x] = _Rule(value, {premise: below / slope})
        return pins

    def _rules(self, atom: Expr, upwards: bool) -> Iterator[_Rule]:
        """What may take the atom's place. If it is not exact, it is larger if `upwards`."""
        if atom in self._pins:
            yield self._pins[atom]
        elif isinstance(atom, Sum) and (value := gathered(atom)) != atom:
            weight = value.diff(sym.risk_sum)
            yield _Rule(value, {facts.risk_sum: weight} if weight else {})
        elif cases := self._cases(atom):
            symbol = self._defined[atom].symbol
            for term in (x for x in cases[0] if upwards and all(x in y for y in cases)):
                step = At(AtMost(symbol, term, given=self.given), sym.T)
                yield _Rule(term.xreplace({t: sym.T}), {step: -1}, exact=False)
            if not upwards and (lowest := self.show(atom)):
                yield _Rule(Integer(0), {lowest: 1}, exact=False)
        elif part := self._defined.get(atom):
            if self.define(value := self._reading.read(part.expression)):
                yield _Rule(value, {Unfold(part.symbol, sym.T, given=self.given): -1})
        elif atom.is_Pow and atom.exp * 2 == 1:
            yield from self._root_rules(atom.base, upwards)

    def _root_rules(self, base: Expr, upwards: bool) -> Iterator[_Rule]:
        for atom in self._atoms.within(base):
            for rule in self._rules(atom, upwards):
                other = self._replaced(base, atom, rule.value)
                other = self._atoms.restore(factor(self._atoms.hide(other)))
                small, large = (base, other) if upwards else (other, base)
                if self.know(small) and (order := self.show(large - small)):
                    step = Root(self._step(Claim(small, "<=", large), {order: 1}), given=self.given)
                    yield _Rule(sqrt(other), {step: -1 if upwards else 1}, exact=False)

    def _replaced(self, x: Expr, atom: Expr, value: Expr) -> Expr:
        """Only where it is not within another atom."""
        hide = self._atoms.hide
        return self._atoms.restore(hide(x).xreplace({hide(atom): hide(value)}))

    def _by_rewriting(self, margin: Expr, strict: bool) -> Iterator[Way]:
        """Equations first. Each atom must go in the end, so only one is tried."""
        hidden, other = self._atoms.hide(margin), Dummy()
        for atom in sorted(self._atoms.within(margin), key=lambda x: bool(self._cases(x))):
            x, ruled = self._atoms.hide(atom), False
            if not self._rewritable(atom):
                continue
            slope = cancel((hidden - hidden.xreplace({x: other})) / (x - other))
            upwards = not self.points.allow(self._atoms.restore(slope.xreplace({other: x})))
            for rule in self._rules(atom, upwards):
                ruled = True
                weight = self._atoms.restore(factor(slope)).xreplace({other: rule.value})
                by = {premise: weight * multiple for premise, multiple in rule.by.items()}
                rest = self.show(self._replaced(margin, atom, rule.value), strict)
                if rest and all(
                    self.define(y) and (rule.exact or self.know(y)) for y in by.values()
                ):
                    yield {rest: 1, **by}, 0
            if ruled:
                return

    def _rewritable(self, atom: Expr) -> bool:
        return bool(atom.has(Sum, *self._pins, *self._defined))

    def _by_squares(self, margin: Expr, strict: bool) -> Iterator[Way]:
        """p - q, of which one has a root as a factor, has the sign of p^2 - q^2."""
        roots = [x for x in self._atoms.within(margin) if x.is_Pow and x.exp * 2 == 1]
        if not roots or not self._atoms.hide(margin).is_polynomial():
            return
        plain = self._replaced(margin, roots[0], Integer(0))
        rooted = self._atoms.restore(factor(self._atoms.hide(margin - plain)))
        if (first := self.show(plain, strict)) and (second := self.show(rooted)):
            yield {first: 1, second: 1}, 0
        for p, q in ((plain, -rooted), (rooted, -plain)):
            if self.points.allow(q) and self.know(p):
                if not (squares := self.show(multiplied_out(p**2 - q**2), strict)):
                    return
                if not strict:
                    order = self._step(Claim(q**2, "<=", p**2), {squares: 1})
                    yield {Unsquare(order, q, p, given=self.given): 1}, 0
                elif self.know(p + q, True):
                    yield {squares: 1 / (p + q)}, 0


def _positive(x: Expr, strict: bool) -> Claim:
    return Claim(0, "<" if strict else "<=", x)
