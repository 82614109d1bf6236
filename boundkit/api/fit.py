"""`fit`: train an estimator on one file, and try it on another."""

import math
import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from boundkit.api.display import Displayed
from boundkit.checks.files import write_atomically
from boundkit.engine.auc import auc_interval, concordance
from boundkit.estimators.models import AUCClassifier, MetricLearner, Ranker
from boundkit.problems.cells import Names
from boundkit.problems.files.dataset import Dataset, load_data
from boundkit.problems.losses import Loss, find_loss
from boundkit.problems.problem import Task
from boundkit.problems.rows import dense, queries
from boundkit.problems.scaling import Scaling
from boundkit.report.document import Document
from boundkit.report.fit import HEURISTIC, Fitted, Quality, document
from boundkit.terms import Floats, InputError, choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODELS = {Task.AUC: AUCClassifier, Task.RANKING: Ranker, Task.METRIC: MetricLearner}
_MOST_JUDGED = 5000  # training rows whose nearest neighbour is found


@dataclass(frozen=True)
class Fit(Fitted, Displayed):
    """`scores` are of the test rows or, with none, the training rows; a metric's are vectors."""

    model: Any = field(repr=False, compare=False)
    scores: Floats = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        path = {name: values.tolist() for name, values in self.model.path_._asdict().items()}
        learnt = "coef_", "intercept_", "components_"
        model = {k[:-1]: x.tolist() for k, x in vars(self.model).items() if k in learnt}
        return asdict(self._fitted) | {"note": HEURISTIC, "path": path, "model": model}

    def plot(self, path: str | os.PathLike[str] | None = None, *, ax: Any = None) -> "Figure":
        """The risk, and the gradient against its noise; on one `ax` of yours, the latter."""
        figure: Figure = self.model.plot(path, ax=ax)
        return figure

    @property
    def _fitted(self) -> Fitted:
        return Fitted(*(getattr(self, x.name) for x in fields(Fitted)))

    def _document(self) -> Document:
        return document(self._fitted)


def fit(
    data: Any,
    *,
    test: Any = None,
    scores: str | os.PathLike[str] | None = None,
    task: str | None = None,
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    max_iter: int = 200,
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    one_hot: Names = None,
    fill: str | float | None = None,
    scale: str = "none",
) -> Fit:
    """Train an `AUCClassifier`, a `Ranker` or a `MetricLearner` on `data`.

    data, test: files, or whatever else `read_data` takes. `test` is read as `data` was.
    scores: a .csv file for the score of each test row or, with no `test`, each training row.
    task: "auc", "ranking" or "metric". By default ranking if the data has queries, else auc.
    `loss`, `ridge` and `max_iter` are the estimator's, and the other options those of `read_data`.
    """
    kind = None if task is None else choice("task", task, _MODELS)
    if scores is not None:
        if Path(scores).suffix.lower() != ".csv":
            raise InputError(f"`scores` must end in .csv, got {scores}")
        check_output("scores", Path(scores), data=data, test=test)
    options: dict[str, Any] = {"label": label, "drop": drop, "positive": positive}
    options |= {"one_hot": one_hot, "fill": fill, "within_queries": True, "checksum": False}
    train = load_data(data, **options, task=kind)
    kind = kind or (Task.AUC if train.qid is None else Task.RANKING)
    if task is None and kind is Task.AUC and len(np.unique(train.y)) != 2:
        load_data(data, **options, task=kind)  # its refusal names the column and the labels
    if len(train.y) < 3:
        raise InputError(f"`data` needs at least three rows, but has {len(train.y)}")
    train, held = train.scaled(scale), None
    if test is not None:
        held = load_data(
            test, like=train.layout, within_queries=True, checksum=False, argument="test"
        )
        if train.qid is not None and held.qid is None:
            raise InputError("`test` has no queries (qid), but `data` has")
    model = _MODELS[kind](loss=loss, ridge=ridge, max_iter=max_iter)
    model.fit(train.X, np.unique(train.y, return_inverse=True)[1], train.qid)
    output = {Task.AUC: "decision_function", Task.RANKING: "predict", Task.METRIC: "transform"}
    found = getattr(model, output[kind])((held or train).X)
    if scores is not None:
        _write(Path(scores), found)
    judge = _neighbours if kind is Task.METRIC else _order
    qualities = judge(model, train, train), judge(model, train, held) if held else None
    settings = kind.value, find_loss(loss).name, float(ridge), model.n_iter_, model.stopped_
    return Fit(*settings, *qualities, model, found)


def check_output(argument: str, path: Path, **inputs: Any) -> None:
    """Refuse, before any work, a place that cannot be written or that holds an input."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"`{argument}` {path} must name a file in a folder that exists")
    for name, given in inputs.items():
        both = isinstance(given, str | os.PathLike) and Path(given).exists() and path.exists()
        if both and path.samefile(given):
            raise InputError(f"`{argument}` {path} would overwrite `{name}`")


def _write(path: Path, scores: Floats) -> None:
    names = ["score"] if scores.ndim == 1 else [f"z{k + 1}" for k in range(scores.shape[1])]
    rows = enumerate(scores.reshape(len(scores), -1).tolist(), 1)
    lines: list[list[Any]] = [["row", *names], *([at, *row] for at, row in rows)]
    try:
        write_atomically(path, "".join(",".join(map(str, x)) + "\n" for x in lines).encode())
    except OSError as error:
        raise InputError(f"`scores` {path} cannot be written: {error.strerror}") from error


def _order(model: Any, train: Dataset, data: Dataset) -> Quality:
    """Only the AUC of new rows has an interval, and only if no queries tie them together."""
    scores, labels = data.X @ model.coef_.ravel(), np.unique(data.y)
    two = len(np.union1d(train.y, labels)) == 2
    measure = ("AUC" if two else "concordance") + " within queries" * (data.qid is not None)
    value, interval = concordance(data.y, scores, queries(data.qid, len(scores))), None
    if two and len(labels) == 2 and data.qid is None and data is not train:
        interval = auc_interval(np.where(data.y == labels[1], 1.0, -1.0), scores)
    return Quality(
        data.summary, len(scores), measure, None if math.isnan(value) else value, interval
    )


def _neighbours(model: Any, train: Dataset, data: Dataset) -> Quality:
    """How often the nearest training row, other than the row itself, has a row's label."""

    def accuracy(mapping: Floats) -> float:
        known = dense(train.X @ mapping)
        index = NearestNeighbors().fit(known)
        if data is not train:
            nearest = index.kneighbors(data.X @ mapping, 1, return_distance=False)[:, 0]
            return float(np.mean(train.y[nearest] == data.y))
        rows = np.arange(0, len(known), math.ceil(len(known) / _MOST_JUDGED))
        first, second = index.kneighbors(known[rows], 2, return_distance=False).T
        return float(np.mean(train.y[np.where(first == rows, second, first)] == train.y[rows]))

    plain = np.diag(np.ones(train.X.shape[1]) / Scaling.of("standard", train.X).deviations)
    value, measure = accuracy(model.components_.T), "nearest-neighbour accuracy"
    return Quality(data.summary, len(data.y), measure, value, euclidean=accuracy(plain))
