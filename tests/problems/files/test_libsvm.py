import bz2
import gzip
import lzma

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from boundkit.problems.files import contents
from boundkit.problems.files.dataset import load_data, read_data
from boundkit.terms import InputError

PLAIN = "+1 1:0.5 3:-2\n-1\n-1 2:1e3\n"
X = [[0.5, 0, -2], [0, 0, 0], [0, 1000, 0]]


@pytest.mark.parametrize(
    ("text", "y"),
    [
        (PLAIN, [1, -1, -1]),
        (PLAIN.replace("\n", "\r\n"), [1, -1, -1]),
        (PLAIN.replace("\n", "\r"), [1, -1, -1]),
        ("\ufeff" + PLAIN.replace(" ", "\t").strip(), [1, -1, -1]),
        (PLAIN.replace(" ", "\N{NO-BREAK SPACE}"), [1, -1, -1]),
        ("1 01:+.5 3:-2.\n-1\n-1 2:+1E+03", [1, -1, -1]),
        ("1 0:0.5 2:-2\n0\n0 1:1000\n", [1, 0, 0]),
        ("2.000000 3:-2 1:.5 \n\n  \n1\n1.0 2:1000\n", [2, 1, 1]),
        ("# made by hand\n1 1:0.5 3:-2 # 9:9\n-1 #\n-1 2:1000#x\n", [1, -1, -1]),
        (f"1 qid:{10**30} 1:0.5 3:-2\n0 qid:7\n0 qid:7 2:1000\n", [1, 0, 0]),
    ],
)
def test_spellings(saved, text, y):
    features, labels = read_data(saved(text))
    assert features.toarray().tolist() == X
    assert labels.tolist() == y


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_whole_and_cut_short(saved, suffix, module):
    packed = module.compress(PLAIN.encode())
    assert read_data(saved(packed, f"d.{suffix}"))[0].toarray().tolist() == X
    with pytest.raises(InputError, match="not a whole"):
        read_data(saved(packed[:-9], f"d.{suffix}"))


def test_agrees_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    path = str(tmp_path / "random")
    dump_svmlight_file(sparse.random(300, 40, 0.1, random_state=0), rng.integers(3, size=300), path)
    ours, theirs = read_data(path), load_svmlight_file(path)
    assert np.array_equal(ours[0].toarray(), theirs[0].toarray())
    assert np.array_equal(ours[1], theirs[1])


def test_says_that_queries_are_ignored(saved):
    assert "across queries (2 " in load_data(saved("1 qid:1 1:1\n0 qid:2 1:2\n")).summary


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 2000000000:1", "2000000000 is outside"),
        (f"1 {10**30}:1", "at most 10000000"),
        ("1 -3:1", "-3 is outside"),
        ("1 2:1 5:1 2:3", "index 2 appears twice"),
        ("1 2:abc", "'2:abc'"),
        ("1 2:0,5", "'2:0,5'"),
        ("1 2.5:1", "'2.5:1'"),
        ("1 2: 3", "'2:'"),
        ("1 2:3:4 5", "'2:3:4'"),
        ("1 2:1 5", "'5'"),
        ('1 2:"3"', """'2:"3"'"""),
        ("1 2:1e999", "not a finite"),
        ("1 2:nan", "not a finite"),
        ("1 2:1 qid:4", "qid must come"),
        ("1:1 2:1", "not a label"),
        ("1,2 2:1", "not a label"),
        ("x 2:1", "not a number"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, line, cause):
    with pytest.raises(InputError, match=f"line 4.*{cause}"):
        read_data(saved(f"# title\n1 1:1 2:1\n-1\n{line}\n" + "-1 1:2\n" * 3000))


def test_lines_keep_their_entries_and_numbers_across_chunks(saved, monkeypatch):
    monkeypatch.setattr("boundkit.problems.files.libsvm._CHUNK", 20)
    text = (PLAIN + "\n# note\n") * 9
    assert read_data(saved(text))[0].toarray().tolist() == X * 9
    with pytest.raises(InputError, match="line 47: '3:x' is not"):
        read_data(saved(text + "1 1:1\n1 2:2 3:x 4:4\n" + text))


def test_the_size_limit_counts_decompressed_text(saved, monkeypatch):
    monkeypatch.setattr(contents, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read_data(saved(gzip.compress(PLAIN.encode() * 100), "d.gz"))
