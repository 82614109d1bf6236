"""The piecewise-quadratic engine against plain enumeration, and against the quadratic engine."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from statistics import fmean

import numpy as np
import pytest
from flint import arb, fmpq

from boundkit.algorithms import GD, RCD, SGD, Algorithm, Coordinate, Pairs, PointwiseSGD
from boundkit.checks.exact.record import ProblemRecord, from_record, to_record
from boundkit.engine.exact import piecewise
from boundkit.engine.exact.arithmetic import BALLS, precision
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.curve import Curve
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.piecewise import PiecewiseExpectations
from boundkit.engine.exact.problem import rational
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.reach import reach
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.engine.exact.table import LossTable
from boundkit.terms import Assumption, InputError


def huber(curvature, slope, centre=0, floor=0):
    width, middle = rational(slope) / rational(curvature), rational(centre)
    return Curve.of([middle - width, middle + width], [0, curvature, 0], -slope, floor=floor)


def kink(slope, centre=0, floor=0):
    return Curve.of([centre], [0, 0], -slope, [2 * slope], floor)


WELLS = Curve.of([-0.5, 0.5], [1, -1, 1], slope=0.5)
HUBERS = [huber(1, 0.25, 1), huber(0.5, 0.5, -1, 0.125), Curve.quadratic(1, 0.5)]
KINKS = [kink(1), kink(0.5, 0.5), Curve.of([-1], [0.5, 0.5], -0.75, [0.5], 3 / 16)]
PROBLEMS = {
    "huber": SeparableProblem.of(
        [0.25, 0.75], lambda a, b: [HUBERS[a + b], HUBERS[2 * a]], [-2, 0.25], idle=1
    ),
    "kinks": SeparableProblem.pointwise([0.5, 0.25, 0.25], lambda a: [KINKS[a]], [0.5]),
    "wells": SeparableProblem.pointwise(
        [0.5, 0.5], lambda a: [[WELLS, HUBERS[0]][a], KINKS[a]], [0.125, 0]
    ),
}


@dataclass(frozen=True)
class Lookahead(Algorithm):
    """Decays, and takes one drawn coordinate of a drawn gradient at a point further on."""

    name = "lookahead"

    @property
    def picks(self):
        return (Pairs(), Coordinate())

    def step(self, state, draw, gradient, eta):
        ahead = state[0] - eta * gradient(state[0])
        return (0.75 * state[0] - eta * gradient(ahead, on=draw[0], along=draw[1]),)


def subgradient(curve, w):
    """A central difference is exact on a piece, and on a kink tends to the mean of the slopes."""
    w, h = fmpq(*Fraction(w).as_integer_ratio()), fmpq(1, 2**200)
    return round(float((curve(w + h) - curve(w - h)) / (2 * h)), 30)


def enumerated(problem, algorithm, n, etas):
    """Each ordered sample and each sequence of draws, through the algorithm's own step."""
    points, moving, d = range(len(problem.chances)), len(problem.start), problem.dimension
    chances = list(map(float, problem.chances))

    @cache
    def slopes(w, a, b):
        return np.array(list(map(subgradient, problem.losses[a][b], w)))

    @cache
    def risk(w, sample):
        return fmean(loss(w, pair) for pair in permutations(sample, 2))

    @cache
    def loss(w, pair):
        exact = (fmpq(*x.as_integer_ratio()) for x in w)
        return sum(float(c(x)) for c, x in zip(problem.losses[pair[0]][pair[1]], exact))  # noqa: B905

    def run(sample, draws):
        def gradient(w, *, on=None, along=None):
            pairs = permutations(range(n), 2) if on is None else np.reshape(on, (-1, 2))
            each = [slopes(tuple(w), sample[i], sample[j]) for i, j in pairs]
            full = sum(each) / len(each)
            return full if along is None else full * (np.arange(moving) == along)

        state = algorithm.start(np.array(problem.start, dtype=float))
        path = [state[0]]
        for eta, (_, row) in zip(etas, draws, strict=True):
            state = algorithm.step(state, algorithm.split(row), gradient, eta)
            path.append(state[0])
        return path, np.mean(path[:-1], axis=0) if algorithm.averages else path[-1]

    found, apart = defaultdict(float), defaultdict(float)
    samples = list(product(points, repeat=n))
    for draws in product(algorithm.outcomes(n, d), repeat=len(etas)):
        runs, drawn = {s: run(s, draws) for s in samples}, math.prod(p for p, _ in draws)
        for sample, (path, output) in runs.items():
            weight = drawn * math.prod(chances[a] for a in sample)
            risks = [risk(tuple(w), sample) for w in [*path, output]]
            true = sum(
                chances[a] * chances[b] * loss(tuple(output), (a, b))
                for a in points
                for b in points
            )
            found["path"] += weight * np.array(risks[:-1])
            found["risk"] += weight * risks[-1]
            found["gap"] += weight * (true - risks[-1])
            found["excess_risk"] += weight * (true - float(problem.constants["risk_best"]))
            for new in points:
                distance = np.linalg.norm(output - runs[(new, *sample[1:])][1])
                found["stability"] += weight * chances[new] * distance**2
                found["stability_l1"] += weight * chances[new] * distance
                apart[sample, new] += drawn * distance
    path = found.pop("path")
    found |= {"risk_sum": sum(path[:-1]), "risk_before": path[-2]}
    return found | {"uniform_stability": max(apart.values())}, path


@pytest.mark.parametrize(
    ("name", "algorithm", "n", "etas"),
    [
        ("huber", GD(), 4, [1.5] * 6),
        ("huber", RCD(), 3, [1, 0.5, 2]),
        ("huber", RCD(output="average"), 2, [1] * 4),
        ("huber", SGD(), 3, [0.75] * 2),
        ("huber", SGD(batch=2, output="last"), 2, [1] * 2),
        ("huber", Lookahead(), 2, [0.5] * 2),
        ("kinks", GD(momentum=0.5), 2, [0.5] * 5),
        ("kinks", PointwiseSGD(output="last"), 2, [0.5] * 5),
        ("kinks", PointwiseSGD(batch=2), 2, [0.5, 0.25]),
        ("wells", GD(output="average"), 4, [0.5] * 5),
        ("wells", PointwiseSGD(), 3, [1, 0.5, 0.25]),
        ("wells", RCD(), 2, [1] * 5),
    ],
    ids=str,
)
def test_it_agrees_with_plain_enumeration(name, algorithm, n, etas):
    problem, run = PROBLEMS[name], ExactRun.of(algorithm, n, len(etas), etas)
    expected, path = enumerated(problem, algorithm, n, etas)
    for balls in (False, True):
        means = PiecewiseExpectations(problem, run, balls=balls)
        assert not means.lower_bounds
        assert {q: float(means[q]) for q in expected} == pytest.approx(expected, rel=1e-10)
        assert list(map(float, means.path_risks)) == pytest.approx(list(path))
    assert all(means[q].rad() < 1e-15 for q in expected)


@pytest.mark.parametrize(
    ("algorithm", "n", "steps", "eta", "idle"),
    [
        (GD(), 10**9, 10**15, 1e-15, 0),
        (GD(output="average"), 50, 1000, 1.9, 0),
        (RCD(), 6, 300, 0.1, 5),
        (RCD(), 3, 10**12, 0.5, 10**11),
        (GD(momentum=0.9), 10**6, 30, 0.5, 0),
        (SGD(batch=2), 10**5, 2, 0.5, 0),
    ],
    ids=str,
)
def test_it_agrees_with_the_quadratic_engine(algorithm, n, steps, eta, idle):
    bends, centres = [(1, 0.5), (0.25, 1), (0.5, 0.5)], [(0, 1), (3, 0), (-1, 2)]
    chances, start = [1 - fmpq(1, n), fmpq(1, n)], [1, -1]
    curves = [list(map(Curve.quadratic, *both)) for both in zip(bends, centres, strict=True)]
    ours = SeparableProblem.of(chances, lambda a, b: curves[a + b], start, idle)
    theirs = QuadraticProblem.of(
        chances, lambda a, b: Quadratic.of(np.diag(bends[a + b]), centres[a + b]), start, idle
    )
    assert ours.assumptions == theirs.assumptions
    for name, value in theirs.constants.items():
        assert arb(value).overlaps(arb(ours.constants[name]))
    run = ExactRun.of(algorithm, n, steps, eta)
    expected = Expectations(theirs, run, balls=True)
    floats, balls = (PiecewiseExpectations(ours, run, balls=x) for x in (False, True))
    for quantity in expected.quantities:
        assert balls[quantity].overlaps(expected[quantity])
        assert balls[quantity].rel_accuracy_bits() > 20
        assert floats[quantity] == pytest.approx(float(expected[quantity]), rel=1e-5, abs=1e-15)
    if steps < 100:
        assert balls.discounted_risk_sum(0.25).overlaps(expected.discounted_risk_sum(0.25))


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("eta", [0.03125, 0.5, 1, 1.75, 2.5])
@pytest.mark.parametrize(
    ("algorithm", "steps"), [(GD(), 90), (GD(output="average"), 40), (RCD(), 20)]
)
def test_closed_forms_agree_with_single_steps(monkeypatch, name, eta, algorithm, steps):
    def values(short, balls):
        monkeypatch.setattr(piecewise, "_SHORT", {False: short, True: short})
        means = PiecewiseExpectations(
            PROBLEMS[name], ExactRun.of(algorithm, 2, steps, eta), balls=balls
        )
        return [means[q] for q in ("excess_risk", "risk", "risk_sum", "risk_before", "stability")]

    closed, single = values(0, True), values(steps, True)
    assert all(
        a.overlaps(b) and a.rad() <= 1e-9 * max(1, abs(a))
        for a, b in zip(closed, single, strict=True)
    )
    if name == "huber":  # near a kink, rounding may send floats the other way
        assert values(0, False) == pytest.approx(list(map(float, single)), rel=1e-8)


def test_irrational_steps_are_enclosed():
    with precision(200):
        etas = [1 / arb(t).sqrt() for t in range(1, 5)]
    expected, _ = enumerated(PROBLEMS["huber"], RCD(), 2, list(map(float, etas)))
    for balls in (False, True):
        means = PiecewiseExpectations(
            PROBLEMS["huber"], ExactRun.of("rcd", 2, 4, etas), balls=balls
        )
        assert {q: float(means[q]) for q in expected} == pytest.approx(expected, rel=1e-10)
    assert 0 < means["stability"].rad() < 1e-20


def test_blocks_of_a_wide_binomial_enclose_the_exact_value():
    ours = SeparableProblem.of([1], lambda a, b: [Curve.quadratic(1)], [1], idle=1)
    theirs = QuadraticProblem.of([1], lambda a, b: Quadratic.of([[1]], [0]), [1], idle=1)
    for steps in (10**4, 10**18):
        run = ExactRun.of("rcd", 2, steps, fmpq(2, steps))
        for quantity in ("excess_risk", "risk_sum"):
            ball = PiecewiseExpectations(ours, run, balls=True)[quantity]
            expected = Expectations(theirs, run, balls=True)[quantity]
            assert ball.contains(expected) and ball.rad() < 0.01 * ball
            assert PiecewiseExpectations(ours, run)[quantity] == pytest.approx(float(expected))


def test_gradient_descent_on_a_huber_loss_reaches_its_known_worst_case():
    steps = 10**12
    problem = SeparableProblem.of([1], lambda a, b: [huber(1, fmpq(1, 2 * steps + 1))], [1])
    means = PiecewiseExpectations(problem, ExactRun.of("gd", 2, steps, 1), balls=True)
    assert (means["excess_risk"] * (4 * steps + 2) - 1).abs_upper() < 1e-12


def test_a_ball_across_a_kink_encloses_each_subgradient():
    table = LossTable(SeparableProblem.of([1], lambda a, b: [KINKS[2]], [0]), BALLS)
    with precision(80):
        gradient, ball = table.gradient(np.array([1])), np.array([arb(-1, 0.25)])
        for w in (-1.25, -1.001, -1, -0.999, -0.75):
            assert gradient(ball)[0].contains(subgradient(KINKS[2], w))
            rise = KINKS[2](fmpq(*w.as_integer_ratio())) - KINKS[2].least
            assert table.rise(np.array([1]))(ball)[0].contains(rise)


def test_uniform_stability_on_large_samples_is_a_marked_lower_bound():
    lines = [huber(1, 1, 10**6), huber(1, 1, -(10**6))]
    problem = SeparableProblem.pointwise([0.5, 0.5], lambda a: [lines[a]], [0])
    run = ExactRun.of(PointwiseSGD(output="last"), 10**6, 12, 0.5)
    means = PiecewiseExpectations(problem, run, balls=True)
    assert means.lower_bounds == {"uniform_stability"}
    assert float(means["uniform_stability"]) == pytest.approx(2 * 12 * 0.5 / 10**6)


@pytest.mark.parametrize("balls", [False, True])
def test_on_a_single_point_no_samples_differ_however_large(balls):
    problem = SeparableProblem.of([1], lambda a, b: [HUBERS[0]], [0])
    means = PiecewiseExpectations(problem, ExactRun.of("sgd", 10**12, 3, 1), balls=balls)
    assert means["uniform_stability"] == means["stability"] == 0


def test_the_constants_are_the_problems_own():
    problem = SeparableProblem.pointwise(
        [0.5, 0.5], lambda a: [huber(2, 3, 4 * a), huber(1, 4)], [0, 0]
    )
    assert problem.constants == {
        **{"d": 2, "L": 2, "L_coordinate": 2, "sigma": 0, "G": 5},
        **{"risk_start": fmpq(39, 8), "risk_best": fmpq(15, 4), "radius": fmpq(3, 2)},
    }
    assert problem.assumptions >= {"lipschitz", "smooth", "convex", "each-convex", "pointwise"}
    assert Assumption.STRONGLY_CONVEX not in problem.assumptions
    assert not problem.has_one_minimiser
    wells = SeparableProblem.of([1], lambda a, b: [WELLS], [0.25])
    assert wells.best == (1,) and not wells.has_one_minimiser and wells.constants["sigma"] == 0
    assert wells.assumptions == {"smooth", "coordinate-smooth", "pointwise"}
    ridge = SeparableProblem.of([1], lambda a, b: [KINKS[2]], [0], idle=3)
    assert ridge.best == (fmpq(-1, 2),) and ridge.has_one_minimiser
    assert ridge.constants["sigma"] == fmpq(1, 2) and not {"L", "G"} & {*ridge.constants}
    assert float(PiecewiseExpectations(ridge, ExactRun.of("gd", 2, 1, 1))["risk_least"]) == 3 / 16


def test_a_quadratic_less_its_ridge_keeps_its_slope():
    """(w - 3)^2 is w^2 - 6 w + 9, where w^2 is the ridge."""
    problem = SeparableProblem.of([1], lambda a, b: [Curve.quadratic(2, 3)], [0])
    assert (problem.constants["sigma"], problem.constants["G"]) == (2, 6)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("eta", [0.5, 3])
def test_no_run_goes_beyond_its_reach(name, eta):
    problem, run = PROBLEMS[name], ExactRun.of("gd", 2, 8, eta)
    distance, loss = reach(problem, run)
    for curves in problem.distinct:
        w = start = np.array(problem.start, dtype=float)
        for _ in range(run.steps):
            w = w - eta * np.array(list(map(subgradient, curves, w)))
            assert np.linalg.norm(w - start) <= distance
            assert (
                sum(c(fmpq(*x.as_integer_ratio())) for c, x in zip(curves, w, strict=True)) <= loss
            )


@pytest.mark.parametrize(
    ("algorithm", "steps", "reason"),
    [(SGD(), 40, "too many paths"), (SGD(batch=500), 1, "too many paths"), (GD(), 10**9, "passes")],
)
def test_what_is_too_large_is_refused(algorithm, steps, reason):
    with pytest.raises(TooLarge, match=reason):
        PiecewiseExpectations(PROBLEMS["wells"], ExactRun.of(algorithm, 30, steps, 0.3))["risk"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Curve.of([0], [1, -1]), "falls without end"),
        (lambda: Curve.of([1, 0], [1, 0, 1]), "rising order"),
        (lambda: kink(1, floor=-1), "nonnegative"),
        (lambda: Curve.from_pieces((fmpq(0),), [(0, 0, 0), (0, 0, 1)]), "continuous"),
        (lambda: ExactRun.of("gd", 2, 3, [1, 0.5]), "2 steps"),
    ],
)
def test_bad_input_is_refused(make, reason):
    with pytest.raises(InputError, match=reason):
        make()


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("eta", [fmpq(1, 3), [1, fmpq(1, 3)]])
def test_a_record_reads_back(name, eta):
    both = PROBLEMS[name], ExactRun.of(SGD(batch=2), 5, 2, eta)
    stored = json.loads(to_record(*both).model_dump_json())
    assert ("schedule" in stored) == isinstance(eta, list)
    assert from_record(ProblemRecord.model_validate(stored)) == both


def test_paths_that_no_sample_can_take_do_not_count_towards_the_limit():
    """Each sample of one shared point has one pair to draw, and so one path."""
    run = ExactRun.of(SGD(), 2, 30, 0.25)
    problem = SeparableProblem.of([0.5, 0.5], lambda a, b: [HUBERS[a + b]], [0.25])
    ball, rough = (PiecewiseExpectations(problem, run, balls=x)["stability"] for x in (True, False))
    assert float(ball) == pytest.approx(rough)
    assert ball > 0
