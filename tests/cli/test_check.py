import json

import pytest

from boundkit.api.check import check, check_witness
from boundkit.api.replay import replay
from boundkit.terms import InputError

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


def test_a_free_constant_gets_a_floor_that_replays(cli):
    found = cli("check", "gap <= C*risk_start/n", "--budget", 40, "--witness", "w.json")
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


def test_conditions_that_nothing_meets_are_said_to_be_so():
    found = check("gap <= 0", where="n < 2", budget=50)
    assert (found.verdict, found.to_dict()["search"]["applicable"]) == ("inconclusive", 0)
    with pytest.raises(InputError, match="no witness"):
        found.save_witness("w.json")


def edited(tmp_path, **changes):
    witness = check(FALSE).witness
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
    assert "'seed' is missing" in done.err
