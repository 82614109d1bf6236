"""A problem whose losses are quadratics, which may couple the coordinates, and its constants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul, sub
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat

from boundkit.engine.exact.problem import (
    Constant,
    FiniteProblem,
    Rationals,
    Vector,
    extreme,
    length,
    rational,
    require_small,
    square_root,
    vector,
)
from boundkit.terms import Assumption, InputError


@dataclass(frozen=True)
class Quadratic:
    """(w - centre)' hessian (w - centre)/2 + floor. Every nonnegative quadratic has this form."""

    hessian: tuple[Vector, ...]
    centre: Vector
    floor: fmpq

    @classmethod
    def of(
        cls, hessian: Iterable[Iterable[Any]], centre: Iterable[Any], floor: Any = 0
    ) -> "Quadratic":
        return cls(tuple(map(vector, hessian)), vector(centre), rational(floor))

    @classmethod
    def from_form(cls, form: fmpq_mat) -> "Quadratic":
        """The loss x'Qx/2 at x = (w, 1), for a positive semidefinite Q."""
        centre, (*rows, last) = _shortest_minimiser(form), form.tolist()
        floor = sum(map(mul, last, centre), last[-1]) / 2
        return cls(tuple(tuple(row[:-1]) for row in rows), centre, floor)

    def __post_init__(self) -> None:
        size = len(self.centre)
        require_small(coordinates=size)
        if len(self.hessian) != size or self.hessian != tuple(zip(*self.hessian, strict=False)):
            raise InputError(f"a loss's Hessian must be a symmetric {size} x {size} matrix")
        # The eigenvalues are real, so none is negative just when these signs alternate.
        signs = enumerate(fmpq_mat(self.hessian).charpoly().coeffs()[::-1])
        if self.floor < 0 or any((-1) ** power * x < 0 for power, x in signs):
            raise InputError("a loss must be nonnegative, but its Hessian or its floor is not")

    def __len__(self) -> int:
        return len(self.centre)

    @cached_property
    def form(self) -> fmpq_mat:
        """The matrix Q for which the loss at w is x'Qx/2, where x = (w, 1)."""
        zero = fmpq(0)
        rows = [*([*row, zero] for row in self.hessian), [*[zero] * len(self), 2 * self.floor]]
        return _about([-x for x in self.centre], fmpq_mat(rows))[0]


class QuadraticProblem(FiniteProblem[Quadratic]):
    @property
    def idle_curvature(self) -> fmpq:
        """A diagonal entry of a two-point sample's Hessian, and so between sigma and L~."""
        return self.losses[0][0].hessian[0][0]

    @cached_property
    def first_offset(self) -> Vector:
        """w_1 - w*, where w* is the minimiser of F that is nearest to the start."""
        return tuple(-x for x in _shortest_minimiser(self._about_start))

    @cached_property
    def best(self) -> Vector:
        return tuple(map(sub, self.start, self.first_offset))

    @property
    def has_one_minimiser(self) -> bool:
        curved = fmpq_mat(self.population_form[:-1, :-1].tolist()).det() != 0
        return curved and (self.idle == 0 or self.idle_curvature > 0)

    @property
    def forms(self) -> Rationals:
        """Each distinct loss's form about w*, so that a small excess risk is no difference."""
        return self._about_best[:-1]

    @property
    def population_form(self) -> Rationals:
        return np.asarray(self._about_best[-1])

    def growth(self) -> tuple[arb, Constant, arb]:
        """The gradient of a smooth nonnegative loss f is no longer than sqrt(2 L f)."""
        forms = _about(self.start, *(loss.form for loss in self.distinct))
        largest, L = arb(max(map(_at_origin, forms))), self.constants["L"]
        return largest, L, (2 * L * largest).sqrt()

    def _properties(self) -> tuple[dict[str, Constant], dict[Assumption, bool]]:
        """A nonnegative quadratic is convex, and Lipschitz only if constant."""
        forms = [loss.form for loss in self.distinct]
        two_point = [_hessian(form) for form in self._two_point(forms)]
        each = list(map(_hessian, forms))
        roots = list(map(_eigenvalues, each))
        least = (roots[each.index(x)] if x in each else _eigenvalues(x) for x in two_point)
        constants = {
            "L": extreme(max, [x for found in roots for x in found]),
            "L_coordinate": max(row[j] for x in two_point for j, row in enumerate(x)),
            "sigma": extreme(min, [x for found in least for x in found]),
            "risk_start": _at_origin(self._about_start),
            "risk_best": self.population_form[-1, -1] / 2,
            "radius": length(self.first_offset),
        }
        convex = dict.fromkeys((Assumption.CONVEX, Assumption.EACH_CONVEX), True)
        return constants, convex | {Assumption.POINTWISE: self._is_pointwise(forms)}

    @cached_property
    def _population(self) -> fmpq_mat:
        first, *others = map(mul, (loss.form for loss in self.distinct), self.weights)
        return fmpq_mat(sum(others, first))

    @cached_property
    def _about_best(self) -> Rationals:
        forms = _about(self.best, *(loss.form for loss in self.distinct), self._population)
        entries = np.fromiter((x for form in forms for x in form.entries()), object)
        return entries.reshape(len(forms), len(self.start) + 1, -1)

    @cached_property
    def _about_start(self) -> fmpq_mat:
        return _about(self.start, self._population)[0]


def _about(origin: Sequence[fmpq], *forms: fmpq_mat) -> list[fmpq_mat]:
    """The same losses as forms in (w - origin, 1)."""
    size = len(origin)
    shift = fmpq_mat(size + 1, size + 1)
    for j, w in enumerate((*origin, fmpq(1))):
        shift[j, j], shift[j, size] = 1, w
    back = shift.transpose()
    return [back * form * shift for form in forms]


def _at_origin(form: fmpq_mat) -> fmpq:
    return form[form.nrows() - 1, form.ncols() - 1] / 2


def _hessian(form: fmpq_mat) -> list[list[fmpq]]:
    return [row[:-1] for row in form.tolist()[:-1]]


def _shortest_minimiser(form: fmpq_mat) -> Vector:
    """It lies in the range of the Hessian, which the Hessian's reduced rows span."""
    hessian, slope = fmpq_mat(_hessian(form)), fmpq_mat([x[-1:] for x in form.tolist()[:-1]])
    reduced, rank = hessian.rref()
    if rank == 0:
        return (fmpq(0),) * hessian.nrows()
    rows = fmpq_mat(reduced.tolist()[:rank])
    basis = rows.transpose()
    return tuple((basis * (rows * hessian * basis).solve(rows * -slope)).entries())


def _eigenvalues(matrix: Any) -> list[Constant]:
    if len(matrix) == 1:
        return list(matrix[0])
    if len(matrix) == 2:
        (a, b), (_, c) = matrix
        larger = (a + c + square_root((a - c) ** 2 + 4 * b * b)) / 2
        determinant = a * c - b * b
        return [larger, determinant / larger if determinant else determinant]
    found: list[Constant] = []
    for factor, _ in fmpq_mat(matrix).charpoly().factor()[1]:
        if factor.degree() == 1:
            found.append(-factor[0] / factor[1])
        else:
            roots: Any = factor.complex_roots()
            found += [root.real for root, _ in roots]
    return found
