"""A free constant: families on which none will do, ratios that are merely large, and large n."""

import copy
import json

import pytest

from boundkit import check, check_witness
from boundkit.algorithms import GD
from boundkit.api.papers import library
from boundkit.checks.exact.family import build
from boundkit.checks.search.claim import parse_claim
from boundkit.checks.search.growth import judge_family
from boundkit.terms import InputError

BOUND = "L*eta^2*(T/d + 1)*risk_sum/(n^2*d)"


@pytest.fixture(scope="module")
def lost_n():
    return check(f"stability <= C*{BOUND}/n")


def replayed(witness, tmp_path):
    path = tmp_path / "witness.json"
    path.write_text(json.dumps(witness))
    return check_witness(path)


def test_a_lost_power_of_n_is_refuted_with_its_table_and_plot(lost_n, tmp_path):
    answer = lost_n.to_dict()
    assert lost_n.verdict == "refuted" and lost_n.constant > 1e6
    assert answer["summary"].startswith("No constant will do: the ratio grows as n^1.0 on this")
    assert (answer["growth"]["in"], answer["growth"]["exponent"]) == ("n", 1)
    ratios = [x["ratio"] for x in answer["growth"]["members"]]
    assert list(lost_n.plot().axes[0].lines[0].get_ydata()) == ratios
    assert "C is above" in str(lost_n) and "C is above" in lost_n.format("latex")
    assert replayed(lost_n.witness, tmp_path).to_dict()["growth"] == answer["growth"]


@pytest.mark.parametrize(
    ("claim", "options", "variable"),
    [
        ("stability <= C*L*eta^2*risk_sum/(n^2*d)", {}, "T"),
        (f"stability <= C*{BOUND}/d", {}, "d"),
        ("stability <= C*risk_start/(n^2*sigma)", {"assume": "strongly-convex"}, "1/sigma"),
        ("excess_risk <= C*L*radius^2/n", {"where": ["T = n*d", "eta = 1/(2*L)"]}, "n"),
    ],
)
def test_the_variable_that_grows_is_named(claim, options, variable):
    growth = check(claim, **options).to_dict()["growth"]
    assert (growth["in"], growth["exponent"]) == (variable, pytest.approx(1, abs=0.02))


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (f"stability <= C*{BOUND}*(1/n + 1e-7)", ()),
        (f"stability <= C*{BOUND}*(1/n + 1e-15)", ()),  # it levels off past the largest n
        (f"stability <= C*{BOUND}/n", "n <= 1e8"),
        (f"stability <= C*{BOUND}/n", "log(n) <= 30"),
    ],
)
def test_a_bounded_ratio_is_not_refuted_even_with_no_proof(claim, where, monkeypatch):
    monkeypatch.setattr("boundkit.api.check.find_proof", lambda *_: None)
    found = check(claim, where=where, budget=15)
    assert found.verdict == "inconclusive" and found.constant > 1000
    assert "growth" not in found.to_dict() and "No constant" not in str(found)


@pytest.mark.parametrize(("where", "bounded"), [("sigma >= 1e-7", True), ("sigma > 0", False)])
def test_growth_before_a_run_settles_refutes_nothing_if_sigma_is_limited(where, bounded):
    """The ratio grows as T^2 until T is near 1/sigma, and S3 keeps it below 48/sigma^2."""
    text = "stability <= C*L*risk_start/n^2"
    claim = parse_claim(text, None, where, "gd", library=library(), free_constant=True)
    design = {"n": 10**9, "p": 1e-12, "h0": 1e-7, "x1": 1, "x2": 1}
    family = judge_family(claim, "T", (build(design | {"T": 10**k}, GD()) for k in (3, 4, 5, 6)))
    assert family.constants[-1] > 10**12
    assert (family.doubt is not None) == bounded


def test_a_hidden_factor_of_L_is_said_and_refutes_nothing():
    found = check(f"stability <= C*{BOUND}/L", budget=80)
    assert found.verdict == "inconclusive" and found.constant > 1000
    assert found.to_dict()["search"]["in_units"] < 16
    with pytest.raises(InputError, match="nothing to plot"):
        found.plot()


def test_a_replay_believes_nothing_of_a_family(lost_n, tmp_path):
    def verdict(**claim):
        return replayed(
            lost_n.witness | {"claim": lost_n.witness["claim"] | claim}, tmp_path
        ).verdict

    assert verdict(text=f"stability <= 1e-9*C*{BOUND}") == "inconclusive"
    assert verdict(where=["log(n) <= 30"]) == "inconclusive"
    shuffled = copy.deepcopy(lost_n.witness)
    shuffled["family"]["problems"].reverse()
    assert replayed(shuffled, tmp_path).verdict == "inconclusive"
    del shuffled["family"]["problems"][1:]
    with pytest.raises(InputError, match="damaged"):
        replayed(shuffled, tmp_path)


def test_the_best_constant_is_given_overall_and_for_large_n(tmp_path):
    answer = check(f"stability <= C*{BOUND}", budget=100).to_dict()
    assert answer["verdict"] == "proved" and 15 < answer["constant"] < answer["constant_upper"]
    assert 7.5 < answer["constant_large_n"] < 8
    assert answer["constant_upper_large_n"] == 16
    assert answer["witness_large_n"]["problem"]["n"] >= 100
    assert replayed(answer["witness_large_n"], tmp_path).constant == answer["constant_large_n"]


def test_a_witness_has_a_large_sample_unless_only_small_ones_will_do():
    assert check("gap <= risk_start/n").witness["problem"]["n"] >= 100
    small = check("stability <= (n - 1.99)*risk_start/L", where="T = 1")
    assert small.witness["problem"]["n"] < 100 and "no counterexample with n >=" in str(small)
