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
    single = boundkit.rate(1000, **inputs)
    assert single.best.excess_risk < single.trivial
    assert single.best.vacuous == (why == "vacuous")
    assert why in single.to_dict()["data"]["no_advice"]
    answers = [
        single,
        boundkit.rate([1000, 2000], **inputs),
        boundkit.solve("T", 0.1, n=1000, **inputs),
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


def test_the_plug_in_bound_is_s5_with_the_noise_of_leaving_one_out():
    n, sigma, L = 40, 0.1, 1.1
    rows, y = boundkit.read_data((X[:n], Y[:n]), scale="standard")
    w = boundkit.gd(rows, y, ridge=sigma, steps=2000).w

    def gradient(kept):
        ours, labels = rows[kept], y[kept]
        pairs = (ours[labels > 0, None] - ours[labels == 0]).reshape(-1, 3)
        return pairs.T @ (1 / (1 + np.exp(pairs @ w))) / (len(labels) * (len(labels) - 1))

    g = gradient(np.ones(n, bool))
    rho2 = np.mean([np.sum((gradient(kept) - g) ** 2) for kept in ~np.eye(n, dtype=bool)])
    # Long after convergence, S3 is at its plateau, whose drive has n^2 for (n - 1)(n - 2).
    beta, M = n * rho2 / (2 * sigma), (L - sigma) * 2 * rho2 * n**2 / (39 * 38) / sigma**2
    expected = beta + 3 * (beta * M**2 / 16) ** (1 / 3) + M
    for algorithm in "rcd", "gd":
        found = boundkit.rate(
            data=(rows, y), scale="unit", ridge=sigma, T=10**4, algorithm=algorithm
        )
        assert found.to_dict()["data"]["plug_in"] == pytest.approx(expected, rel=5e-3)


def test_the_plug_in_bound_is_close_above_the_true_excess_risk():
    found = boundkit.rate(ridge=0.1, **SIGNAL)
    rows = boundkit.read_data((X, Y), scale="standard")
    true = boundkit.measure(
        *rows, ridge=0.1, steps=found.best.T, trials=300, quantities=["excess_risk"]
    ).mean("excess_risk")[-1]
    assert found.to_dict()["data"]["plug_in_T"] == found.best.T
    assert true < found.to_dict()["data"]["plug_in"] < 2.5 * true < found.best.excess_risk


def test_with_a_small_ridge_the_plug_in_bound_waits_for_convergence():
    found = boundkit.rate(ridge=0.01, **SIGNAL)
    data = found.to_dict()["data"]
    assert data["plug_in_T"] > 10 * found.best.T
    assert data["plug_in"] < data["no_training"] / 5
    assert f"after {data['plug_in_T']} updates: an estimate" in words(found)


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({}, "needs a ridge"),
        ({"ridge": 0.1, "algorithm": "sgd"}, "does not cover"),
        ({"ridge": 0.1, "schedule": "decay", "T": 9}, "needs a constant step"),
    ],
)
def test_no_plug_in_bound_has_a_reason(inputs, reason):
    found = boundkit.rate(**SIGNAL, **inputs)
    assert found.to_dict()["data"]["plug_in"] is None
    assert f"no plug-in estimate: it {reason}" in words(found)


@pytest.mark.parametrize("kind", ["table", "json", "csv", "markdown", "latex"])
def test_the_plug_in_bound_is_always_called_an_estimate(kind):
    inputs = SIGNAL | {"ridge": 0.1}
    sweep = boundkit.rate([300, 3000], **inputs)
    small, large = (x["data"]["plug_in"] for x in sweep.to_dict()["rates"])
    assert 10 < small / large < 20
    assert all("estimate" in words(x, kind) for x in (sweep, sweep[0]))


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
