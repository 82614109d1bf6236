"""Replay, with a stand-in for the study of a kind."""

import hashlib
import json
import sys
from types import SimpleNamespace

import pytest

from boundkit.api.replay import replay
from boundkit.checks.results import to_json


@pytest.fixture
def stored(small, tmp_path, monkeypatch):
    """A results.json whose study gives the lengths of two files, a.csv and b.csv."""
    for name, content in (("a.csv", b"1"), ("b.csv", b"22")):
        (tmp_path / name).write_bytes(content)
        small["data"].append({"name": name, "sha256": hashlib.sha256(content).hexdigest()})
    small["data"].append({"name": "toy", "sha256": "0", "bundled": True})

    def rerun(results, *, data, runner):
        return small | {"sizes": [float(path.stat().st_size) for path in data], "timings": 2.0}

    def store(**changes):
        (tmp_path / "results.json").write_text(to_json(small | {"sizes": [1.0, 2.0]} | changes))

    monkeypatch.setitem(sys.modules, "boundkit.api.verify", SimpleNamespace(replay=rerun))
    monkeypatch.chdir(tmp_path)
    store()
    return store


COMMAND = ("report", "results.json", "--replay", "--data", "b.csv", "--data", "a.csv")


def test_a_replay_agrees_and_writes_its_own_report(cli, stored, tmp_path):
    outcome = cli(*COMMAND)
    assert outcome.status == 0 and "identical" in outcome.out
    assert json.loads((tmp_path / "out" / "results.json").read_text())["sizes"] == [1, 2]
    command = "boundkit report results.json --replay --out replayed --data a.csv --data b.csv\n"
    assert command in (tmp_path / "out" / "report.md").read_text("utf-8")


def test_one_flag_takes_several_files(cli, stored):
    assert cli("report", "results.json", "--replay", "--data", "b.csv", "a.csv").status == 0
    assert "not also a.csv" in cli("report", "results.json", "a.csv", "--replay").err


def test_other_numbers_are_named_with_the_versions_that_changed(cli, stored):
    stored(sizes=[1.0, 2.001], versions={"numpy": "0.1"})
    outcome = cli(*COMMAND)
    assert outcome.status == 1
    assert "sizes[1]: was 2.001, now 2.0" in outcome.out and "numpy 0.1 to" in outcome.out


@pytest.mark.parametrize(
    ("changes", "agrees"),
    [
        ({"sizes": [1 + 1e-12, 2.0]}, True),
        ({"sizes": [1.0]}, False),
        ({"sizes": [None, 2.0]}, False),
        ({"passed": False}, False),
        ({"extra": 1}, False),
    ],
)
def test_only_rounding_is_forgiven(stored, changes, agrees):
    stored(**changes)
    outcome = replay("results.json", data=["a.csv", "b.csv"])
    assert (outcome.agrees, outcome.identical) == (agrees, False)


def test_the_data_must_be_the_same(cli, stored, tmp_path):
    assert "the study read a.csv; give each with --data" in cli(*COMMAND[:-2]).err
    (tmp_path / "a.csv").write_bytes(b"9")
    assert "a.csv is not a file that the study read" in cli(*COMMAND).err


def test_a_replay_cannot_overwrite_what_it_is_compared_with(cli, stored):
    assert "holds the results being replayed" in cli(*COMMAND, "--out", ".").err
