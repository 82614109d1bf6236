import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import boundkit
from boundkit import AUCClassifier, InputError, MetricLearner, Ranker
from boundkit.estimators import training

MODELS = [AUCClassifier, Ranker, MetricLearner]


def rows(n=300, d=4, noise=1.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    return X, X[:, 0] - X[:, 1] + noise * rng.normal(size=n) > 0


def with_queries():
    """Within a query the label rises with the first column; across queries it falls."""
    rng = np.random.default_rng(0)
    qid, grade = rng.permutation(np.arange(120) % 12), rng.integers(3, size=120)
    X = np.column_stack([grade - 5 * qid + rng.normal(size=120) / 4, rng.normal(size=120)])
    return X, grade + 3 * qid, qid


@pytest.mark.parametrize("model", MODELS)
def test_scikit_learns_checks(model):
    results = check_estimator(model(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35


def test_raw_columns_in_a_grid_search():
    X, y = load_breast_cancer(return_X_y=True)
    grid = {"aucclassifier__ridge": [0, 10], "aucclassifier__loss": ["logistic", "squared_hinge"]}
    search = GridSearchCV(make_pipeline(AUCClassifier()), grid, scoring="roc_auc", cv=3).fit(X, y)
    assert search.best_score_ > 0.99 and search.best_params_["aucclassifier__ridge"] == 0
    assert np.mean(search.predict(X) == y) > 0.97


def test_a_signal_in_a_direction_of_small_variance_is_found():
    X, y = rows(1200, 6)
    X = X + 30 * np.random.default_rng(1).normal(size=(1200, 1))
    X[:, 2:] = rows(1200, 10)[0][:, 2:6]
    ours, peer = (m.fit(X[:600], y[:600]) for m in (AUCClassifier(), LogisticRegression()))
    aucs = [boundkit.auc_score(y[600:], m.decision_function(X[600:])) for m in (ours, peer)]
    assert aucs[0] > aucs[1] - 0.01 > 0.8


def test_usps(shared_data):
    X, y = boundkit.read_data(shared_data / "usps.bz2", positive=[1, 2, 3, 4, 5])
    model = AUCClassifier().fit(X[:5000], y[:5000])
    assert boundkit.auc_score(y[5000:], model.decision_function(X[5000:])) > 0.905


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("n", [15, 100])
def test_units_offsets_constant_columns_and_sparsity_change_nothing(model, n):
    X, y = rows(n)
    other = np.column_stack([X * [1e-9, 1, 1e9, -3] + [0, 1e6, 0, 7], np.full(n, 0.1)])
    X = np.column_stack([X, np.zeros(n)])
    risks = [model().fit(given, y).path_.risk for given in (X, other, sparse.csr_array(other))]
    assert risks[1] == pytest.approx(risks[0], rel=1e-5)
    assert risks[2] == pytest.approx(risks[0], rel=1e-5)


@pytest.mark.parametrize("ridge", [0, 0.05])
@pytest.mark.parametrize("model", MODELS)
def test_the_recorded_risk_is_the_models(model, ridge):
    X, y = rows(120)
    X = X @ np.triu(np.ones((4, 4)))
    fitted = model(ridge=ridge, standardize=False).fit(X, y)
    w = fitted.metric_ if model is MetricLearner else fitted.coef_
    risk = boundkit.empirical_risk(boundkit.Problem(model._task, ridge=ridge), X, y, w.ravel())
    path = fitted.path_
    assert path.whitened[-1] and path.risk[-1] == pytest.approx(risk, rel=2e-3)
    assert np.diff(path.risk).max() < 1e-9 and path.steps[-1] == fitted.n_iter_
    assert fitted.stopped_ == "noise" and path.gradient[-1] <= path.noise[-1]
    assert (path.gradient > path.noise)[path.whitened][:-1].all()


def test_separable_data_stops():
    X, y = rows(400, noise=0)
    X[:, 0] += 3 * y
    model = AUCClassifier().fit(X, y)
    assert model.stopped_ == "separated" and model.score(X, y) == 1


def test_the_limit_is_announced():
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        model = AUCClassifier(max_iter=1).fit(*rows(2000))
    assert (model.stopped_, model.n_iter_) == ("limit", 1)


@pytest.mark.parametrize("model", MODELS)
def test_columns_that_say_nothing(model):
    fitted = model().fit(np.ones((30, 2)), np.arange(30) % 2)
    assert (fitted.stopped_, fitted.n_iter_) == ("noise", 0)


def test_sparse_rows_stay_sparse():
    X = sparse.random_array((3000, 20000), density=1e-3, rng=np.random.default_rng(0), format="csr")
    y = X[:, :10000].sum(axis=1) > 5
    tracemalloc.start()
    model = AUCClassifier().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 20000 * 8 / 4 and model.score(X, y) > 0.9


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_rare_column_is_not_blown_up(form):
    X, y = rows()
    X = np.c_[X, np.arange(len(y))[:, None] < [1, 4, 10, 50]]
    factors = np.sqrt([1, 1, 1, 1, 0.1, 0.4, 1, 1]) / X.std(axis=0)
    by_hand = AUCClassifier(standardize=False).fit(X * factors, y).coef_ * factors
    assert np.allclose(AUCClassifier().fit(form(X), y).coef_, by_hand)


def test_a_full_matrix_gives_one_model_in_either_layout(monkeypatch):
    monkeypatch.setattr("boundkit.estimators.training._MOST_MADE_DENSE", 100)
    X, y = rows()
    X = X @ np.triu(np.ones((4, 4)))
    table, other = (AUCClassifier().fit(form(X), y) for form in (np.array, sparse.csr_array))
    assert other.path_.whitened[-1] and np.allclose(table.coef_, other.coef_)


def test_pairs_stay_within_queries():
    X, y, qid = with_queries()
    model = Ranker().fit(X, y, qid=[f"q{q}" for q in qid])
    assert Ranker().fit(X, y).coef_[0] < 0 < model.coef_[0] and model.score(X, y, qid) > 0.98
    with pytest.raises(InputError, match="`qid` is needed"):
        model.score(X, y)


def test_queries_reach_a_search():
    X, y, qid = with_queries()
    search = GridSearchCV(make_pipeline(Ranker()), {"ranker__ridge": [0, 0.1]}, cv=GroupKFold(3))
    with sklearn.config_context(enable_metadata_routing=True):
        assert search.fit(X, y, qid=qid, groups=qid).best_score_ > 0.98


def test_real_labels_are_paired_in_small_groups():
    X = rows(1000)[0]
    y = X[:, 0] + X[:, 1] ** 3 / 9
    assert np.bincount(training._groups(y, None, False)).max() <= training.MOST_PAIRED
    assert Ranker().fit(X, y).score(X, y) > 0.9


def test_a_metric_on_many_rows_loses_nothing_by_its_smaller_groups(monkeypatch):
    X, y = rows(9000, 8)
    problem, risks, sizes = boundkit.Problem("metric"), [], []
    for pairs in training._METRIC_PAIRS, 1:
        monkeypatch.setattr(training, "_METRIC_PAIRS", pairs)
        sizes.append(np.bincount(training._groups(y[:8000] * 1.0, None, True)).max())
        metric = MetricLearner().fit(X[:8000], y[:8000]).metric_
        risks.append(boundkit.empirical_risk(problem, X[8000:], y[8000:], metric))
    assert sizes == [128, 32]
    assert risks[1] < risks[0] + 0.001 < np.log(2) - 0.02


def test_an_ordered_category_keeps_its_order():
    y = pd.Series(["low", "mid", "high"] * 5).astype(
        pd.CategoricalDtype(["low", "mid", "high"], True)
    )
    assert Ranker().fit(y.cat.codes.to_numpy()[:, None], y).coef_[0] > 0


def test_a_metric_helps_nearest_neighbours():
    X, y = load_wine(return_X_y=True)
    X = np.column_stack([X, np.random.default_rng(0).normal(size=(len(y), 20))])
    ours, plain = (
        cross_val_score(make_pipeline(first, KNeighborsClassifier(1)), X, y, cv=3).mean()
        for first in (MetricLearner(), StandardScaler())
    )
    assert ours > plain + 0.03
    model, gap = MetricLearner().fit(X, y), X[0] - X[99]
    assert np.sum(np.diff(model.transform(X[[0, 99]]), axis=0) ** 2) == pytest.approx(
        gap @ model.metric_ @ gap
    )


@pytest.mark.parametrize(
    ("options", "qid", "message"),
    [
        ({"loss": "hinge"}, None, "`loss` must be smooth"),
        ({"ridge": -1}, None, "`ridge`"),
        ({"max_iter": 0}, None, "`max_iter`"),
        ({"standardize": "no"}, None, "`standardize`"),
        ({}, [1, 2], "`qid` has shape"),
        ({}, [1.0] * 19 + [np.nan], "missing in row 20"),
        ({}, range(20), "no pair to order"),
    ],
)
def test_refusals(options, qid, message):
    with pytest.raises(InputError, match=message):
        Ranker(**options).fit(*rows(20), qid=qid)


def test_the_plot_shows_the_path():
    model = AUCClassifier().fit(*rows())
    risk, rule = model.plot().axes
    assert list(risk.lines[0].get_ydata()) == list(model.path_.risk)
    assert rule.lines[-1].get_ydata()[-1] == model.path_.noise[-1]
