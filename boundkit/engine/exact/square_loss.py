"""A finite population under the square loss (1 - t)^2, as an exact problem."""

import numpy as np
from flint import fmpq_mat
from numpy.typing import ArrayLike

from boundkit.engine.exact.problem import Rationals, require_small, vector
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import dense, examples
from boundkit.terms import InputError, choice


def square_loss_problem(
    X: ArrayLike,
    y: ArrayLike,
    probabilities: ArrayLike | None = None,
    task: str = Task.AUC,
    ridge: float = 0.0,
) -> QuadraticProblem:
    """Rows of `X` drawn with these probabilities (equal by default), with runs starting at 0."""
    problem = Problem(choice("task", task, (Task.AUC, Task.RANKING, Task.POINTWISE)), ridge=ridge)
    features, labels = examples(X, y, problem.task)
    require_small(*features.shape)
    rows = np.array([vector(row) for row in dense(features)], dtype=object)
    weights = vector(np.ones(len(rows)) if probabilities is None else np.ravel(probabilities))
    if len(weights) != len(rows) or min(weights) <= 0:
        raise InputError("`probabilities` must hold one positive number for each row")
    penalty = np.diag(np.array(vector([problem.ridge] * rows.shape[1] + [0]), dtype=object))

    def square(direction: Rationals) -> Rationals:
        """The form of (1 - direction . w)^2 / 2."""
        return np.outer([*direction, -1], [*direction, -1])

    def loss(a: int, b: int) -> Quadratic:
        order = int(np.sign(labels[a] - labels[b]))
        if problem.task is Task.POINTWISE:
            form = sum(square(rows[i] * int(labels[i])) for i in (a, b))
        else:
            counted = order > 0 or (order < 0 and problem.task is Task.RANKING)
            form = square((rows[a] - rows[b]) * order) * (2 * counted)
        return Quadratic.from_form(fmpq_mat((penalty + form).tolist()))

    return QuadraticProblem.of([x / sum(weights) for x in weights], loss, [0] * rows.shape[1])
