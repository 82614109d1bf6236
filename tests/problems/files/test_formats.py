import gzip
import io
import logging

import openpyxl
import pandas as pd
import pytest

from boundkit import InputError, auc_score, data_constants, rcd, read_data
from boundkit.problems.files import columns, contents

FRAME = pd.DataFrame({"größe": [1.5, -3, 0.1], "class": ["no", "yes", "no"], "b": [2, 400, 6]})
X, Y = [[1.5, 2], [-3, 400], [0.1, 6]], [-1, 1, -1]
ARFF = (
    "% plants\n@RELATION plants\n@attribute height real\n@attribute class {no, yes, maybe}\n"
    "@attribute 'leaf count' integer\n@data\n1.5,no,2\n-3,yes,400\n0.1,no,6\n"
)
BODY = "7,1,30,0\n8,0,41,0\n9,0,52,1\n6,1,63,1\n"


def lists(pair):
    return pair[0].tolist(), pair[1].tolist()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


ROWS = [[*FRAME.columns], *FRAME.to_numpy().tolist()]
FILES = {
    "d.xlsx": workbook(plants=ROWS),
    "offset.xlsx": workbook(plants=[[None, None, "Plants"], [], *([None, None, *r] for r in ROWS)]),
    "d.parquet": FRAME.to_parquet(),
    "d.arff": ARFF,
    "arff.txt": ARFF.replace("\n", "\r\n"),
    "spaced.arff": ARFF.replace(",no,", ", no, ").replace(",yes,", ", yes, "),
    "d.arff.gz": gzip.compress(ARFF.encode()),
    "little.txt": FRAME.to_csv(sep="\t", index=False, lineterminator="\r\n").encode("utf-16"),
    "big.csv": ("\ufeff" + FRAME.to_csv(index=False)).encode("utf-16-be"),
}


@pytest.mark.parametrize("name", FILES)
def test_formats(saved, name):
    assert lists(read_data(saved(FILES[name], name))) == (X, Y)


@pytest.mark.parametrize("name", ["d.xlsx", "d.parquet", "d.arff"])
def test_a_damaged_file_gets_one_line(saved, name):
    with pytest.raises(InputError, match="not a whole") as refusal:
        read_data(saved(FILES[name][:60], name))
    assert "\n" not in str(refusal.value)


def test_a_workbook_names_its_rows_and_unread_sheets(saved, caplog, monkeypatch):
    with pytest.raises(InputError, match=r"line 6, column 3 \('b'\): 'many'"):
        read_data(saved(workbook(a=[[], *ROWS, [1, "no", "many"]]), "d.xlsx"))
    path = saved(workbook(notes=[["x"]], plants=ROWS), "d.xlsx")
    assert lists(read_data(path)) == (X, Y)
    assert "only the largest is read, not 'notes'" in caplog.text
    monkeypatch.setattr(contents, "MOST_BYTES", path.stat().st_size + 1)
    with pytest.raises(InputError, match="limit"):
        read_data(path)


def test_parquet_keeps_the_order_of_categories(saved):
    grades = pd.Categorical(["no", "yes", "no"], ["yes", "no"], ordered=True)
    path = saved(FRAME.assign(**{"class": grades}).to_parquet(), "d.parquet")
    assert read_data(path)[1].tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    "top",
    [
        "Survey of plots, spring, field 2, unchecked\nrain,target,depth,shade\n",
        "Rain in mm,Result,Depth in cm,Shaded\nrain,target,depth,shade\n",
        "rain,target,depth,shade\nRain in mm,Result,Depth in cm,Shaded\n",
        "Plots, spring, field 2, unchecked, by hand\nrain,target,depth,shade\n",
    ],
)
def test_the_header_is_the_row_that_names_the_label(saved, top):
    assert read_data(saved(top + BODY))[1].tolist() == [1, 0, 0, 1]
    chosen = read_data(saved(top.replace("target", "grew") + BODY), label="grew")
    assert chosen[1].tolist() == [1, 0, 0, 1]


def test_two_rows_that_name_different_labels(saved):
    with pytest.raises(InputError, match="lines 1 and 2 may each be the header"):
        read_data(saved("Rain,Result,Depth,Class\nrain,target,depth,shade\n" + BODY))


def test_a_header_of_wavelengths_is_no_row(saved):
    path = saved("550,560,kind\n0.1,0.2,oak\n0.3,0.1,elm\n0.2,0.2,oak\n0.4,0.3,elm\n")
    with pytest.raises(InputError, match="line 1 may be a header or data"):
        read_data(path, positive="oak")
    assert read_data(path, label="kind", positive="oak")[1].tolist() == [1, -1, 1, -1]


@pytest.mark.parametrize("header", ["lead,zinc,score\n", ""])
def test_a_first_row_with_text_is_not_skipped(saved, header):
    with pytest.raises(InputError, match="'<5' is not a number"):
        read_data(saved(header + "<5,<9,0.25\n6,10,0.5\n7,12,0.75\n9,11,1.5\n"))


def test_a_row_of_totals_is_pointed_out(saved, caplog):
    read_data(saved(BODY + BODY))
    assert not caplog.text
    read_data(saved(BODY + "30,2,186,2\n"))
    assert "last row may be a total" in caplog.text


@pytest.mark.parametrize("row", [1023, 1024, 1025, 2048])
def test_a_long_row_where_pandas_starts_a_chunk(saved, row):
    lines = ["1," * 599 + "0\n"] * 2100
    lines[row] = "1," + lines[row]
    with pytest.raises(InputError, match=f"line {row + 1} has 601 cells"):
        read_data(saved("".join(lines)))


@pytest.mark.parametrize("top", ["\r", "a,b,c\r\r", 'a, "b,", c\n', "\n"])
def test_no_cell_is_lost_below_the_top(saved, top):
    end = top[-1]
    read = read_data(saved(f"{top},2,0{end}3,4,1{end}"), fill=9)
    assert lists(read) == ([[9, 2], [3, 4]], [0, 1])


def test_a_late_separator_and_a_late_word(saved):
    lines = "0,5;2;1\n1,5;3;0\n" * 140_000
    assert read_data(saved(lines + "2,5;4;1;;\n"))[0][-1].tolist() == [2.5, 4]
    with pytest.raises(InputError, match="line 280001, column 1: 'low' is not"):
        read_data(saved(lines + "low;4;1\n"))


def test_a_feature_does_not_join_the_label(saved):
    with pytest.raises(InputError, match="the label '4 0' is several numbers"):
        read_data(saved("1\t3 1\n2\t3 1\n5\t4 0\n"))


def test_a_time_of_day_is_no_libsvm_entry(saved):
    path = saved("run start load failed\n7 08:15 2.5 0\n8 09:40 3.5 1\n")
    assert lists(read_data(path, drop="start")) == ([[7, 2.5], [8, 3.5]], [0, 1])


def test_single_quotes(saved):
    path = saved("0.5,3,'-1'\n1.5,4,'1'\n2.5,5,'-1'\n")
    assert read_data(path, positive=1)[1].tolist() == [-1, 1, -1]
    path = saved("who,a,y\n'Ito, K',3,0\n'Roy, A',4,1\n'Day, B',5,0\n")
    assert lists(read_data(path, drop="who")) == ([[3], [4], [5]], [0, 1, 0])


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize(
    "words",
    [
        [("'90s", "pop"), ("'80s", "rock"), ("'70s", "pop"), ("'90s", "jazz")],
        [("'90s", "kids'"), ("'80s", "teens'"), ("'70s", "all"), ("'90s", "kids'")],
        [("'90s", "kids'"), ("'80s", "teens'"), ("'70s", "kids'"), ("'90s", "kids'")],
        [("'a'", "pop")] * 70 + [("'90s", "pop"), ("'a'", "pop")],
        [("'a'", "~/a/~")] * 6,
        [("era", "pop"), ("old", "rock"), ("new", "pop"), ("old", "jazz")],
        [("~5", "pop"), ("~6", "rock"), ("~7", "pop"), ("~8", "jazz")],
    ],
)
def test_a_lone_apostrophe_is_a_letter(saved, separator, words):
    rows = [(a, f"{i}.5", b, str(i % 2)) for i, (a, b) in enumerate(words)]
    text = "\n".join(map(separator.join, [("era", "x", "who", "label"), *rows]))
    features, labels = read_data(saved(text), drop="era,who")
    assert features[:, 0].tolist() == [i + 0.5 for i in range(len(words))]
    assert labels.tolist() == [i % 2 for i in range(len(words))]


@pytest.mark.parametrize(
    ("first", "is_data"),
    [("2.5,0.5,1.5", True), ("2,0,1", False), ("0.5,1.5,2.5", False), ("40.5,90.5,60.5", False)],
)
def test_a_label_of_its_own_is_data_unless_the_numbers_stand_out(saved, first, is_data):
    path = saved(f"{first},elm\n1.5,0.2,3.1,oak\n2.2,1.4,1.9,oak\n3.5,2,2.7,ash\n1,3.3,0.4,ash\n")
    if is_data:
        assert read_data(path, positive="oak")[1].tolist() == [-1, 1, 1, -1, -1]
    else:
        with pytest.raises(InputError, match="line 1 may be a header"):
            read_data(path, positive="oak")


@pytest.mark.parametrize("text", ["1 2:7\n", "1 2:7\n1 1:3\n", "a,b,label\n0,7,1\n"])
def test_only_training_needs_two_classes(saved, text):
    features, labels = read_data(saved(text))
    assert (features[0, 1], labels[0]) == (7, 1)
    with pytest.raises(InputError, match=r"two rows|one class"):
        data_constants(saved(text))


def test_queries_are_kept_and_crossing_them_is_said(saved, caplog):
    path = saved("5 qid:a 1:1\n6 qid:a 1:2\n0 qid:b 1:8\n1 qid:b 1:9\n")
    with caplog.at_level(logging.WARNING):
        features, grades = read = read_data(path)
    assert read.qid.tolist() == ["a", "a", "b", "b"]
    for text in caplog.text, *(data_constants(x, "ranking").summary for x in (path, read)):
        assert "across queries" in text
    for query in "ab":
        rows, y = features[read.qid == query], grades[read.qid == query]
        assert auc_score(y, rows @ rcd(rows, y, task="ranking", steps=5).w) == 1
    assert read_data(saved("1 1:1\n0 1:2\n")).qid is None


def test_dropping_many_columns_looks_at_each_name_a_few_times():
    looks = 0

    class Name(str):
        def __hash__(self):
            nonlocal looks
            looks += 1
            return super().__hash__()

        def __eq__(self, other):
            nonlocal looks
            looks += 1
            return super().__eq__(other)

    names = [Name(f"g{i}") for i in range(2000)]
    assert columns.Choice(drop=names[:1000]).among(names).features == [*range(1000, 1999)]
    assert looks < 10 * len(names)
