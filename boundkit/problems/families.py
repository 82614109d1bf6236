"""Synthetic distributions on a few points of norm at most 1, so that every risk is a finite sum."""

from enum import StrEnum

import numpy as np

from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, Loss, find_loss
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats, choice, real, whole

_MARGIN = 0.6  # low noise: the distance of each class from the separating plane
_THINNEST = 0.03  # ill-conditioned: the last feature's scale, the first's being 1


class FamilyName(StrEnum):
    CONVEX = "convex"
    STRONGLY_CONVEX = "strongly-convex"
    LOW_NOISE = "low-noise"
    ILL_CONDITIONED = "ill-conditioned"


# The ridge, as a fraction of the largest curvature that the loss can have on such rows.
_RIDGES = {FamilyName.STRONGLY_CONVEX: 0.1, FamilyName.ILL_CONDITIONED: 0.001}


def draw_support(
    name: str,
    task: str,
    loss: str | Loss,
    d: int,
    seed: int,
    ridge: float | None,
    noise: float | None,
    points: int | None,
) -> tuple[Problem, Floats, Floats, Floats]:
    """The problem, rows, labels and probabilities that `boundkit.family` describes."""
    kind, task, loss = choice("name", name, FamilyName), choice("task", task, Task), find_loss(loss)
    d = whole("d", d, least=1, most=2000)
    points = 2 * d + 4 if points is None else whole("points", points, least=4, most=20_000)
    rng = np.random.default_rng(whole("seed", seed))
    if noise is None:
        noise = 0.15 if kind is not FamilyName.LOW_NOISE else 0.01 if loss == LOGISTIC else 0.0
    noise = real("noise", noise, least=0, most=0.5)
    # A square loss reaches zero only if every margin is 1, which three grades rule out.
    graded = task is Task.RANKING and not (kind is FamilyName.LOW_NOISE and loss == SQUARE)
    levels = np.array([-1.0, 0.0, 1.0] if graded else [-1.0, 1.0])
    grade = np.arange(points) * len(levels) // points

    if kind is FamilyName.LOW_NOISE:
        rest = _ball(rng, points, d - 1) * np.sqrt(1 - _MARGIN**2)
        X = np.column_stack([_MARGIN * levels[grade], rest]) @ _rotation(rng, d)
    else:
        X = _ball(rng, points, d)
        X = X[np.argsort(X @ rng.normal(size=d))]
        if kind is FamilyName.ILL_CONDITIONED:
            X = X * np.geomspace(1, _THINNEST, d)

    # A label slips to a neighbouring grade with probability `noise`.
    slipped = np.where(grade == 0, 1, grade - 1)
    grades, odds = ([grade, slipped], [1 - noise, noise]) if noise else ([grade], [1.0])
    chances = np.outer(odds, rng.uniform(0.5, 1.5, points)).ravel()
    if ridge is None:
        smoothness = Problem(task, LOGISTIC if loss == HINGE else loss).unit_constants(d).L or 1.0
        ridge = _RIDGES.get(kind, 0.0) * smoothness
    X, y = np.tile(X, (len(grades), 1)), levels[np.concatenate(grades)]
    return Problem(task, loss, ridge), X, y, chances / chances.sum()


def _ball(rng: np.random.Generator, points: int, d: int) -> Floats:
    rows = rng.normal(size=(points, d))
    lengths = rng.uniform(0.7, 1, (points, 1))
    return np.asarray(rows * lengths / np.linalg.norm(rows, axis=1)[:, None])


def _rotation(rng: np.random.Generator, d: int) -> Floats:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]
