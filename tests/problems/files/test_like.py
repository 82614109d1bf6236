"""Encoding, filling and scaling, and how test data repeats them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import StandardScaler, normalize

from boundkit import InputError, auc_score, data_constants, rcd, read_data

TRAIN = "id,soil,rain,doors,grew\na,clay,1,2,no\nb,sand,,4,yes\nc,clay,2,5+,no\nd,?,9,2,yes\n"
OPTIONS = {"drop": "id", "one_hot": "soil,doors", "fill": "median"}


def test_every_fault_is_named_at_once_with_its_option(saved):
    with pytest.raises(InputError) as refusal:
        read_data(saved(TRAIN))
    text, mixed, missing = str(refusal.value).split(". Also ")
    assert all(word in text for word in ("'id'", "'soil'", "`one_hot`", "`drop`"))
    assert "line 4, column 4 ('doors'): '5+'" in mixed
    assert all(word in missing for word in ("line 5, column 2", "line 3, column 3", "`fill`"))
    many = pd.DataFrame({f"t{i}": ["u", "v"] for i in range(30)}).assign(label=[0, 1])
    with pytest.raises(InputError, match=".*".join(f"'t{i}'" for i in range(30))):
        read_data(many)


@pytest.mark.parametrize(("fill", "value"), [("median", 2), ("mean", 4), (-1, -1), ("0.5", 0.5)])
@pytest.mark.parametrize("form", [str, pd.read_csv])
def test_encoding_and_filling(saved, form, fill, value):
    read = read_data(form(saved(TRAIN)), **OPTIONS | {"fill": fill})
    assert read[0].tolist() == [
        [1, 0, 1, 1, 0, 0],
        [0, 1, value, 0, 1, 0],
        [1, 0, 2, 0, 0, 1],
        [0, 0, 9, 1, 0, 0],
    ]
    assert "missing cells filled: 2" in read.summary


def test_spaces_and_accents_make_no_new_category():
    towns = ["São Luís", "Sa\u0303o\xa0Luís ", "Lima"]
    assert read_data((pd.DataFrame(towns), [0, 1, 1]), one_hot=True)[0].shape == (3, 2)


def test_encoding_prices_is_pointed_out(caplog):
    read_data((pd.DataFrame([f"${i}" for i in range(30)]), np.arange(30) % 2), one_hot=True)
    assert "a category of their own in column 1" in caplog.text


def test_a_slip_in_a_number_is_not_taken_for_a_category(saved):
    with pytest.raises(InputError, match=r"'5\+' is not"):
        read_data(saved(TRAIN), **OPTIONS | {"one_hot": True})
    assert read_data(saved(TRAIN), drop="id,doors", one_hot=True, fill=0)[0].shape == (4, 3)


@pytest.mark.parametrize("header", ["cap,smell,edible\n", "cap,smell,class\n", ""])
def test_a_table_of_words(saved, header):
    path = saved(header + "flat,none,yes\nbell,foul,no\nflat,foul,no\n")
    read = read_data(path, one_hot=True)
    assert read[0].tolist() == [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 1, 0]]
    assert read_data(saved(header + "bell,none,no\n"), like=read)[0].tolist() == [[1, 0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("label,a,b\n" + "1,2,3\n0,4,5\n" * 9 + "1,6\n", {"fill": 0}, "line 20 has 2 cells"),
        ("a,label\n1,0\n2,\n3,1\n", {"fill": 0}, "line 3: the label is missing"),
        ("a,label\n1,0\ninf,1\n", {"fill": "mean"}, "not a number"),
        (TRAIN, {"fill": "most"}, "`fill` must be mean, median or a number"),
        (TRAIN, {"one_hot": "grew"}, "not a feature"),
        ("1 1:2\n0 1:3\n", {"one_hot": 1}, "only to tables"),
    ],
)
def test_what_the_options_do_not_cover(saved, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_data(saved(text), **options)


def test_a_test_table_is_read_as_the_training_table_was(saved, caplog):
    train = saved(TRAIN, "train.csv")
    test = saved("grew;rain;doors;soil\nyes;;4;sand\nyes;7,5;;peat\n", "test.csv")
    read = pickle.loads(pickle.dumps(read_data(train, **OPTIONS)))
    for X, y in read_data(test, like=read), read_data(test, like=train, **OPTIONS):
        assert X.tolist() == [[0, 1, 2, 0, 1, 0], [0, 0, 7.5, 0, 0, 0]]
        assert y.tolist() == [1, 1]
    assert "training data lacks are all zeros, in column 4 ('soil')" in caplog.text
    bare = read_data(saved("e,clay,3,2,no\nf,sand,4,2,no\n"), like=read)
    assert (bare[0][:, 2].tolist(), bare[1].tolist()) == ([3, 4], [-1, -1])
    with pytest.raises(InputError, match="`fill` cannot be given"):
        read_data(test, like=read, fill=0)


def test_labels_keep_their_training_numbers():
    X = np.eye(3)
    for train, test, options, y in (
        (list("abc"), list("cbc"), {}, [2, 1, 2]),
        ([3, 5, 8], [8, 9, 8], {}, [8, 9, 8]),
        ([3, 5, 8], [3, 4, 5], {"positive": "5,8"}, [-1, -1, 1]),
    ):
        assert read_data((X, test), like=(X, train), **options)[1].tolist() == y


@pytest.mark.parametrize(
    ("train", "test", "cause"),
    [
        ("a,b,y\n1,2,0\n3,4,1\n", "a,c,y\n1,2,0\n", "one column each named 'b'"),
        ("a,b,y\n1,2,0\n3,4,1\n", "1,0\n2,1\n", "it has 2 columns, but `like` has 3"),
        ("a,b,y\n1,2,0\n3,4,1\n", "a,b,y\n1,2,-1\n", "label -1 is not among"),
        ("a,y\n1,no\n3,yes\n", "a,y\n1,yes.\n", "label 'yes.' is not among"),
        ("a,b,y\n1,2,0\n3,4,1\n", "1 1:1\n", "it is LIBSVM, but `like` is a table"),
        ("1 1:1\n0 2:1\n", "1 0:1\n", "counts its features from 0"),
        ("a,y\nu,0\nv,1\n", "a,y\nu,0\n", "`like` .*train.*text"),
    ],
)
def test_test_data_that_does_not_fit(saved, train, test, cause):
    with pytest.raises(InputError, match=cause):
        read_data(saved(test, "test"), like=saved(train, "train"))


def test_a_libsvm_test_file_takes_the_training_width(saved, caplog):
    train = saved("1 1:2 5:1\n0 2:3\n", "train")
    for text, row in (
        ("1 2:4\n", [0, 4, 0, 0, 0]),
        ("0\n", [0] * 5),
        ("1 5:1 6:9\n", [0, 0, 0, 0, 1]),
    ):
        assert read_data(saved(text), like=train)[0].toarray().tolist() == [row]
    assert caplog.text.count("features past index 5") == 1


def test_a_libsvm_test_file_takes_the_training_first_index(saved):
    train = read_data(saved("1 0:0.1 1:2\n1 1:3\n0 2:2\n0 2:3 3:1\n", "train"))
    X, y = read_data(saved("1 1:1\n0 2:1\n0 2:2 3:1\n"), like=train)
    assert auc_score(y, X @ rcd(*train, steps=50).w) == 1


@pytest.mark.parametrize("size", [1, 1e-200, 1e200])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_standard_scaling_agrees_with_scikit_learn(form, size):
    rng = np.random.default_rng(0)
    train, test = (
        rng.normal(3, [1, 10, 100], (n, 3)) * (rng.random((n, 3)) < 0.7) for n in (30, 8)
    )
    scaler = StandardScaler().fit(train)

    def given(X, constant):
        return form(np.c_[X, np.full(len(X), constant)] * size), np.arange(len(X)) % 2

    read = read_data(given(train, 0.1), scale="standard")
    for (X, _), raw in (read, train), (read_data(given(test, 7), like=read), test):
        assert sparse.issparse(X) == (form is sparse.csr_array)
        expected = np.c_[normalize(scaler.transform(raw)), np.zeros(len(raw))]
        assert np.allclose(sparse.csr_array(X).toarray(), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("full", [1, 0.4, 0.05])
def test_standard_scaling_follows_the_numbers_and_not_the_format(tmp_path, full):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    raw = rng.integers(480, 520, (200, 20)) * (rng.random((200, 20)) < full)
    raw[:, -1] = 2000 + y + rng.integers(5, size=200)
    np.savetxt(tmp_path / "a.csv", np.c_[raw, y], "%d", ",")
    dump_svmlight_file(raw, y, str(tmp_path / "a.libsvm"), zero_based=False)
    centred = (np.arange(20) == 19) | (full > 0.25)
    expected = normalize((raw - centred * raw.mean(axis=0)) / raw.std(axis=0))
    for path in tmp_path / "a.csv", tmp_path / "a.libsvm":
        read = read_data(path, scale="standard")
        assert ("19 sparse ones not centred" in read.summary) == (full < 0.25)
        for X, _ in read, read_data(path, like=read):
            assert np.allclose(sparse.csr_array(X).toarray(), expected, rtol=0, atol=1e-12)
    assert X.nnz <= 4 * np.count_nonzero(raw)


def test_standard_scaling_gives_L_by_construction_and_says_on_what(saved):
    known = data_constants(saved(TRAIN), scale="standard", **OPTIONS)
    assert known.L == data_constants(saved(TRAIN), scale="unit", **OPTIONS).L
    assert "L" in known.by_construction
    assert "columns standardised" in known.summary


def test_an_experiment_records_the_options_for_its_replay(cli, saved, tmp_path):
    rows = (f"{'ab'[i % 3 > 0]},{i or ''},{i % 2}\n" for i in range(24))
    path, out = saved("kind,size,label\n" + "".join(rows)), tmp_path / "out"
    small = "--repeats", 2, "--extra-repeats", 0, "--losses", "logistic", "--workers", 1
    flags = "--one-hot", "--fill", "median", "--scale", "standard", "--out", out
    assert cli("experiment", "--data", path, *flags, *small).status == 0
    assert "3 features" in json.loads((out / "results.json").read_text())["data"][0]["summary"]
    assert cli("report", out, "--replay", "--data", path, "--workers", 1).status == 0


def test_the_flags(cli, saved):
    path = saved(TRAIN)
    refused = cli("rate", "--data", path)
    assert refused.status == 2
    assert all(flag in refused.err for flag in ("--one-hot", "--fill", "--drop"))
    flags = "--drop", "id", "--one-hot", "--one-hot", "doors", "--fill", "mean"
    found = cli("rate", "--data", path, *flags, "--scale", "standard", "--format", "json")
    assert json.loads(found.out)["inputs"]["d"] == 6
