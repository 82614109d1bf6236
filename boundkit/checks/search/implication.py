"""Prove a claim from one proved statement, by a certificate that the checker then reads."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

from flint import fmpq
from sympy import Eq, Expr, Gt, Ne, sqrt

from boundkit.checks.search.claim import at_constant, has_constant
from boundkit.checks.search.growth import enough
from boundkit.checks.search.inequality import Prover
from boundkit.checks.search.polynomials import Atoms, TooLong, gathered
from boundkit.engine.exact.problem import rational
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.library import Library, unproved
from boundkit.theory.proofs.algebra import Claim
from boundkit.theory.proofs.reading import Known, Reading, Rejected, as_claim, require
from boundkit.theory.proofs.steps import Combine, Root, Use, conclude
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Edition, Statement

_MOST_DRAFTS = 6
_MARGINS = ((1, 3), (1.1, 1), (4, 1))  # on the guess for C: a factor, and its digits


@dataclass(frozen=True)
class Proof:
    """`certified` is the claim, at C = `constant` if it has one, with its accepted certificate.

    It follows from `source`, or has a proof of its own.
    """

    certified: Statement
    source: Statement | None = None
    constant: fmpq | None = None

    @property
    def reason(self) -> str:
        if not self.source:
            return "the checker accepts its certificate"
        return f"it follows from {self.source.id} ({self.source.source})"


class Contradiction(RuntimeError):
    """The checker or the exact engine is at fault, so there is no verdict."""

    def __init__(self, id: str, proof: str) -> None:
        super().__init__(f"{id} has both a confirmed counterexample and a proof: {proof}")


def find_proof(claim: Statement, library: Library) -> Proof | None:
    """With a free constant, the proof of the least value that was reached."""
    if not claim.sound:
        return None
    if claim.proof is not None:
        return None if has_constant(claim) or unproved(claim) else Proof(claim)
    drafts, too_long = [], False  # the work may run out twice
    for source in _sources(claim, library):
        with suppress(Rejected, TooLong, Unsupported):
            drafts += [(value, source) for value in _Attempt(claim, source).constants()]
    for constant, source in sorted(drafts, key=lambda x: x[0] or 0)[:_MOST_DRAFTS]:
        try:
            attempt = _Attempt(claim if constant is None else at_constant(claim, constant), source)
            certified = replace(attempt.statement, proof=attempt.certificate())
        except (Rejected, Unsupported):
            continue
        except TooLong:
            if too_long:
                break
            too_long = True
            continue
        if not unproved(certified):
            return Proof(certified, source, constant)
    return None


def _sources(claim: Statement, library: Library) -> Iterator[Statement]:
    """Those that have a proof, and bound something that the claim speaks of."""
    for source in (x for y in library.statements.values() for x in library.forms(y)):
        about = source.algorithms and {*claim.algorithms} <= {*source.algorithms}
        shared = _measured(source.left) & _measured(claim.left - claim.right)
        if about and shared and source.sound and source.proof is not None:
            yield source


def _measured(x: Expr) -> set[str]:
    names = {y.name for y in x.free_symbols} & {*Quantity}
    return names | ({Quantity.RISK_SUM} if x.has(sym.path_risk) else set())


class _Attempt:
    """The claim's margin, as `weight` times the source's plus a `rest` that must be nonnegative."""

    def __init__(self, claim: Statement, source: Statement) -> None:
        self.statement, self._source = _prepared(claim, source), source
        reading = Reading(self.statement)
        require(not reading.misfit(source), "the claim's class is not within the statement's")
        self._prover = Prover(reading)
        own = claim.symbols | sym.GIVEN
        self._chosen = {x.symbol: x.expression for x in source.defaults if x.symbol not in own}
        cited, *self._provisos = (
            reading.read_claim(x.replace(self._chosen))
            for x in (Claim(source.left, "<=", source.right), *map(as_claim, source.conditions))
        )
        self._margin = reading.read(claim.right - claim.left)
        atoms = Atoms()
        self._rooted = sqrt(cited.left) in atoms.within(self._margin)
        if self._rooted:
            cited = Claim(sqrt(cited.left), "<=", sqrt(cited.right))
        leads = [x for x in atoms.within(gathered(cited.left)) if _measured(x)]
        require(leads, "it bounds nothing that is measured")
        ours, theirs = (
            atoms.hide(gathered(x)).diff(atoms.hide(leads[0])) for x in (self._margin, cited.margin)
        )
        require(ours != 0 and theirs != 0, "it bounds something else")
        self._weight = atoms.restore(ours / theirs)
        self._rest = self._margin - self._weight * cited.margin

    def constants(self) -> list[fmpq | None]:
        """The values of C that are worth a certificate; for a claim with no C, None if it is."""
        points = self._prover.points
        if not points.kept.any():  # the search says whether the class is empty
            return []
        if not all(points.allow(x.margin, x.relation == "<") for x in self._provisos):
            return []
        if not self._rest.has(sym.C):
            return [None] * points.allow(self._rest)
        guess = points.least_factor(self._rest, sym.C) * (1 - 1e-7)
        if not 0 < guess < 1000 * enough(self.statement):  # or else it looks unbounded
            return []
        rounded = (
            Context(digits, ROUND_CEILING).create_decimal(x * guess) for x, digits in _MARGINS
        )
        return list(dict.fromkeys(map(rational, rounded)))

    def certificate(self) -> Combine:
        prover, inequalities = self._prover, (x for x in self._provisos if x.relation != "==")
        met = all(prover.know(x.margin, x.relation == "<") for x in inequalities)
        require(met and prover.define(self._margin) and prover.know(self._weight), "a sign is open")
        rest = prover.show(self._rest)
        if rest is None:
            raise Rejected("the bounds were not compared")
        cited = Use(self._source, self._chosen, given=prover.given)
        by = {Root(cited) if self._rooted else cited: self._weight, rest: 1}
        return conclude(by, given=prover.given)


def _prepared(claim: Statement, source: Statement) -> Statement:
    """The claim with the source's definitions, and with what its class implies written out.

    It holds wherever the claim is made, so the claim follows from it.
    """
    added = [x for x in source.where if x not in claim.where]
    used = claim.symbols | (set() if claim.schedule is None else claim.schedule.free_symbols)
    require(not used & {x.symbol for x in added}, "the claim has another meaning for a name")
    where = sorted((*claim.where, *added), key=lambda x: x.symbol != sym.d)
    assumptions, conditions = list(claim.assumptions), list(claim.conditions)
    strong = claim.edition is Edition.CLAIM and Assumption.STRONGLY_CONVEX in assumptions
    if strong or Ne(sym.sigma, 0) in conditions:
        conditions.insert(0, Gt(sym.sigma, 0, evaluate=False))
    # An L-smooth loss is L-smooth along each coordinate.
    if Assumption.SMOOTH in assumptions and sym.L_coordinate not in used:
        assumptions.append(Assumption.COORDINATE_SMOOTH)
        conditions.append(Eq(sym.L_coordinate, sym.L, evaluate=False))
    bare = replace(claim, where=tuple(where), assumptions=tuple(assumptions), conditions=())
    reading, readable = Reading(bare), []
    known: Known = ()
    for condition in conditions:
        with suppress(Rejected):  # one that the checker cannot read is not needed
            known += (reading.relation(condition, known),)
            readable.append(condition)
    return replace(bare, conditions=tuple(readable))
