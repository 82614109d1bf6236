import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest
from flint import ctx

from boundkit.api.check import check, check_witness
from boundkit.api.display import FORMATS
from boundkit.api.replay import replay
from boundkit.terms import InputError

STORED = Path(__file__).parent / "stored_check"
FALSE = "stability <= 2*L*eta**2*T*risk_sum/(n**2*d)"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_false_claim_is_refuted_and_its_witness_replays(cli, tmp_path):
    found = cli("check", FALSE, "--format", "json")
    answer = json.loads(found.out)
    assert (found.status, answer["verdict"]) == (1, "refuted")
    assert [file.name for file in tmp_path.iterdir()] == [answer["witness_file"]]
    again = cli("check", "--replay", answer["witness_file"], "--format", "json")
    assert again.status == 1
    assert json.loads(again.out)["problem"] == answer["problem"]


def test_a_true_claim_is_inconclusive_and_leaves_no_file(cli, tmp_path):
    found = cli("check", "-risk_start <= -risk", "--budget", "1e2", "--algorithm", "gd")
    assert found.status == 0
    assert "no proof" in " ".join(found.out.split())
    assert not list(tmp_path.iterdir())


def test_a_free_constant_gets_a_lower_bound_that_replays(cli):
    options = ("--where", "n <= 1000, T <= 10", "--budget", 40, "--witness", "w.json")
    found = cli("check", "gap <= C*risk_start/n", *options)
    replayed = check_witness("w.json")
    assert (found.status, replayed.verdict) == (0, "inconclusive")
    assert replayed.constant > 1
    assert replayed.witness["constant"] in found.out


@pytest.mark.parametrize("arguments", [[FALSE], ["gd.stability", "--budget", 20]])
def test_the_report_is_written_and_its_study_replays(cli, tmp_path, arguments):
    cli("check", *arguments, "--out", "report")
    assert {"results.json", "report.html", "report.md"} <= {
        x.name for x in tmp_path.glob("report/*")
    }
    assert replay("report").identical


def test_every_format_shows_both_sides():
    found = check(FALSE, where="n >= 10")
    problem = found.to_dict()["problem"]
    assert float(problem["left"]) / float(problem["right"]) == pytest.approx(found.share, rel=1e-4)
    for text in (*map(found.format, ("table", "markdown", "latex", "json")), found._repr_html_()):
        assert all(problem[side].split("e")[0] in text for side in ("left", "right"))


# True for losses of one point, where the replaced point has weight 1/n. In a pair it has 2/n.
ONE_POINT = "stability <= 8*L*eta^2*risk_start/n^2"


def test_every_format_names_the_class_of_problems(tmp_path):
    bounded = check("gap <= C*risk_start/n", where="n <= 10", budget=10, out="report")
    unbroken = check("risk <= risk_start", budget=20, assume="strongly-convex")
    refuted = refutation()
    for found in (refuted, bounded, unbroken, check_witness(refuted.save_witness("w.json"))):
        texts = [*map(found.format, FORMATS), found._repr_html_(), repr(found)]
        assert all("convex pairwise losses" in " ".join(text.split()) for text in texts)
    assert "strongly convex" in unbroken.to_dict()["problem_class"]
    for name in ("report.html", "report.md"):
        assert "pairwise losses" in (tmp_path / "report" / name).read_text()


def test_a_bound_for_losses_of_one_point_is_refuted_only_for_pairs(cli):
    options = ("--where", "T = 1", "--algorithm", "gd", "--budget", 300)
    pairs, points = (cli("check", ONE_POINT, *options, *flag) for flag in ([], ["--pointwise"]))
    assert (pairs.status, points.status) == (1, 0)
    assert "--pointwise" in pairs.out
    assert "pointwise losses" in points.out and "pairwise" not in points.out


def test_a_pointwise_witness_replays_and_a_pairwise_one_does_not_stand_for_it(tmp_path):
    found = check("stability <= 0", pointwise=True, algorithm="sgd")
    assert found.witness["problem"]["algorithm"] == "pointwise-sgd"
    assert check_witness(found.save_witness("w.json")).verdict == "refuted"
    witness = check(ONE_POINT, where="T = 1").witness
    witness["claim"]["pointwise"] = True
    (tmp_path / "w.json").write_text(json.dumps(witness))
    assert "needs a loss of one point" in check_witness("w.json").to_dict()["summary"]


@pytest.mark.parametrize(
    "where",
    ["eta = 3/L", "eta*L > 1", "n < 2", "T > 5, T <= 5", "sigma = 2*L", "n + T < 3", "n > 1e13"],
)
def test_a_class_with_no_problem_to_search_is_bad_input(cli, where):
    found = cli("check", "gap <= 0", "--where", where, "--budget", 40)
    assert (found.status, found.out, found.err.count("\n")) == (2, "", 1)
    assert "empty" in found.err


def test_a_side_with_no_value_is_inconclusive():
    found = check("sqrt(risk - 2*risk_start)^2 >= 0", budget=50)
    assert (found.verdict, found.to_dict()["search"]["applicable"]) == ("inconclusive", 0)
    with pytest.raises(InputError, match="no witness"):
        found.save_witness("w.json")


def test_threads_leave_the_precision_as_it_was_and_get_the_same_answers():
    def answer(seed):
        return check("gap <= risk_start/n", seed=seed % 2, where="T = 1").to_dict()

    with ctx.workprec(20), ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, range(4)))
        assert ctx.prec == 20
    assert answers == [answer(0), answer(1)] * 2


def test_files_of_format_1_confirm_draw_and_replay(cli, tmp_path):
    """Version 0.1.0 wrote them."""
    assert check_witness(STORED / "witness.json").verdict == "refuted"
    assert cli("report", STORED / "results.json", "--out", "drawn").status == 0
    assert "8898" in (tmp_path / "drawn" / "report.md").read_text()
    assert replay(STORED).differences == ()


@cache
def refutation():
    return check(FALSE)


def edited(tmp_path, **changes):
    witness = refutation().witness
    for key, value in changes.items():
        parts = (witness, witness["claim"], witness["problem"])
        next(part for part in parts if key in part)[key] = value
    (tmp_path / "w.json").write_text(json.dumps(witness))
    return "w.json"


@pytest.mark.parametrize(
    "changes", [{"eta": "2"}, {"text": "theorem3.stability"}, {"algorithm": "sgd"}]
)
def test_a_file_that_is_no_counterexample_is_not_believed(cli, tmp_path, changes):
    found = cli("check", "--replay", edited(tmp_path, **changes))
    assert found.status == 0
    assert "no counterexample" in found.out


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2}, "format_version 2"),
        ({"kind": "check"}, "not a witness"),
        ({"chances": ["0.5", "0.6"]}, "add up to 1"),
        ({"eta": 0.5}, "exact number"),
        ({"eta": "1e999999999"}, "exact number"),
        ({"eta": "1/0"}, "exact number"),
        ({"losses": []}, "damaged"),
        ({"problem": None}, "damaged"),
        ({"n": 10**11}, "terms"),
        (
            {"losses": [[{"hessian": [["-1"]], "centre": ["0"], "floor": "0"}] * 2] * 2},
            "nonnegative",
        ),
    ],
)
def test_a_damaged_file_gets_one_line(cli, tmp_path, changes, cause):
    found = cli("check", "--replay", edited(tmp_path, **changes))
    assert (found.status, found.out, found.err.count("\n")) == (2, "", 1)
    assert cause in found.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "CLAIM"),
        ([FALSE, "--replay", "w.json"], "--replay"),
        (["--replay", "absent.json"], "cannot read"),
        (["stabilty <= 1"], "did you mean stability"),
        ([FALSE, "--where", "m > 2"], "--where has the unknown name"),
        ([FALSE, "--budget", "0"], "--budget"),
        ([FALSE, "--seed", "-1"], "--seed"),
        ([FALSE, "--witness", "absent/w.json"], "--witness"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    found = cli("check", *arguments)
    assert (found.status, found.out, found.err.count("\n")) == (2, "", 1)
    assert cause in found.err


def test_a_witness_never_replaces_another_kind_of_file(cli, tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    done = cli("check", "stability <= 0", "--witness", tmp_path / "data.csv")
    assert (done.status, (tmp_path / "data.csv").read_text()) == (2, "mine")


def test_a_replay_of_a_damaged_search_gets_one_line(cli, tmp_path):
    cli("check", "stability <= 0", "--out", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    del results["study"]["seed"]
    (tmp_path / "cut.json").write_text(json.dumps(results))
    done = cli("report", tmp_path / "cut.json", "--replay", "--out", tmp_path / "again")
    assert done.status == 2
    assert "seed is missing" in done.err


def test_an_open_claim_on_sgd_says_which_iterate_it_is_about():
    def summary(**options):
        return check("risk <= 9*risk_sum + exp(T)*risk_start", algorithm="sgd", budget=5, **options)

    assert "averaged iterate" in summary().to_dict()["summary"]
    assert "averaged iterate" not in summary(output="average").to_dict()["summary"]


def test_report_sends_a_witness_to_check(cli):
    done = cli("report", STORED / "witness.json", "--out", "drawn")
    assert done.status == 2 and "check --replay" in done.err
