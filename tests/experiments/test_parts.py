from itertools import product

import numpy as np
import pytest

import boundkit
from boundkit.algorithms import GD, RCD, SGD
from boundkit.api.papers import library
from boundkit.checks.intervals import mean_interval, ratio_interval
from boundkit.experiments import fair, plug_in, population, protocol, remarks, stopping
from boundkit.experiments.results import StoppingRule
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.files.dataset import load_data
from boundkit.terms import InputError, geometric

RCD, SGD = RCD(), SGD()


def subject_of(study, rows=30, positives=12):
    y = np.arange(rows) < positives
    X = np.random.default_rng(0).normal(size=(rows, 4)) + y[:, None]
    return Subject.of(load_data((X, y)).scaled("unit"), study)


def all_pairs_rcd(X, y, coordinates, eta):
    differences = (X[y > 0, None] - X[y < 0]).reshape(-1, X.shape[1])
    w, path = np.zeros(X.shape[1]), []
    for k in coordinates:
        w[k] += (
            eta * differences[:, k] @ (1 / (1 + np.exp(differences @ w))) / (len(y) * (len(y) - 1))
        )
        path.append(w.copy())
    return np.array(path), np.logaddexp(0, -differences @ w).mean() / np.log(2)


def test_the_protocol_against_all_pairs():
    study = ExperimentStudy(losses="logistic", etas=4, sgd_eta=4, checkpoints=6)
    subject = subject_of(study)
    assert (subject.n, subject.steps) == (24, 144)
    rng = study.rng("protocol", 3)
    replaced, kept, fresh = subject.split(rng, 1, 23, 1)
    coordinates = np.random.default_rng(int(rng.integers(2**63))).integers(4, size=144)
    (path, left), (coupled, _) = (
        all_pairs_rcd(subject.X[rows], subject.y[rows], coordinates, 4 / 12)
        for rows in (np.append(kept, replaced), np.append(kept, fresh))
    )
    expected = [*np.linalg.norm(path - coupled, axis=1)[23::24], 1 - left]
    assert protocol.repeat(subject, study, 3)[0] == pytest.approx(expected, rel=1e-6)


def test_no_part_of_a_split_has_one_class():
    subject, rng = subject_of(ExperimentStudy(), positives=3), np.random.default_rng(0)
    for _ in range(50):
        parts = subject.split(rng, 18, 6, 6)
        assert sorted(np.concatenate(parts)) == list(range(30))
        assert all(set(subject.y[part]) == {-1, 1} for part in parts)
    with pytest.raises(InputError, match="smaller class"):
        subject_of(ExperimentStudy(), positives=2)


def test_intervals_cover_at_their_rate():
    rng = np.random.default_rng(0)
    shared = rng.gamma(3, size=(2000, 100))
    means = mean_interval(shared.T, 0.05)
    assert 0.93 < np.mean((means["low"] < 3) & (means["high"] > 3)) < 0.97
    ratios = [ratio_interval(x * rng.exponential(2, 100), x, 0.05) for x in shared]
    assert 0.92 < np.mean([r["low"] < 2 < r["high"] for r in ratios]) < 0.97


@pytest.mark.parametrize(("power", "verdict"), [(1, "holds"), (-1, "refuted"), (0, "inconclusive")])
def test_verdicts_follow_the_numbers(power, verdict):
    rng = np.random.default_rng(0)
    deltas = {
        (loss, algorithm, eta): rng.uniform(0.9, 1.1, (40, 6))
        * (np.arange(1, 7) * eta * (1 + (loss == "hinge")) * (1 + (algorithm == SGD))) ** power
        for loss, algorithm, eta in protocol.arms(ExperimentStudy())
    }
    checks, comparisons = remarks.judge({"made": deltas}, 0.05)
    assert [check.verdict for check in checks] == [verdict] * 4
    assert len(comparisons) == 2 * 4 * 5 + 2 * 3 + 2 + 5


def test_another_algorithm_is_not_taken_for_sgd():
    noise = np.random.default_rng(0).uniform(0.9, 1.1, (40, 2))
    arms = {("hinge", RCD, 1): noise, ("hinge", GD(), 1): 5 * noise}
    assert "experiment.sgd" not in {row.remark for row in remarks.judge({"made": arms}, 0.05)[1]}


def test_one_contrary_comparison_refutes_a_remark():
    noise = np.random.default_rng(0).uniform(0.9, 1.1, (3, 40, 2))
    arms = {
        ("hinge", RCD, eta): x * size
        for eta, x, size in zip((1, 2, 3), noise, (1, 3, 2), strict=True)
    }
    verdicts = {c.statement: c.verdict for c in remarks.judge({"made": arms}, 0.05)[0]}
    assert verdicts["experiment.step"] == "refuted"
    assert verdicts["experiment.loss"] == "not applicable"


def test_the_three_algorithms_read_equally_many_entries():
    subject = subject_of(ExperimentStudy())
    steps = {str(t.algorithm): len(t.etas) for t in fair.trainings(subject, ExperimentStudy())}
    assert steps["rcd"] * 24 == steps["gd"] * 24 * 4 == steps["sgd"] * 2 * 4 == 144 * 24


def test_equal_risk_takes_the_first_crossing():
    falls, deltas = np.array([0.2, 0.6, 0.3, 0.9]), np.array([1.0, 3, 9, 20])
    assert fair.at_level(falls, deltas, 0.4) == pytest.approx(2)
    assert fair.at_level(falls, deltas, 0.1) == pytest.approx(0.5)
    assert np.isnan(fair.at_level(-falls, deltas, -0.2))


def test_the_bounds_hold_and_a_shrunken_one_is_refuted():
    study = ExperimentStudy(extra_repeats=40)
    subject = subject_of(study)
    repeats = np.array([population.repeat(subject, study, index) for index in range(40)])
    records = population.summarise(population.exact(subject, study, library()), study, repeats, 1)
    assert [list(r.bounds) for r in records] == [
        ["theorem3", "sharp"],
        ["theorem3", "theorem4", "sharp"],
    ]
    assert records[0].inputs.risk_start == pytest.approx(0.4 * 0.6 * np.log(2))
    assert repeats[:, 1, 1].min() >= records[1].inputs.risk_best
    verdicts = [check.verdict for check in population.findings(records, study, library())]
    assert verdicts == ["holds", "holds", "holds", "not applicable"]
    sharp = records[0].bounds["sharp"]
    records[1].stability.high[3] = None
    assert population.findings(records, study, library())[2].verdict == "inconclusive"
    sharp.stability[:] = np.array(sharp.stability) / 1000
    assert population.findings(records, study, library())[2].verdict == "refuted"


def test_the_control_variate_has_mean_one_over_all_samples():
    rows = np.random.default_rng(0).normal(size=(5, 2))
    whole = boundkit.Population(boundkit.Problem(ridge=0.1), rows, [1, 1, 0, 0, 0])
    samples = map(np.array, product(range(5), repeat=3))
    assert np.mean([plug_in.control(whole, x) for x in samples]) == pytest.approx(1, abs=1e-7)


def test_the_holdout_chooses_on_validation_and_is_scored_on_test():
    study = ExperimentStudy(horizon=3 / 24)
    subject = subject_of(study)
    cases = [
        stopping.Recommendations(
            0, 1, [StoppingRule(rule="a", title="A", T=2, guarantee=1, vacuous=False)]
        )
    ]
    scores = stopping.Scores(
        validation=[0.5, 0.9, 0.9],
        test=[0.6, 0.7, 0.8],
        tuned=0.85,
        noise=[3, 0.75],
        descent=[9, 0.9],
        advised=[0.65],
    )
    repeats = [[scores]] * 2
    (record,) = stopping.summarise(subject, study, repeats, cases)
    assert (record.holdout.T, record.holdout.auc.mean) == (2, 0.7)
    assert record.rules[0].minus_holdout.mean == pytest.approx(-0.05)
    assert record.tuned_ridge.auc.mean == 0.85
    assert (record.noise_rule.T, record.noise_rule.at_horizon) == (3, 2)
    assert (record.noise_descent.T, record.noise_descent.at_horizon) == (9, 0)
    assert record.noise_descent.minus_holdout.mean == pytest.approx(0.2)


def test_the_noise_rule_stops_at_the_first_checkpoint_where_leaving_one_out_says_so():
    study = ExperimentStudy(horizon=20)
    subject = subject_of(study)
    rng, grid = study.rng("stopping", 0), geometric(480, 40)
    rows = np.concatenate(subject.split(rng, 18, 6, 6)[:2])
    X, y = subject.X[rows], subject.y[rows]
    coordinates = np.random.default_rng(int(rng.integers(2**63))).integers(4, size=480)
    path, _ = all_pairs_rcd(X, y, coordinates, 0.5)

    def gradient(w, X, y):
        differences = (X[y > 0, None] - X[y < 0]).reshape(-1, 4)
        return differences.T @ (1 / (1 + np.exp(differences @ w))) / (len(y) * (len(y) - 1))

    def is_noise(w):
        g, others = gradient(w, X, y), ~np.eye(24, dtype=bool)
        return g @ g <= sum(np.sum((gradient(w, X[i], y[i]) - g) ** 2) for i in others)

    expected = next(T for T in grid if is_noise(path[T - 1]))
    assert 1 < expected < 480
    (scores,) = stopping.repeat(subject, study, 0, [stopping.Recommendations(0, 0.5, [])])
    assert scores.noise[0] == expected
