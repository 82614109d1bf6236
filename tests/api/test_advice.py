import json

import numpy as np
import pandas as pd
import pytest

import boundkit
from boundkit.engine import gain

rng = np.random.default_rng(1)
Y = np.arange(300) % 2
X = (rng.normal(size=(300, 3)) + np.outer(Y, [2, 1, 0])) * [1, 50, 0.01] + 7
SIGNAL = {"data": (X, Y), "scale": "standard"}
NOISE = {"data": (rng.normal(size=(300, 3)), Y), "scale": "standard"}


def words(answer, kind="table"):
    return " ".join(answer.format(kind).split())


def test_what_matters_on_the_file_comes_first():
    found = boundkit.rate(10**4, ridge=0.1, **SIGNAL)
    text, cost = words(found), found.to_dict()["data"]["no_training"]
    order = ["can lower the risk", "plug-in", "worst-case guarantee", "Stop after", "L = 1.1"]
    assert sorted(order, key=text.index) == order
    assert f"against a measured {cost:.3g} with no training" in found.advice
    assert "trivial" not in text
    assert "scaling as fixed in advance" in words(found, "csv")
    assert "fixed in advance" not in words(boundkit.rate(data=(X, Y), scale="unit"))
    rows, problem = boundkit.read_data((X, Y), scale="standard"), boundkit.Problem(ridge=0.1)
    least = boundkit.gd(*rows, ridge=0.1, steps=500).risk
    assert cost == pytest.approx(boundkit.empirical_risk(problem, *rows, [0, 0, 0]) - least, 1e-3)


@pytest.mark.parametrize(
    ("inputs", "why"),
    [(NOISE | {"ridge": 0.1}, "vacuous"), (SIGNAL, "only assumed")],
)
def test_no_advice_to_stop_from_a_vacuous_bound_or_an_assumed_radius(inputs, why):
    single = boundkit.rate(10**4, **inputs)
    assert single.best.excess_risk < single.trivial
    assert single.best.vacuous == (why == "vacuous")
    assert why in single.to_dict()["data"]["no_advice"]
    answers = [
        single,
        boundkit.rate([10**4, 2 * 10**4], **inputs),
        boundkit.solve("T", 0.1, n=10**4, **inputs),
        boundkit.solve("n", [0.02, 0.03], **inputs),
    ]
    for answer in answers:
        for kind in "table", "json", "csv", "markdown", "latex":
            text = words(answer, kind)
            assert "stop after" not in text.lower()
            assert why in text
            assert "boundkit fit" in text


def test_a_given_radius_or_more_rows_restore_the_advice():
    assert "within radius 1 is at most" in boundkit.rate(10**4, radius=1, **SIGNAL).advice
    enough = boundkit.rate(ridge=0.1, **NOISE).best.useful_from
    before, at = boundkit.rate([enough - 1, enough], ridge=0.1, **NOISE)
    assert ("Stop after" in before.advice, "Stop after" in at.advice) == (False, True)
    assert "boundkit fit" not in words(at, "json")


def test_no_advice_to_stop_where_the_cost_is_not_measured(monkeypatch):
    monkeypatch.setattr(gain, "_MOST_COORDINATES", 2)
    found = boundkit.rate(10**4, ridge=0.1, **SIGNAL)
    assert "could not be measured" in found.advice
    assert "was not measured" in words(found)
    assert found.to_dict()["data"]["plug_in"] is None


def test_without_data_the_advice_names_an_assumed_radius():
    assumed = "excess risk against the models within an assumed radius 1 is at most"
    assert assumed in boundkit.rate(1000).advice
    assert assumed in words(boundkit.solve("n", 0.1))
    assert "radius" not in boundkit.rate(1000, sigma=0.1).advice


@pytest.mark.parametrize(
    "flags",
    [
        "--ridge 0.1 --scale standard",
        "--scale unit --algorithm gd --loss square",
        "--ridge 0.1 --scale standard --algorithm sgd --task ranking --T 700",
        "--scale standard --task metric --schedule sqrt --T 40",
        "--scale standard --schedule decay --T 40",
        "--scale standard --schedule 0.5,0.4,0.1",
        "--ridge 0.1 --T 40",
    ],
)
def test_the_printed_call_trains_the_measured_model(cli, tmp_path, flags):
    path, label = tmp_path / 'it\'s "σ" \\n$(x).csv', "'); import os #"
    table = pd.DataFrame(
        {label: np.where(Y, "a'", "b"), "id": range(300), "ward": ["u", "v", "w"] * 100}
    )
    table.join(pd.DataFrame(X, columns=list("pqr")).mask(X > 150)).to_csv(path, index=False)
    reading = ["--label", label, "--drop", "id", "--positive", "a'", "--one-hot", "ward"]
    command = ["rate", "--data", path, *reading, "--fill", "mean", *flags.split()]
    data = json.loads(cli(*command, "--format", "json").out)["data"]
    printed = [line[4:] for line in cli(*command).out.splitlines() if line.startswith("    ")]
    assert "\n".join(printed) == data["call"]
    exec(data["call"], scope := {"boundkit": boundkit})
    assert data["gain"]["trained"] > 0
    assert data["gain"]["start"] - scope["run"].risk == pytest.approx(
        data["gain"]["trained"], 1e-12
    )


def test_a_call_names_what_has_no_literal_and_is_only_for_the_data_itself():
    schedule = np.linspace(0.5, 0.1, 50)
    found = boundkit.rate(**SIGNAL, schedule=schedule, positive={np.int64(1)})
    scope = {"boundkit": boundkit, "data": (X, Y), "schedule": schedule}
    exec(found.to_dict()["data"]["call"], scope)
    assert found.gain.start - scope["run"].risk == pytest.approx(found.gain.trained, 1e-12)
    assert boundkit.rate(301, **SIGNAL).to_dict()["data"]["call"] is None


def test_a_name_in_the_call_stays_text(tmp_path):
    path = tmp_path / "<b>```\\end{x}.csv"
    np.savetxt(path, np.c_[X, Y], delimiter=",")
    found = boundkit.rate(data=path, T=5)
    assert "<b>" not in found._repr_html_()
    assert "````text\nX, y = " in found.format("markdown")
    assert "\\end" not in found.format("latex")
