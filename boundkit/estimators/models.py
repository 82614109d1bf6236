"""`AUCClassifier`, `Ranker` and `MetricLearner`."""

# mypy: disable-error-code="misc"

import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from boundkit.engine.auc import concordance
from boundkit.engine.stopping import Stop
from boundkit.estimators.training import train
from boundkit.problems.losses import Loss
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, compact, features, queries, targets
from boundkit.problems.scaling import Scaling
from boundkit.terms import Floats, InputError, whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_METRIC_FEATURES = 1000
_RARE = 10  # a column that is nonzero in fewer rows is scaled as if it were in this many


class _Pairwise(BaseEstimator):
    _task: ClassVar[Task]
    # With scikit-learn's metadata routing, `qid` arrives without being asked for.
    __metadata_request__fit: ClassVar = {"qid": True}

    def __init__(
        self,
        *,
        loss: str | Loss = "logistic",
        ridge: float = 0.0,
        standardize: bool = True,
        max_iter: int = 200,
    ):
        """
        loss: "logistic", "squared_hinge", "square", or a smooth convex `Loss`.
        ridge: adds (ridge / 2) |w|^2, for the w of the standardised columns.
        standardize: train on columns of variance 1, or less if under ten rows are nonzero. The
            model takes the columns as they were given.
        max_iter: the most steps of gradient descent.
        """
        self.loss, self.ridge, self.standardize, self.max_iter = loss, ridge, standardize, max_iter

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def plot(self, path: str | PathLike[str] | None = None, *, ax: Any = None) -> "Figure":
        """The risk, and the gradient against its noise; on one `ax` of yours, the latter."""
        from boundkit.report.figures import plot
        from boundkit.report.fit import figure

        check_is_fitted(self)
        return plot(figure(self.path_, self.stopped_), path, ax)

    def _examples(self, X: Any, y: Any) -> tuple[Matrix, Any]:
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=3)
        return compact(features(X)), y

    def _rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False)

    def _train(self, X: Matrix, y: Floats, qid: Any) -> tuple[Floats, Floats]:
        """The model of the scaled columns, and what each column was multiplied by."""
        problem = Problem(self._task, self.loss, self.ridge)
        if not (problem.loss.smoothness and problem.loss.convex):
            raise InputError(f"`loss` must be smooth and convex, and {problem.loss.name} is not")
        if not isinstance(self.standardize, bool | np.bool_):
            raise InputError(f"`standardize` must be True or False, got {self.standardize!r}")
        steps, factors = whole("max_iter", self.max_iter, least=1), np.ones(X.shape[1])
        if self.standardize:
            # At variance 1 a rare column is so large that training soon learns its rows by heart.
            filled = (X != 0).sum(axis=0) / min(_RARE, len(y))
            factors = np.sqrt(np.minimum(filled, 1)) / Scaling.of("standard", X).deviations
            X = X @ sparse.diags_array(factors) if sparse.issparse(X) else X * factors
        w, stop, self.path_ = train(problem, X, y, queries(qid, len(y)), steps)
        self.stopped_, self.n_iter_ = stop.value, int(self.path_.steps[-1])
        if stop is Stop.LIMIT:
            message = f"the gradient is still above its noise after max_iter={steps} steps"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return w, factors


class AUCClassifier(ClassifierMixin, _Pairwise):
    """A linear score that puts rows of `classes_[1]` above those of `classes_[0]`.

    Gradient descent on the pairs' loss stops when the gradient falls to its own noise, which is a
    heuristic. Fitting sets `coef_` (one row), `intercept_`, `stopped_`, `n_iter_` and `path_`.
    """

    _task = Task.AUC

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any, qid: Any = None) -> Self:
        """With `qid`, each row's query, pairs are formed only within queries."""
        X, y = self._examples(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported. `y` has {len(self.classes_)} classes"
            )
        labels = targets(codes, self._task, len(y))
        self.coef_ = np.multiply(*self._train(X, labels, qid))[None]
        self.intercept_ = np.array([-_best_cut(X @ self.coef_[0], labels)])
        return self

    def decision_function(self, X: Any) -> Floats:
        return np.asarray(self._rows(X) @ self.coef_[0] + self.intercept_[0])

    def predict(self, X: Any) -> Any:
        """The classes, by the cut that is right for most training rows."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]


def _best_cut(scores: Floats, labels: Floats) -> float:
    values, places = np.unique(scores, return_inverse=True)
    # A positive row below the cut is an error, and a negative one is an error less.
    below = np.argmin(np.cumulative_sum(np.bincount(places, labels), include_initial=True))
    padded = np.concatenate([[values[0] - 1], values, [values[-1] + 1]])
    return float(padded[below : below + 2].mean())


class Ranker(_Pairwise):
    """A linear score that puts rows with higher labels first, within each query.

    It trains as `AUCClassifier` does. Fitting sets `coef_`, `stopped_`, `n_iter_` and `path_`.
    """

    _task = Task.RANKING
    # A pipeline's `score` passes on sample_weight=None, and wants a step that knows the name.
    __metadata_request__score: ClassVar = {"qid": True, "sample_weight": None}

    def fit(self, X: Any, y: Any, qid: Any = None) -> Self:
        """y: numbers, or an ordered category. qid: each row's query; without it, all are one."""
        X, _ = self._examples(X, y)
        self.coef_ = np.multiply(*self._train(X, targets(y, self._task, X.shape[0]), qid))
        self._has_queries = qid is not None
        return self

    def predict(self, X: Any) -> Floats:
        """Scores, of which only the order within a query has a meaning."""
        return np.asarray(self._rows(X) @ self.coef_)

    def score(self, X: Any, y: Any, qid: Any = None) -> float:
        """Of the pairs with different labels within a query, the fraction that is in order."""
        scores = self.predict(X)
        if self._has_queries and qid is None:
            raise InputError(
                "`qid` is needed, as this ranker was fitted within queries; in a search or a "
                "pipeline, call sklearn.set_config(enable_metadata_routing=True)"
            )
        return concordance(targets(y, self._task, len(scores)), scores, queries(qid, len(scores)))


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Pairwise):
    """A linear map after which rows of one class are near, and others far apart.

    It trains as `AUCClassifier` does, from the Euclidean metric, keeping W positive semidefinite.
    Fitting sets `metric_` (W), `components_`, `stopped_`, `n_iter_` and `path_`.
    """

    _task = Task.METRIC

    def fit(self, X: Any, y: Any, qid: Any = None) -> Self:
        """With `qid`, each row's query, pairs are formed only within queries."""
        X, y = self._examples(X, y)
        check_classification_targets(y)
        if X.shape[1] > MOST_METRIC_FEATURES:
            raise InputError(
                f"learning a metric takes at most {MOST_METRIC_FEATURES} features, "
                f"but there are {X.shape[1]}"
            )
        w, factors = self._train(X, targets(y, self._task, len(y)), qid)
        values, vectors = np.linalg.eigh(w.reshape(X.shape[1], -1))
        self.components_ = (vectors * np.sqrt(np.maximum(values, 0))).T[::-1] * factors
        self.metric_ = self.components_.T @ self.components_
        self._n_features_out = X.shape[1]
        return self

    def transform(self, X: Any) -> Floats:
        """Rows whose squared distances are (x - x')' W (x - x'); the weightiest column is first."""
        return np.asarray(self._rows(X) @ self.components_.T)
