import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import boundkit


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": rng.normal(500, 100, 200), "ward": rng.choice(["A", "B"], 200)})
    table["sick"] = np.where(table.dose + rng.normal(0, 80, 200) > 500, "yes", "no")
    table[:120].to_csv("train.csv", index=False)
    table[120:][["sick", "ward", "dose"]].to_csv("test.csv", index=False)
    table[table.sick == "no"].to_csv("healthy.csv", index=False)
    lines = [f"{3 * q + g} qid:{q} 1:{g - 9 * q}\n" for q in range(4) for g in range(3)]
    Path("queries.svm").write_text("".join(lines))
    Path("plain.svm").write_text("0 1:1\n1 1:2\n")


FIT = "fit", "--data", "train.csv", "--one-hot"


def test_the_scores_give_the_printed_auc(cli):
    done = cli(
        *FIT, "--test", "test.csv", "--scores", "s.csv", "--plot", "p.svg", "--format", "json"
    )
    answer, scores, test = json.loads(done.out), pd.read_csv("s.csv"), pd.read_csv("test.csv")
    value, (low, high) = answer["test"]["value"], answer["test"]["interval"]
    assert 0.7 < low < value < high and answer["train"]["interval"] is None
    assert value == pytest.approx(boundkit.auc_score(test.sick, scores.score))
    X = np.column_stack([test.dose, test.ward == "A", test.ward == "B"])
    model = answer["model"]
    assert list(scores.score) == pytest.approx(X @ model["coef"][0] + model["intercept"])
    assert list(scores.row) == list(range(1, 81)) and "noise" in Path("p.svg").read_text()
    assert (
        boundkit.fit("train.csv", test="test.csv", one_hot=True).format("json") == done.out.strip()
    )


@pytest.mark.parametrize("task", ["auc", "ranking", "metric"])
def test_every_format_has_the_result_and_the_caveat(cli, task):
    def run(kind):
        return cli(*FIT, "--test", "test.csv", "--task", task, "--format", kind).out

    value = json.loads(run("json"))["test"]["value"]
    test = list(csv.DictReader(run("csv").splitlines()))[1]
    assert float(test["value"]) == value > 0.6 and "heuristic" in test["note"]
    for kind in ("table", "markdown", "latex"):
        assert f"{value:.4f}" in (out := run(kind)) and "heuristic" in out


def test_queries_are_respected():
    found = boundkit.fit("queries.svm", test="queries.svm")
    assert (found.task, found.test.value, found.test.interval) == ("ranking", 1, None)
    assert "within queries" in str(found) and "across" not in str(found)


def test_a_test_file_of_one_class_is_still_scored():
    found = boundkit.fit("train.csv", test="healthy.csv", one_hot=True)
    assert found.test.value is None and len(found.scores) == found.test.rows


def test_a_metric_writes_coordinates_and_is_no_neighbour_of_itself():
    found = boundkit.fit("train.csv", task="metric", one_hot=True, scores="z.csv")
    assert list(pd.read_csv("z.csv")) == ["row", "z1", "z2", "z3"] and found.train.value < 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*FIT, "--scores", "./train.csv"], "would overwrite --data"),
        ([*FIT, "--test", "test.csv", "--scores", "link.csv"], "would overwrite --test"),
        ([*FIT, "--test", "test.csv", "--plot", "link.svg"], "would overwrite --test"),
        ([*FIT, "--scores", "queries.svm"], "must end in .csv"),
        ([*FIT, "--scores", "no/s.csv"], "folder that exists"),
        ([*FIT, "--loss", "hinge"], "--loss must be smooth"),
        (["fit", "--data", "train.csv"], "--one-hot"),
        ([*FIT, "--label", "dose"], "--positive"),
        (["fit", "--data", "plain.svm"], "three rows"),
        (["fit", "--data", "queries.svm", "--test", "plain.svm"], "--test has no queries"),
    ],
)
def test_refusals_lose_nothing(cli, arguments, message):
    for name in ("link.csv", "link.svg"):
        Path(name).hardlink_to("test.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli(*arguments)
    assert done.status == 2 and message in done.err and done.err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
