"""`rate(lower=True)`: real problems under the upper bounds."""

import json
import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit
from boundkit.calculator.setting import make_setting
from boundkit.checks import lower
from boundkit.engine.exact.problem import rational
from boundkit.terms import InputError


@pytest.mark.parametrize(
    ("inputs", "known"),
    [
        ({"n": 1000, "sigma": 0.1, "T": 2205}, 0.0193),
        ({"n": 1e6, "sigma": 0.1, "T": 3152}, 1.999e-5),
        ({"n": 1000, "T": 294}, 0.0333),
        ({"n": 1e6, "T": 9625}, 0.0011),
    ],
)
def test_it_meets_the_worst_problems_known(inputs, known):
    answer = boundkit.rate(**inputs, lower=True)
    assert known <= answer.lower.excess_risk <= answer.best.excess_risk
    assert inputs["T"] == answer.lower.T
    assert answer.lower.ratio == pytest.approx(answer.best.excess_risk / answer.lower.excess_risk)


@pytest.mark.parametrize(
    ("inputs", "most"),
    [({"n": 1000, "sigma": 0.1}, 1.3), ({"n": 1e6, "sigma": 0.1}, 1.05), ({"n": 1000}, 2)],
)
def test_the_upper_bound_is_nearly_reached(inputs, most):
    assert 1 <= boundkit.rate(**inputs, lower=True).lower.ratio <= most


def test_without_noise_it_is_the_known_worst_case_of_gradient_descent():
    found = boundkit.rate(1e9, algorithm="gd", eta=1, T=20, risk_best=0, lower=True).lower
    assert 0.9999 < found.excess_risk * (4 * 20 + 2) <= 1.0001


def powers(low, high):
    return st.floats(low, high).map(lambda x: float(f"{10**x:.3g}"))


@settings(max_examples=24, derandomize=True, deadline=None, database=None)
@given(
    n=powers(0.31, 7).map(round),
    d=st.sampled_from([1, 2, 10, 1000]),
    L=powers(-3, 3),
    sigma=st.sampled_from([0, 0, 1e-3, 0.1, 1]),
    step=st.sampled_from([None, 0.01, 0.9]),
    risk_start=powers(-3, 3),
    noise=st.sampled_from([0, 1e-3, 0.5, 1]),
    radius=powers(-2, 2),
    T=st.sampled_from([None, None, 1, 7, 3000]),
    algorithm=st.sampled_from(["rcd", "gd", "sgd"]),
)
def test_no_upper_bound_is_below_a_lower_one(sigma, step, noise, **inputs):
    L = inputs["L"]
    inputs |= {"sigma": sigma * L, "eta": step and step / L}
    inputs["risk_best"] = noise * inputs["risk_start"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lower, "_EVALUATIONS", 24)
        answer = boundkit.rate(**inputs, lower=True)
    if answer.best is None:
        assert "none applies" in answer.lower.reason
        return
    own = answer.lower.reached.problem.constants
    assert own["d"] == inputs["d"] and own["sigma"] >= rational(inputs["sigma"])
    assert all(own[x] <= rational(inputs[x]) for x in ("L", "risk_start", "risk_best", "radius"))
    same_run = boundkit.rate(**inputs | {"T": answer.lower.T, "eta": answer.best.eta})
    uppers = [x.excess_risk for x in same_run.bounds.values() if x.applies]
    assert 0 <= answer.lower.excess_risk <= min(uppers)


@pytest.mark.parametrize(
    "other",
    [
        {"L": 0.99},
        {"sigma": 0.011},
        {"d": 9},
        {"radius": 0.5},
        {"risk_best": 0.5},
        {"risk_start": 0.9},
    ],
)
def test_a_problem_must_meet_every_constant(other, monkeypatch):
    monkeypatch.setattr(lower, "_EVALUATIONS", 0)
    inputs = {"n": 100, "sigma": 0.01, "risk_best": 0.9, "radius": 1}
    problem = lower.reached(make_setting(**inputs), 80, 0.5).problem
    assert lower.meets(problem, make_setting(**inputs))
    assert not lower.meets(problem, make_setting(**inputs | other))


@pytest.mark.parametrize(
    "inputs", [{}, {"sigma": 0.1, "L": 3}, {"algorithm": "sgd"}, {"schedule": "sqrt", "d": 1}]
)
def test_its_witness_is_confirmed_by_check(inputs, tmp_path):
    answer = boundkit.rate(100, **inputs, lower=True)
    file = answer.save_witness(tmp_path / "lower.json")
    confirmed = boundkit.check_witness(file)
    assert confirmed.verdict == "refuted" and confirmed.share == pytest.approx(1, abs=1e-3)
    stored = json.loads(file.read_text())
    stored["problem"]["start"] = ["-100"]
    file.write_text(json.dumps(stored))
    assert boundkit.check_witness(file).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"n": 100, "schedule": "decay"}, "constant step"),
        ({"n": 100, "eta": 5}, "none applies"),
        ({"n": 1e15}, "n must be at most"),
    ],
)
def test_it_gives_the_reason_where_there_is_none(inputs, reason, tmp_path):
    answer = boundkit.rate(**inputs, lower=True)
    assert answer.to_dict()["lower"]["excess_risk"] is None
    assert reason in " ".join(str(answer).split())
    with pytest.raises(InputError, match=reason):
        answer.save_witness(tmp_path / "lower.json")


def test_a_data_file_has_none(tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("x,label\n" + "".join(f"{k / 10},{int(k % 3 > 0)}\n" for k in range(12)))
    answer = boundkit.rate(data=file, label="label", ridge=0.1, lower=True)
    assert answer.lower.excess_risk is None and "not about a file" in " ".join(str(answer).split())


def test_every_format_has_it_and_a_sweep_too(monkeypatch):
    monkeypatch.setattr(lower, "_EVALUATIONS", 0)
    sweep = boundkit.rate([100, 1000], lower=True)
    for answer, stored in zip(sweep, json.loads(sweep.format("json"))["rates"], strict=True):
        found = answer.lower
        assert stored["lower"]["excess_risk"] == found.excess_risk >= float(found.shown)
        assert found.shown in str(sweep) and found.shown in str(answer)
        assert repr(found.excess_risk) in sweep.format("csv")
    with pytest.raises(InputError, match="up to 200 settings"):
        boundkit.rate(range(10, 300), lower=True)


def test_the_plot_shades_the_band_between_the_bounds(monkeypatch):
    monkeypatch.setattr(lower, "_EVALUATIONS", 0)
    answer = boundkit.rate(100, algorithm="gd", lower=True)
    (axes,) = (x for x in answer.plot().axes if x.collections)
    lines = {line.get_label(): line.get_ydata() for line in axes.lines}
    pairs = list(zip(lines["a real problem reaches"], lines["excess risk"], strict=True))
    assert all(0 < low <= high < math.inf for low, high in pairs)


def test_plain_rate_imports_none_of_it():
    code = "import sys, boundkit; str(boundkit.rate(1000)); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not [x for x in loaded.stdout.split() if x.endswith(".lower") or ".exact" in x]
