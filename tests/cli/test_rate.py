import csv
import io
import json
import os
import subprocess
import sys

import pytest

import boundkit


def answer(cli, *arguments):
    done = cli(*arguments, "--format", "json")
    assert done.status == 0, done.err
    return json.loads(done.out, parse_constant=pytest.fail)


def test_the_headline_command(cli):
    found = answer(cli, "rate", "--n", 1000, "--sigma", 0.1)
    assert found["assumed"] == ["d", "L", "risk_start"]
    assert found["inputs"] == pytest.approx(
        {"n": 1000, "d": 10, "L": 1, "sigma": 0.1, "eta": 0.5}
        | {"risk_start": 1, "risk_best": 1, "radius": 20**0.5}
    )
    bounds = found["bounds"]
    assert [x["vacuous"] for x in bounds.values()] == [True, True, False]
    assert bounds["theorem4"]["useful_from"] == 9231
    assert bounds["theorem4"]["paper_T"] == pytest.approx(460.517)
    assert bounds["sharp"]["cost"] == 2205 * 1000 * 999 / 10


@pytest.mark.parametrize("kind", ["table", "markdown", "latex"])
def test_a_printed_guarantee_is_rounded_up(cli, kind):
    # The values are 0.03157164... and 18.474104...: rounding to nearest would print less.
    flags = ["--n", 1000, "--sigma", 0.1, "--risk-best", 0.5, "--radius", 1, "--T", 500]
    exact = answer(cli, "rate", *flags)["bounds"]
    printed = cli("rate", *flags, "--format", kind).out
    row = next(line for line in printed.splitlines() if line.lstrip("| ").startswith("excess risk"))
    numbers = [float(word) for word in row.split() if word[0].isdigit()]
    for number, found in zip(numbers, exact.values(), strict=True):
        assert found["excess_risk"] <= number <= found["excess_risk"] * (1 + 1e-5)


def test_rate_imports_no_heavy_library():
    code = "import sys, boundkit; str(boundkit.rate(1000)); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numba", "scipy", "matplotlib", "sklearn"} & {*loaded.stdout.split()}


@pytest.mark.parametrize("text", ["1e6", "1_000_000", "1000000.0"])
def test_ways_to_type_a_million(cli, text):
    assert answer(cli, "rate", "--n", text)["inputs"]["n"] == 10**6


@pytest.mark.parametrize(
    ("flags", "failing", "condition"),
    [
        (["--n", 100], ["theorem4"], "sigma > 0"),
        (["--n", 2, "--sigma", 0.1], ["theorem4"], "n >= 3"),
        (["--n", 100, "--sigma", 0.1, "--eta", 1], ["theorem4"], "L*eta < 1"),
        (["--n", 100, "--sigma", 0.1, "--eta", 1.5], ["theorem3", "theorem4", "sharp"], "eta"),
    ],
)
def test_a_failed_condition_is_named_and_gives_no_number(cli, flags, failing, condition):
    for name, found in answer(cli, "rate", *flags)["bounds"].items():
        assert found["applies"] == (name not in failing)
        if name in failing:
            assert found.keys() == {"applies", "reason"}
            assert condition in found["reason"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("rate", "--n"),
        ("rate --n 1", "--n 1"),
        ("rate --n 10.5", "--n 10.5"),
        ("rate --n 1e400", "--n inf"),
        ("rate --n ten", "--n 'ten'"),
        ("rate --n 1,000", "--n comma"),
        ("rate --n 9 --sigma -1", "--sigma -1"),
        ("rate --n 9 --sigma nan", "--sigma nan"),
        ("rate --n 9 --sigma 2", "--sigma 2 --L"),
        ("rate --n 9 --risk-best 3", "--risk-best 3 --risk-start"),
        ("rate --n 9 --eta 0", "--eta 0"),
        ("rate --n 9 --T 0", "--T 0"),
        ("rate --n 9 --L 1e300", "--L 1e+300"),
        ("rate --n 9 --ridge 1", "--ridge --data"),
        ("show lemma2.sum --n 9 --schedule decay", "--schedule --T"),
        ("rate --n 9 --delta 2", "--delta 2"),
        ("rate --n 9 --schedule cosine --T 3", "--schedule cosine"),
        ("show lemma2.sum --n 9 --schedule decay --T 1e12", "--T"),
        ("rate --n 9:3", "--n 9:3"),
        ("rate --n 10:1e9:999 --d 1:1e9:999", "sweep"),
        ("rate --n 9 --plot figure.doc", "--plot"),
        ("rate --data absent.txt", "absent.txt"),
        ("solve --for n --target 0", "--target 0"),
        ("solve --for n --target 1 --n 5", "--n"),
        ("solve --for T --target 1", "--n"),
        ("show lemma1x", "lemma1x"),
        ("show lemma1c --n 9", "--delta --epsilon --loss-max"),
        ("show sgd.stability --n 9 --T 3", "--risk-sum"),
        ("show theorem3 --n 9", "theorem3.stability"),
    ],
)
def test_bad_input_gets_one_line(cli, line, named):
    done = cli(*line.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert all(word in done.err for word in named.split())


def test_a_sweep_equals_its_single_settings(cli):
    done = cli("rate", "--n", "1e2:1e4:3", "--sigma", "0,0.1", "--format", "csv")
    rows = [row for row in csv.DictReader(io.StringIO(done.out)) if row["bound"] == "sharp"]
    assert [(int(x["n"]), float(x["sigma"])) for x in rows] == [
        (n, sigma) for n in (100, 1000, 10000) for sigma in (0, 0.1)
    ]
    for row in rows:
        single = boundkit.rate(int(row["n"]), sigma=float(row["sigma"]))
        assert float(row["excess_risk"]) == single.bounds["sharp"].excess_risk


@pytest.mark.parametrize("n", ["1000", "100,1000"])
def test_plots(cli, tmp_path, n):
    assert cli("rate", "--n", n, "--plot", tmp_path / "a.png").status == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_notebook_display():
    assert "<table>" in boundkit.rate(1000)._repr_html_()
    assert "<math" in boundkit.show("lemma1b")._repr_html_()


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "tiny"
    path.write_text("+1 1:3 2:4\n-1 1:-3 2:-4\n+1 1:1\n-1 2:1\n")
    return path


def test_constants_from_a_file(cli, data):
    raw = answer(cli, "rate", "--data", data, "--ridge", 0.5)
    assert raw["inputs"]["L"] == pytest.approx(100 / 4 + 0.5)
    assert raw["data"]["by_construction"] == ["risk_start", "sigma"]
    unit = answer(cli, "rate", "--data", data, "--scale", "unit")
    assert (unit["inputs"]["L"], unit["assumed"]) == (1, ["radius"])
    assert "L" in unit["data"]["by_construction"]
    assert 0 < unit["data"]["gain"]["trained"] <= unit["data"]["gain"]["most"]
    for flag, value in ("--L", 1), ("--sigma", 0.1), ("--risk-start", 0.01):
        assert flag in cli("rate", "--data", data, flag, value).err


def test_no_theorem_covers_the_hinge_loss(cli, data):
    found = answer(cli, "rate", "--data", data, "--loss", "hinge")
    assert (found["inputs"]["L"], found["trivial"]) == (None, 0.25)
    assert all("Assumption 2" in x["reason"] for x in found["bounds"].values())


@pytest.mark.parametrize("name", ["theorem3", "theorem4", "sharp"])
@pytest.mark.parametrize(("unknown", "given"), [("n", {}), ("n", {"T": 5000}), ("T", {"n": 10**7})])
def test_solve_gives_the_least_integer_that_meets_the_target(cli, name, unknown, given):
    flags = [x for key, value in given.items() for x in (f"--{key}", value)]
    found = answer(
        cli, "solve", "--for", unknown, "--target", 0.05, "--bound", name, "--sigma", 0.1, *flags
    )
    before, at = boundkit.rate(
        sigma=0.1, **given, **{unknown: [found["value"] - 1, found["value"]]}
    )
    assert at.bounds[name].excess_risk <= 0.05 < before.bounds[name].excess_risk


def test_an_unreachable_target_says_what_can_be_reached(cli):
    done = cli("solve", "--for", "T", "--target", 0.01, "--n", 1000, "--format", "json")
    found = json.loads(done.out)
    assert (done.status, found["value"]) == (1, None)
    assert boundkit.solve("T", found["reachable"], n=1000).value
    assert boundkit.solve("T", 0.999 * found["reachable"], n=1000).value is None


@pytest.mark.parametrize("flag", ["--risk-best", "--radius"])
def test_a_best_model_that_the_data_rules_out_is_refused(cli, data, flag):
    flags = ["rate", "--data", data, "--ridge", 0.1, "--scale", "unit", flag]
    assert f"{flag} 0.001 contradicts" in cli(*flags, 0.001).err
    assert cli(*flags, {"--risk-best": 0.17, "--radius": 1.5}[flag]).status == 0


def test_sweeps_of_the_ridge_and_the_target(cli, data):
    rates = answer(cli, "rate", "--data", data, "--scale", "unit", "--ridge", "0.1,1")["rates"]
    assert [x["inputs"]["L"] for x in rates] == [1.1, 2]
    found = answer(cli, "solve", "--for", "n", "--target", "0.1,0.01", "--sigma", 0.1)
    assert [x["value"] for x in found["solutions"]] == [
        boundkit.solve("n", 0.1, sigma=0.1).value,
        2208,
    ]


def test_a_terminal_without_greek(tmp_path):
    (tmp_path / "σ.csv").write_text("a,label\n1,yes\n2,no\n")
    command = [sys.executable, "-m", "boundkit", "rate", "--data", "σ.csv", "--loss", "hinge"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)
    assert done.stdout.startswith(rb"\u03c3.csv")


@pytest.mark.parametrize("kind", ["table", "json", "csv", "markdown", "latex"])
@pytest.mark.parametrize(
    "line",
    [
        "rate --ridge 0.1",
        "rate --ridge 0,0.1",
        "solve --for n --target 0.1 --ridge 0.1",
        "solve --for n --target 0.1,0.2 --ridge 0.1",
    ],
)
def test_conditions_travel_with_the_number(cli, data, line, kind):
    printed = " ".join(cli(*line.split(), "--data", data, "--format", kind).out.split())
    assert "surrogate loss, not AUC" in printed
    assert "every pair of future rows" in printed


def test_a_sweep_over_sigma_says_what_each_excess_is_over(cli):
    printed = " ".join(cli("rate", "--n", 99, "--sigma", "0,0.1", "--radius", 2).out.split())
    assert "best model within distance 2" in printed
    assert "only if the minimiser is within distance 2" in printed


def test_a_bound_that_takes_only_the_radius_from_sigma_says_so(cli):
    found = answer(
        cli, "solve", "--for", "n", "--target", 0.1, "--sigma", 0.1, "--bound", "theorem3"
    )
    assert "Theorem 3 uses sigma only to bound the radius." in found["conditions"]
    assert "only to bound" not in cli("rate", "--n", 1000, "--sigma", 0.1).out


def test_a_bad_step_is_blamed_on_the_schedule(cli):
    done = cli("rate", "--n", 9, "--schedule", "0.1,-0.2")
    assert (done.status, "--schedule" in done.err, "--eta" in done.err) == (2, True, False)


@pytest.mark.parametrize("T", [2, 7, 50, 333, 1000, 4321])
def test_solve_for_sgd_finds_the_T_of_a_printed_bound(T):
    inputs = {"n": 10**5, "algorithm": "sgd"}
    target = boundkit.rate(T=T, **inputs).bounds["sharp"].excess_risk
    assert boundkit.solve("T", target, **inputs).value == T


@pytest.mark.parametrize(
    ("id", "differs"),
    [
        ("lemma2.optimization", "against any w"),
        ("lemma2.sum", "against any w"),
        ("lemma2.contraction", "each sample"),
        ("theorem4.excess_risk", "F_S(w_S)"),
        ("theorem4.rate", "F_S(w_S)"),
    ],
)
def test_a_weaker_form_is_not_called_the_printed_one(cli, id, differs):
    shown = answer(cli, "show", id)
    assert shown["edition"] != "printed"
    assert differs in shown["note"]
    assert "appendix rightly asks" in answer(cli, "show", "theorem3.excess_risk")["erratum"]


def test_delta_divides_the_bound_where_the_excess_is_never_negative(cli):
    found = answer(cli, "rate", "--n", 1e5, "--sigma", 0.1, "--delta", 0.05)
    best = found["bounds"][found["best"]]
    assert (
        20 * best["excess_risk"]
        <= found["confidence"]["excess_risk"]
        < 20.001 * best["excess_risk"]
    )
    refused = answer(cli, "rate", "--n", 1e5, "--delta", 0.05)["confidence"]
    assert (refused["excess_risk"], "sigma > 0" in refused["reason"]) == (None, True)
    assert "sigma > 0" in cli("rate", "--n", 99, "--sigma", "0,0.1", "--delta", "0.1,0.5").out


@pytest.mark.parametrize(("unknown", "given"), [("n", {}), ("T", {"n": 10**6})])
def test_solve_with_delta_meets_the_target_for_one_run(unknown, given):
    inputs = {"sigma": 0.1, "delta": 0.05, **given}
    least = boundkit.solve(unknown, 0.02, **inputs).value
    before, at = boundkit.rate(**inputs, **{unknown: [least - 1, least]}).to_dict()["rates"]
    assert at["confidence"]["excess_risk"] <= 0.02 < before["confidence"]["excess_risk"]
    convex = boundkit.solve(unknown, 0.9, delta=0.5, **given)
    assert (convex.value, convex.to_dict()["reachable"]) == (None, None)
    assert "sigma > 0" in convex.reason
