"""Replay, with a stand-in for the study of a kind."""

import hashlib
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from boundkit.api.replay import replay
from boundkit.api.report import read_results
from boundkit.checks.results import to_json
from boundkit.terms import InputError


@pytest.fixture
def stored(small, tmp_path, monkeypatch):
    """A results.json whose study gives the lengths of two files, a.csv and b.csv."""
    for name, content in (("a.csv", b"1"), ("b.csv", b"22")):
        (tmp_path / name).write_bytes(content)
        small["data"].append({"name": name, "sha256": hashlib.sha256(content).hexdigest()})
    small["data"].append({"name": "toy", "sha256": "0", "bundled": True})

    def rerun(results, *, data, runner, library):
        sizes = [float(path.stat().st_size) for path in data]
        papers = [{"id": x.id, "file": x.file, "fingerprint": "0"} for x in library.own]
        return read_results(small | {"sizes": sizes, "timings": 2.0, "papers": papers})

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


def test_other_words_and_new_keys_are_listed_and_are_no_difference(stored, small, tmp_path):
    stored(checks=[small["checks"][0] | {"summary": "In other words."}, *small["checks"][1:]])
    content = json.loads((tmp_path / "results.json").read_text())
    del content["sizes"]
    outcome = replay(content, data=["a.csv", "b.csv"])
    assert outcome.agrees and not outcome.identical
    assert outcome.reworded == ("checks[0].summary", "sizes") and "sizes" in str(outcome)


def test_a_paper_is_loaded_only_when_the_user_names_it(cli, stored, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from boundkit import Statement, symbols as s\n"
        "open('loaded', 'w').close()\n"
        "bound = Statement('mine', 'Mine', 'Theorem 1', s.stability, s.T / s.n)\n"
    )
    stored(papers=[{"id": "mine", "file": "mine.py", "fingerprint": "0"}])
    assert "the study used mine.py; read it, then give it with --paper" in cli(*COMMAND).err
    assert cli("report", "results.json").status == 0 and not (tmp_path / "loaded").exists()
    assert "--data b.csv --paper mine.py" in (tmp_path / "out" / "report.md").read_text("utf-8")
    assert "identical" in cli(*COMMAND, "--paper", "mine.py").out


def test_the_data_must_be_the_same(cli, stored, tmp_path):
    assert "the study read a.csv; give each with --data" in cli(*COMMAND[:-2]).err
    (tmp_path / "a.csv").write_bytes(b"9")
    assert "a.csv is not a file that the study read" in cli(*COMMAND).err


@pytest.mark.parametrize("data", ["b.csv", Path("b.csv")])
def test_one_file_needs_no_list(stored, data):
    with pytest.raises(InputError, match=r"the study read a\.csv;"):
        replay("results.json", data=data)


def test_a_replay_cannot_overwrite_what_it_is_compared_with(cli, stored):
    assert "holds the results being replayed" in cli(*COMMAND, "--out", ".").err
