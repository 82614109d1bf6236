import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundkit.problems.files.dataset import load_data, read_data
from boundkit.terms import InputError

BODY = "1.5,2,no\n-3,4e2,yes\n0.25,6,no\n"
HEADED = "a,b,sick\n" + BODY
X = [[1.5, 2], [-3, 400], [0.25, 6]]


@pytest.mark.parametrize(
    "text",
    [
        form
        for text in (BODY, HEADED)
        for form in (
            text,
            text.replace(",", "\t"),
            text.replace(",", "|"),
            text.replace(",", "   "),
            text.replace(",", ", "),
            text.replace(",", ";").replace(".", ","),
            text.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
            text.replace("-", "\N{MINUS SIGN}"),
            text.replace("\n", "\r"),
            text.replace("\n", "\r\n", 2),
            text.replace("\n", ",\n"),
            text.replace("\n", "\n\n \n,,\n"),
            text.replace("yes", ' "yes"'),
            "\ufeff" + text.strip(),
            "Patients in 2024\n\n" + text,
            "Patients,,\nRows: 3\n" + text,
            "sep=,\n" + text,
            f"```csv\n{text}```\n",
            "\n".join('"' + line.replace(",", '","') + '"' for line in text.split()),
        )
    ]
    + [
        "a,b,sick\nmm,kg,-\n" + BODY,
        "a,b,sick,\n" + BODY,
        "a,b,sick\n" + BODY.replace("\n", ",\n"),
        "400,402,class\n" + BODY,
        "Label,a,b\nno,1.5,2\nyes,-3,400\nno,.25,6\n",
        ",a,b,sick\n0,1.5,2,no\n1,-3,400,yes\n2,.25,6,no\n",
        "1.5,2,other\n-3,400,target\n.25,6,other\n",
        b"gr\xf6\xdfe,b,c\n1.5,2,\xe8\n-3,400,\xe9\n.25,6,\xe8\n",
    ],
)
def test_forms(saved, text):
    features, labels = read_data(saved(text, "d.csv"))
    assert features.tolist() == X
    assert labels.tolist() == [-1, 1, -1]


def test_a_first_row_is_not_lost_to_a_class_called_target(saved):
    assert read_data(saved("1,2,target\n3,4,decoy\n5,6,target\n"))[1].tolist() == [1, -1, 1]
    with pytest.raises(InputError, match="line 1 may be a header or data"):
        read_data(saved("1,2,target\n" + "3,4,decoy\n" * 200 + "5,6,target\n"))


def test_one_plain_decimal_settles_the_others(saved):
    for text in "1.234;0\n0.5;1\n", "1,234;0\n0,5;1\n":
        assert read_data(saved(text))[0].tolist() == [[1.234], [0.5]]


@pytest.mark.parametrize("other", ["Oak", "oak.", "\uff4f\uff41\uff4b", "elm"])
def test_two_spellings_of_a_category_are_pointed_out(saved, caplog, other):
    read = read_data(saved(f"x,tree,label\n1,oak,0\n2,{other},1\n3,oak,1\n"), one_hot=True)
    assert read[0].shape == (3, 3)
    assert ("are taken as two categories in column 2" in caplog.text) == (other != "elm")


def test_the_numbered_header_that_pandas_writes(saved):
    assert read_data(saved("0,1,2,3\n5,6,7,1\n8,9,9,0\n"))[0].tolist() == [[5, 6, 7], [8, 9, 9]]


@pytest.mark.parametrize(
    ("label", "drop"), [("Sick", "id,note"), (2, ["id", -1]), ("-4", ("1", "note"))]
)
def test_columns_by_name_or_position(saved, label, drop):
    text = 'id,sick,a,b,note\nx,0,1.5,2,"a;\nb"\ny,1,-3,400,it\'s\nz,0,.25,6,\n'
    read = load_data(saved(text), label=label, drop=drop)
    assert (read.X.tolist(), read.y.tolist()) == (X, [0, 1, 0])
    assert "3 rows, 2 features" in read.summary
    assert "label in column 2 ('sick'); positive class 1 (1 row)" in read.summary


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEADED.replace("4e2", ""), {}, r"line 3, column 2 \('b'\): cells are missing"),
        (HEADED.replace("4e2", "NaN"), {}, "line 3, column 2.*missing"),
        (HEADED.replace("4e2", "1e999"), {}, "line 3, column 2.*not a number"),
        (HEADED.replace("4e2", "2024_01"), {}, "line 3, column 2.*not a number"),
        (HEADED.replace("4e2", "tall"), {}, "line 3, column 2.*'tall' is not a number.*`drop`"),
        (BODY.replace("1.5", "about 1.5"), {}, "line 1 may be a header.*'about 1.5' is not"),
        (BODY.replace("1.5,2", "?,?"), {}, "line 1, column 1.*missing"),
        (HEADED.replace("yes", "NA"), {}, "line 3: the label is missing"),
        ("1,2,0\n3,4,#DIV/0!\n5,6,1\n", {}, "line 2: the label '#DIV/0!' is not a number"),
        (HEADED + "1,2,Yes.\n", {}, r"'yes' \(line 3\) and 'Yes.' \(line 5\) may be one class"),
        (HEADED + "1,no\n" + BODY, {}, "line 5 has 2 cells"),
        (HEADED + "1,2,no,3\n" + BODY, {}, "line 5 has 4 cells"),
        (HEADED.replace("2,no", '2,"no') + BODY, {}, "line 2: a quote"),
        (HEADED + "NA,NA,NA\n" + BODY, {}, "line 5: every cell is missing"),
        ("a,b\n" + BODY, {}, "line 1: the header has 2 names"),
        ("1,234;1;0\n950;2;1\n", {}, "'1,234' on line 1 may mark decimals or thousands"),
        ("950;2;1\n1.234;1;0\n", {}, "'1.234' on line 2 may mark decimals or thousands"),
        ("1;1;1,234\n9;2;950\n", {}, "'1,234' may mark decimals or thousands"),
        ("1.234;1;0\n9,5;2;1\n", {}, "line 1.*'1.234' is not a number with a decimal comma"),
        (HEADED.replace("4e2", '"1,158"'), {}, "'1,158' is not a number .write no thousands"),
        ("a,b,c\n", {}, "no rows of numbers"),
        ("1\n2\n", {}, "neither LIBSVM nor a table"),
        (" \n\n", {}, "empty"),
        (HEADED.encode("utf-16-le"), {}, "not text in UTF-8"),
        ("a,class,label\n1,2,0\n3,4,1\n", {}, "choose one with `label`"),
        (HEADED, {"label": "sik"}, "did you mean sick"),
        (HEADED, {"label": 0}, "from 1 to 3"),
        (BODY, {"drop": "a"}, "no header"),
        (HEADED, {"drop": "a,b"}, "no feature column"),
        ("a,a,c\n" + BODY, {"drop": "a"}, "names 2 columns"),
    ],
)
def test_refusals(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_data(saved(text, "d.csv"), **options)


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 3), min_size=2),
    st.sampled_from(",;\t| "),
    st.sampled_from(".,"),
)
def test_every_number_is_returned_exactly(tmp_path_factory, rows, separator, mark):
    path = tmp_path_factory.mktemp("exact") / "d.csv"
    rows = [(0.5, 0.5, 0.5), *rows]
    lines = [separator.join([*map(repr, row), "ab"[i % 2]]) for i, row in enumerate(rows)]
    path.write_text("\n".join(lines).replace(".", "." if separator in ", " else mark))
    assert np.array_equal(read_data(path)[0], rows)
