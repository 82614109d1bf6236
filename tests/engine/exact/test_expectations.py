import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from boundkit.algorithms import GD, RCD, SGD, Algorithm, Coordinate, Pairs, PointwiseSGD
from boundkit.engine.exact import counts, expectations
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.reach import reach
from boundkit.engine.exact.run import ExactRun, unsupported
from boundkit.terms import InputError, Quantity


@dataclass(frozen=True)
class Lookahead(Algorithm):
    """Two draws, two gradients of which one is taken after the other, a memory, and a decay."""

    name = "lookahead"
    picks = (Coordinate(), Pairs())

    memory: float = 0.9

    def start(self, w):
        return w, w / 2

    def step(self, state, draw, gradient, eta):
        (w, before), (coordinate, pair) = state, draw
        ahead = w + (1 - self.memory) * before - eta * gradient(w, along=coordinate)
        return 0.75 * w - eta * gradient(ahead, on=pair), sum([ahead, -before]) / 3


@dataclass(frozen=True)
class Doubly(Algorithm):
    name = "doubly"
    picks = (Pairs(2), Coordinate())

    def step(self, state, draw, gradient, eta):
        return (state[0] - eta * gradient(state[0], on=draw[0], along=draw[1]),)


def stepping(update, *draws):
    class Stranger(Algorithm):
        name, picks = "stranger", draws or (Coordinate(),)

        def step(self, state, draw, gradient, eta):
            return (update(state[0], draw[0], gradient, eta),)

    return Stranger()


def random_problem(seed, chances, size, idle=0, pointwise=False):
    rng = np.random.default_rng(seed)

    def draw():
        root = rng.integers(-3, 4, (size, size))
        hessian = (root @ root.T + np.eye(size)) / 16
        return Quadratic.of(hessian, rng.integers(-4, 5, size) / 2, rng.integers(0, 3) / 4)

    own = [draw() for _ in chances]

    def loss(a, b):
        if pointwise:
            return Quadratic.from_form((own[a].form + own[b].form) / 2)
        return draw()

    return QuadraticProblem.of(chances, loss, rng.integers(-2, 3, size), idle)


def enumerated(problem, run, rate):
    """Every sample, replaced index, replacement and sequence of draws, one run at a time."""
    p, n, eta = np.array(problem.chances, float), run.n, float(run.eta)
    points, pairs, size = range(len(p)), list(permutations(range(n), 2)), len(problem.start)
    H, centre, floor = (
        np.array([[getattr(loss, name) for loss in row] for row in problem.losses], float)
        for name in ("hessian", "centre", "floor")
    )

    def losses(w):
        """Of each pair of points, at each of these models."""
        offsets = np.array(w)[:, None, None] - centre
        return np.einsum("tabi,abij,tabj->tab", offsets, H, offsets) / 2 + floor

    def least(weights):
        pull = np.einsum("ab,abij,abj->i", weights, H, centre)
        w = np.linalg.solve(np.einsum("ab,abij->ij", weights, H), pull)
        return np.sum(weights * losses([w]))

    def weights_of(S, drawn):
        weights = np.zeros(floor.shape)
        for i, j in drawn:
            weights[S[i], S[j]] += 1 / len(drawn)
        return weights

    @cache
    def state(S, draws):
        def gradient(w, on=None, along=None):
            weights = empirical[S] if on is None else weights_of(S, on.reshape(-1, 2))
            whole = np.einsum("ab,abij,abj->i", weights, H, w - centre)
            return whole if along is None else whole * (np.arange(size) == along)

        if not draws:
            return algorithm.start(np.array(problem.start, float))
        return algorithm.step(state(S, draws[:-1]), algorithm.split(draws[-1]), gradient, eta)

    def train(S, draws):
        *path, last = (state(S, draws[:t])[0] for t in range(len(draws) + 1))
        return path, sum(path) / len(path) if algorithm.averages else last

    algorithm, population = run.algorithm, np.outer(p, p)
    empirical = {S: weights_of(S, pairs) for S in product(points, repeat=n)}
    best, lowest = least(population), {S: least(weights) for S, weights in empirical.items()}
    total = defaultdict(float)
    for outcomes in product(algorithm.outcomes(n, problem.dimension), repeat=run.steps):
        chances, draws = zip(*outcomes, strict=True)
        runs = {S: train(S, draws) for S in empirical}
        for S, (path, w) in runs.items():
            each = losses([*path, w])
            *risks, risk = (each * empirical[S]).sum(axis=(1, 2)).tolist()
            true = np.vdot(each[-1], population)
            others = [(p[z], runs[*S[:i], z, *S[i + 1 :]][1]) for i in range(n) for z in points]
            found = {
                "stability": sum(x * math.dist(w, other) ** 2 for x, other in others) / n,
                "risk": risk,
                "gap": true - risk,
                "excess_risk": true - best,
                "risk_sum": sum(risks),
                "risk_before": risks[-1],
                "risk_least": lowest[S],
                "discounted": sum(x * (1 - rate) ** k for k, x in enumerate(reversed(risks))),
            }
            chance = math.prod(p[a] for a in S) * math.prod(chances)
            for name, value in found.items():
                total[name] += chance * value
    return dict(total)


@pytest.mark.parametrize(
    ("algorithm", "chances", "n", "size", "idle"),
    [
        ("rcd", [0.3, 0.7], 4, 2, 1),
        ("rcd", [0.2, 0.3, 0.5], 2, 3, 0),
        ("gd", [0.2, 0.3, 0.5], 3, 2, 2),
        ("sgd", [0.3, 0.7], 3, 2, 0),
        ("sgd", [0.2, 0.3, 0.5], 2, 1, 1),
        ("pointwise-sgd", [0.3, 0.7], 3, 2, 0),
        (GD(momentum=0.9, output="average"), [0.3, 0.7], 3, 2, 0),
        (RCD(output="average"), [0.3, 0.7], 3, 2, 1),
        (SGD(batch=2, output="last"), [0.3, 0.7], 2, 2, 0),
        (PointwiseSGD(batch=2), [0.3, 0.7], 2, 1, 0),
        (Lookahead(), [0.3, 0.7], 2, 2, 1),
        (Lookahead(0.3, output="average"), [0.3, 0.7], 3, 1, 0),
        (Doubly(), [0.3, 0.7], 2, 1, 1),
    ],
)
def test_floats_and_balls_agree_with_enumeration(algorithm, chances, n, size, idle):
    run = ExactRun.of(algorithm, n, 3, 0.4)
    problem = random_problem(n, chances, size, idle, run.algorithm.pointwise)
    truth = enumerated(problem, run, 0.25)
    for balls in (False, True):
        exact = Expectations(problem, run, balls=balls)
        found = {str(q): exact[q] for q in exact.quantities}
        found["discounted"] = exact.discounted_risk_sum(0.25)
        assert {name: float(x) for name, x in found.items()} == pytest.approx(truth, rel=1e-11)
        assert not balls or all(x.rel_accuracy_bits() > 60 for x in found.values())


def mean_estimation():
    """f = (w - z - z')^2 / 2 with z = +-1, where gradient descent has closed forms."""
    return QuadraticProblem.of([0.5, 0.5], lambda a, b: Quadratic.of([[1]], [2 * (a + b - 1)]), [0])


@pytest.mark.parametrize(
    ("n", "steps", "eta"), [(2000, 5, 0.5), (300, 10**18, 1e-18), (50, 1, 1e-12)]
)
def test_balls_enclose_a_closed_form_and_floats_are_near_it(n, steps, eta):
    run = ExactRun.of("gd", n, steps, eta)
    with ctx.workprec(400):
        progress = 1 - (1 - arb(run.eta)) ** steps
        truth = {"stability": 8 * progress**2 / n**2, "excess_risk": 2 * progress**2 / n}
    for name, value in truth.items():
        ball = Expectations(mean_estimation(), run, balls=True)[name]
        assert ball.contains(value)
        assert ball.rel_accuracy_bits() > 30
        assert Expectations(mean_estimation(), run)[name] == pytest.approx(
            float(value), rel=1e-10, abs=0
        )


def test_floats_cost_the_same_at_any_n():
    assert len(counts.likely_counts(10**12, (fmpq(1, 2),) * 2, 70, True).rows) < 50
    exact = Expectations(mean_estimation(), ExactRun.of("gd", 10**12, 1, 1))
    assert exact["stability"] == pytest.approx(8e-24, rel=1e-9, abs=0)
    # The gap is a difference of risks of order 1, so its error is absolute.
    assert exact["gap"] == pytest.approx(4e-12, rel=0, abs=1e-15)


@pytest.mark.parametrize("algorithm", ["rcd", "sgd"])
def test_thinned_floats_match_balls_on_a_wide_binomial(algorithm):
    problem, run = (
        random_problem(0, [0.4, 0.6], 1, idle=3),
        ExactRun.of(algorithm, 1500, 1000, 0.01),
    )
    floats, balls = Expectations(problem, run), Expectations(problem, run, balls=True)
    for quantity in floats.quantities:
        assert floats[quantity] == pytest.approx(float(balls[quantity]), rel=1e-9, abs=0)


@pytest.mark.parametrize("algorithm", [RCD(), SGD(), GD(momentum=1), GD(momentum=0.5)], ids=str)
@pytest.mark.parametrize(("steps", "eta"), [(10**6 + 1, 1e-12), (3 * 10**11, 1e-11)])
def test_floats_that_join_tiny_steps_match_balls(algorithm, steps, eta):
    """With momentum 1 the run swings, far faster than its step suggests."""
    problem, run = random_problem(2, [0.4, 0.6], 1, idle=1), ExactRun.of(algorithm, 3, steps, eta)
    floats, balls = (
        Expectations(problem, run),
        Expectations(problem, run, balls=True, extra_bits=200),
    )
    for quantity in floats.quantities:
        assert floats[quantity] == pytest.approx(float(balls[quantity]), rel=1e-8, abs=0)


@pytest.mark.parametrize("algorithm", ["rcd", "sgd"])
def test_where_all_pairs_have_one_loss_one_sample_stands_for_all(algorithm):
    loss = Quadratic.of([[1]], [3], 0.5)
    problem = QuadraticProblem.of([0.3, 0.7], lambda a, b: loss, [1], idle=1)
    truth = enumerated(problem, ExactRun.of(algorithm, 3, 2, 0.4), 0)
    exact = Expectations(problem, ExactRun.of(algorithm, 10**12, 2, 0.4), balls=True)
    for quantity in exact.quantities:
        assert float(exact[quantity]) == pytest.approx(truth[quantity])


def test_a_value_that_has_decayed_is_not_lost():
    problem = QuadraticProblem.of([1], lambda a, b: Quadratic.of([[1]], [3]), [4])
    risk = Expectations(problem, ExactRun.of("gd", 2, 10**17, 1e-15))["risk"]
    assert risk == pytest.approx(math.exp(-200) / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "algorithm", [RCD(), SGD(), GD(momentum=0.9), Lookahead(), Doubly()], ids=str
)
@pytest.mark.parametrize("eta", [0.5, 30])
def test_a_crudely_cut_tail_still_encloses_the_value(monkeypatch, algorithm, eta):
    problem, run = random_problem(1, [0.3, 0.7], 1), ExactRun.of(algorithm, 40, 4, eta)
    whole = Expectations(problem, run, balls=True)
    truth = {quantity: whole[quantity] for quantity in whole.quantities}
    monkeypatch.setattr(
        expectations, "likely_counts", lambda n, p, _, thin: counts.likely_counts(n, p, 4, thin)
    )
    cut = Expectations(problem, run, balls=True)
    for quantity, value in truth.items():
        assert cut[quantity].contains(value)
        assert not value.contains(cut[quantity].mid())


def test_what_cannot_be_computed_is_refused():
    flat = QuadraticProblem.of([0.5, 0.5], lambda a, b: Quadratic.of([[a * b]], [0]), [1])
    for quantity in (Quantity.STABILITY_L1, Quantity.RISK_LEAST):
        with pytest.raises(InputError, match="cannot give"):
            Expectations(flat, ExactRun.of("rcd", 5, 1, 1))[quantity]
    with pytest.raises(InputError, match="pointwise"):
        Expectations(flat, ExactRun.of("pointwise-sgd", 5, 1, 1))
    with pytest.raises(InputError, match="lower `n`"):
        Expectations(flat, ExactRun.of("rcd", 10**12, 1, 1), balls=True)["risk"]
    for bad in [("rcd", 1, 1, 1), ("rcd", 2, 0, 1), ("rcd", 2, 10**19, 1), ("rcd", 2, 1, 0)]:
        with pytest.raises(InputError):
            ExactRun.of(*bad)


@pytest.mark.parametrize(
    "update",
    [
        lambda w, k, gradient, eta: w - eta * np.sign(gradient(w)),
        lambda w, k, gradient, eta: w - eta * gradient(w) / np.linalg.norm(gradient(w)),
        lambda w, k, gradient, eta: np.clip(w - eta * gradient(w), -1e9, 1e9),
        lambda w, k, gradient, eta: w - eta * np.mean(gradient(w)),
        lambda w, k, gradient, eta: w - eta * w * gradient(w),
        lambda w, k, gradient, eta: w - eta * gradient(w) + 1,
        lambda w, k, gradient, eta: w - np.ones(1) * gradient(w),
        lambda w, k, gradient, eta: w - math.sqrt(eta) * gradient(w),
        lambda w, k, gradient, eta: w - eta**0.5 * gradient(w),
        lambda w, k, gradient, eta: w if k == 0 else w - eta * gradient(w, along=k),
        lambda w, k, gradient, eta: w - eta * gradient(w, along=[0]),
        lambda w, k, gradient, eta: w - eta * gradient(w, on=k),
    ],
)
def test_a_step_that_is_not_linear_is_refused(update):
    assert "may only add vectors" in unsupported(stepping(update))
    with pytest.raises(InputError, match="cannot follow stranger"):
        ExactRun.of(stepping(update), 5, 5, 0.5)


def test_draws_that_cannot_be_followed_are_refused():
    class Skewed(Coordinate):
        pass

    def twice(w, batch, gradient, eta):
        return w - eta * gradient(w - eta * gradient(w, on=batch), on=batch)

    assert "draws of Skewed" in unsupported(stepping(twice, Skewed()))
    assert "after another gradient" in unsupported(stepping(twice, Pairs(2)))
    assert unsupported(stepping(twice, Pairs())) is None


def test_parameters_are_not_rounded():
    step = ExactRun.of(Lookahead(), 2, 1, fmpq(1, 3)).update
    assert step.calls[1].at == {0: 1, 1: fmpq(1, 10), 2: fmpq(-1, 3)}


@pytest.mark.parametrize(
    "algorithm",
    [
        GD(),
        GD(momentum=1),
        stepping(lambda w, k, gradient, eta: w + eta * gradient(w)),
        stepping(lambda w, k, gradient, eta: w - 3 * eta * gradient(w)),
        stepping(lambda w, k, gradient, eta: 3 * w - eta * gradient(w)),
        stepping(lambda w, k, gradient, eta: w - eta * gradient(9 * w)),
    ],
)
@pytest.mark.parametrize("centre", [5, 4.5])
def test_no_run_goes_beyond_its_reach(algorithm, centre):
    problem = QuadraticProblem.of([1], lambda a, b: Quadratic.of([[1]], [centre]), [5])
    distance, loss = reach(problem, ExactRun.of(algorithm, 2, 12, 1.5))
    state = algorithm.start(5.0)
    for _ in range(12):
        state = algorithm.step(state, (None,), lambda w: w - centre, 1.5)
        assert abs(state[0] - 5) <= distance.upper()
        assert (state[0] - centre) ** 2 / 2 <= loss.upper()


def test_the_callers_precision_changes_nothing():
    def ball():
        exact = Expectations(mean_estimation(), ExactRun.of("gd", 400, 9, 2.1), balls=True)
        return [x.repr() for x in (exact["stability"], exact.discounted_risk_sum(0.3))]

    with ctx.workprec(4):
        coarse = ball()
        assert ctx.prec == 4
    assert coarse == ball()
