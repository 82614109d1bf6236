import hashlib

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from boundkit.problems.files.dataset import load_data, read_data
from boundkit.terms import InputError

X = np.array([[3.0, 4], [0, 0], [1, 0]])
Y = np.array([1, 0, 0])


@pytest.mark.parametrize(
    ("name", "shape", "counts"),
    [
        ("a3a.bz2", (3185, 122), [2412, 773]),
        ("madelon.bz2", (2000, 500), [1000, 1000]),
        ("samples/heart_scale", (270, 13), [150, 120]),
        ("samples/w1a", (2477, 300), [2405, 72]),
        ("samples/letor_mq2008_part.txt", (795, 46), [613, 129, 53]),
        ("samples/sonar.csv", (208, 60), [111, 97]),
        ("samples/winequality-red.csv", (1599, 11), [10, 53, 681, 638, 199, 18]),
    ],
)
def test_real_files(shared_data, name, shape, counts):
    features, labels = read_data(shared_data / name)
    assert features.shape == shape
    assert np.unique(labels, return_counts=True)[1].tolist() == counts


@pytest.mark.parametrize(
    "data",
    [
        (X, Y),
        (X.tolist(), Y == 1),
        (sparse.coo_matrix(X), Y[:, None]),
        (pd.DataFrame(X), pd.Series(Y)),
        np.c_[X, Y],
        pd.DataFrame({"target": Y, "a": pd.array([3, 0, 1], "Int64"), "b": ["4", "0", "0.0"]}),
    ],
)
def test_python_objects(data):
    features, labels = read_data(data)
    assert np.array_equal(sparse.csr_array(features).toarray(), X)
    assert labels.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((X, Y[:2]), "3 rows, but the labels"),
        ((X[0], Y), "rows by columns"),
        (([[1, 2], [3]], [0, 1]), "one length"),
        ((X * 1j, Y), "text in column 1, column 2"),
        ((np.ma.masked_equal(X, 1), Y), "row 3, column 1.*missing"),
        ((sparse.csr_array([[1, 0], [0, np.inf]]), [0, 1]), "row 2, feature 2"),
        ((X, [1, np.nan, 0]), "row 2: the label is missing"),
        ((X, ["a", None, "b"]), "row 2: the label is missing"),
        (sparse.csr_array(X), "needs its labels"),
        (pd.DataFrame({"a": [1, None, 2], "y": Y}), r"row 2, column 1 \('a'\).*missing"),
        (pd.DataFrame({"a": pd.array([1, None, 2], "Int64"), "y": Y}), "row 2.*missing"),
        (pd.DataFrame({"a": list("uvw"), "y": Y}), r"text in column 1 \('a'\)"),
        ("no/such/file", "cannot be read"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        read_data(data)


def test_training_needs_two_rows_and_two_classes():
    for data, message in ((X, [1, 1, 1]), "one class only"), ((X[:1], Y[:1]), "two rows"):
        with pytest.raises(InputError, match=message):
            load_data(data, task="auc")


def test_npz(tmp_path):
    path = tmp_path / "d.npz"
    csr = sparse.csr_array(X)
    parts = {"data": csr.data, "indices": csr.indices, "indptr": csr.indptr, "shape": csr.shape}
    for arrays in {"X": X, "y": Y, "ids": Y}, {"a": Y, "b": X}, {**parts, "format": "csr", "y": Y}:
        np.savez(path, **arrays)
        read = load_data(path)
        assert np.array_equal(sparse.csr_array(read.X).toarray(), X)
        assert read.y.tolist() == [1, 0, 0]
        assert read.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    for arrays, message in (
        ({"a": X, "b": X, "c": Y}, "arrays named X and y"),
        ({"X": X.astype(object), "y": Y}, "cannot be read"),  # never unpickled
        ({**parts, "indices": csr.indices + 5, "y": Y}, "cannot be read"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(InputError, match=message):
            read_data(path)


def test_labels_suit_the_task():
    grades, words = (X, [3, 5.0, 8]), (X, ["low", "mid", "high"])
    with pytest.raises(InputError, match=r"labels are 3, 5, 8.*`positive`"):
        load_data(grades, task="auc")
    with pytest.raises(InputError, match="labels with an order"):
        load_data(words, task="ranking")
    assert load_data(grades, task="ranking").y.tolist() == [3, 5, 8]
    assert len(set(load_data(words, task="metric").y)) == 3
    assert read_data(grades, positive="5.0,8")[1].tolist() == [-1, 1, 1]
    assert read_data(words, positive="low")[1].tolist() == [1, -1, -1]
    assert read_data((X, Y), positive=0)[1].tolist() == [-1, 1, 1]
    assert load_data(grades, positive=[3, 4], every_positive=False).y.tolist() == [1, -1, -1]
    for positive, message in ([3, 4], "'4' is no label"), ([3, 5, 8], "one class only"):
        with pytest.raises(InputError, match=message):
            load_data(grades, positive=positive, task="auc")


@pytest.mark.parametrize("size", [1, 1e-300, 1e300])
@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_unit_scaling_is_asked_for_and_said(kind, size):
    read = load_data((kind(X * size), Y))
    unit = read.scaled("unit")
    assert np.allclose(sparse.csr_array(unit.X).toarray(), [[0.6, 0.8], [0, 0], [1, 0]])
    assert np.array_equal(sparse.csr_array(read.scaled("none").X).toarray(), X * size)
    assert "unit norm" in unit.summary
    assert "unit norm" not in read.summary
