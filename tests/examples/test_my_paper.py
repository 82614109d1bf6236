"""The example paper, copied out of the checkout, in each of the five commands."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "examples" / "my_paper.py", tmp_path)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        done = cli(*arguments, "--paper", "my_paper.py")
        assert done.status == 0, done.err
        return json.loads(done.out) if "json" in arguments else done.out

    return command


def test_show_tells_the_proved_from_the_unproved(run):
    listed = run("show", "--format", "json")["statements"]
    assert [x["status"] for x in listed] == ["yours, proved", "yours, unproved"]


def test_rate_and_solve_take_its_parameter(run):
    bounds = run("rate", "--n", 1e5, "--T", 3000, "--format", "json")["bounds"]
    assert bounds["mine.excess_risk"]["proved"]
    assert 1 < bounds["mine.excess_risk"]["excess_risk"] / bounds["theorem3"]["excess_risk"] < 2
    solved = run("solve", "--for", "n", "--target", 0.2, "--set", "kappa=30", "--format", "json")
    at = run("rate", "--n", solved["value"], "--set", "kappa=30", "--format", "json")
    assert solved["bound"]["excess_risk"] == at["bounds"]["mine.excess_risk"]["excess_risk"] <= 0.2


def test_check_searches_its_conjecture(run):
    found = run("check", "mine.stability", "--budget", 200, "--format", "json")
    assert 0 < found["share"] < 1


def test_verify_runs_on_two_workers_and_replays(run):
    Path("study.toml").write_text('evidence = ["certificate"]\nstatements = ["mine.excess_risk"]\n')
    run("verify", "study.toml", "--workers", 2)
    (statement,) = json.loads(Path("out/results.json").read_text("utf-8"))["statements"]
    assert (statement["id"], statement["verdict"]) == ("mine.excess_risk", "proved")
    assert "agrees" in run("report", "out", "--replay", "--out", "again")
