import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as arrow
import pytest

import boundkit

X = np.array([[0.0], [1], [2], [3], [4], [5]])
TWO = [["poor", "good"], ["high", "low"], [2, 1], [True, False]]
THREE = [["poor", "fair", "good"], [3, 2, 1], ["none", "1", "many"], ["a", "A", "NA"]]


def rising(order, unused=()):
    """Labels that rise with X, in their declared order."""
    values = np.repeat(np.array(order, object), 6 // len(order))
    return pd.Categorical(values, [*unused, *order], ordered=True)


@pytest.mark.parametrize("order", TWO)
@pytest.mark.parametrize("form", [pd.Categorical, pd.Series, pd.Index, pd.DataFrame])
def test_the_later_of_two_ordered_categories_is_positive(order, form):
    y = form(rising(order))
    assert boundkit.auc_score(y, X) == 1
    assert boundkit.rcd(X, y, steps=5).w[0] > 0
    assert boundkit.read_data((X, y))[1].tolist() == [-1, -1, -1, 1, 1, 1]


@pytest.mark.parametrize("order", THREE)
def test_ordered_grades_can_be_ranked(order):
    y, plain = rising(order), [0, 0, 1, 1, 2, 2]
    for given in (X, y), pd.DataFrame({"label": y, "a": X[:, 0]}):
        assert boundkit.read_data(given)[1].tolist() == plain
        assert boundkit.data_constants(given, "ranking").n == 6
    assert boundkit.rcd(X, y, task="ranking", steps=5).w[0] > 0
    ours, theirs = (
        boundkit.measure(X, labels, task="ranking", steps=3, trials=2, quantities=["risk"])
        for labels in (y, plain)
    )
    assert np.array_equal(ours.mean("risk"), theirs.mean("risk"))


def test_what_an_order_leaves_as_it_is():
    assert boundkit.read_data((X, rising([3, 5, 8])))[1].tolist() == [3, 3, 5, 5, 8, 8]
    assert boundkit.auc_score(rising(["poor", "good"], unused=["awful"]), X) == 1
    assert boundkit.auc_score(rising(["poor", "good"]).as_unordered(), X) == 0
    assert boundkit.read_data((X, rising([2, 1])), positive=2)[1].tolist() == [1, 1, 1, -1, -1, -1]
    with pytest.raises(boundkit.InputError, match="row 2: the label is missing"):
        boundkit.auc_score(pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True), [1, 2, 3])


def test_ordered_scores_and_arrow_labels():
    assert boundkit.auc_score([0, 0, 0, 1, 1, 1], rising([2, 1])) == 1
    assert boundkit.auc_score(arrow.array(rising(["poor", "good"])), X) == 1


@pytest.mark.parametrize(
    ("features", "y", "task", "cause"),
    [
        (pd.DataFrame({"a": list("uvw")}), [0, 1, 1], "auc", "'u' in row 1, column 1"),
        (pd.DataFrame({"a": [1, None, 2]}, dtype="Int64"), [0, 1, 1], "auc", "row 2, column 1"),
        (np.ma.masked_equal(X[:3], 2), [0, 1, 1], "auc", "row 3, column 1"),
        (X[:3], list("abc"), "ranking", "labels with an order"),
        (X[:3], list("abc"), "auc", "3 distinct labels"),
    ],
)
def test_training_recommends_no_option_of_the_readers(features, y, task, cause):
    with pytest.raises(boundkit.InputError, match=cause) as refusal:
        boundkit.rcd(features, y, task=task, steps=5)
    assert set(str(refusal.value).split("`")[1::2]) <= {"X", "y"}


def test_arrays_do_not_pass_through_the_readers():
    program = (
        "import sys; from boundkit.problems.rows import examples;"
        "examples([[1], ['2']], ['no', 'yes'], 'auc');"
        "sys.exit('boundkit.problems.files' in sys.modules or 'pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
