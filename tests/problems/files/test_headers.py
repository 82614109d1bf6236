import numpy as np
import pytest

import boundkit

TABLE = np.array([[1, 0.5, 0], [-1, 1.5, 1], [1, 2.5, 1]])


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("name", ["label", "y"])
def test_a_header_from_savetxt(tmp_path, separator, name):
    header = separator.join([name, "a", "sex"])
    np.savetxt(tmp_path / "t", TABLE, delimiter=separator, header=header)
    X, y = boundkit.read_data(tmp_path / "t")
    assert (X.tolist(), y.tolist()) == (TABLE[:, 1:].tolist(), TABLE[:, 0].tolist())


def test_y_beside_x_is_a_coordinate(tmp_path):
    (tmp_path / "t").write_text("x,y,kind\n1,2,a\n3,4,b\n")
    assert boundkit.read_data(tmp_path / "t")[0].tolist() == [[1, 2], [3, 4]]


def test_the_numbered_columns_of_joined_frames(tmp_path):
    (tmp_path / "wide").write_text("0,1,2,3,0\n.5,.5,.5,.5,1\n.2,.2,.2,.2,0\n")
    assert boundkit.read_data(tmp_path / "wide")[0].shape == (2, 4)
    (tmp_path / "narrow").write_text("0,1,0\n.5,.5,1\n.2,.2,0\n")
    with pytest.raises(boundkit.InputError, match="line 1 may be a header"):
        boundkit.read_data(tmp_path / "narrow")


@pytest.mark.parametrize("labels", [("+", "-"), ("Positive", "negative"), ("high", "low")])
def test_the_positive_one_of_two_words(labels):
    assert boundkit.auc_score(list(labels), [1, 0]) == 1
