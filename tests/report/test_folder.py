"""Writing a report safely, and drawing one from a file."""

import copy
import errno
import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

from boundkit.api.report import draw_report, study_runner
from boundkit.checks.results import envelope, to_json, validated
from boundkit.report import markdown, page
from boundkit.report.render import blaming, compose
from boundkit.terms import InputError


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def refused(outcome, words):
    return outcome.status == 2 and outcome.err.count("\n") == 1 and words in outcome.err


def test_the_results_file_alone_gives_the_same_bytes(cli, drawn, tmp_path):
    (tmp_path / "copy.json").write_bytes((drawn / "results.json").read_bytes())
    assert cli("report", tmp_path / "copy.json", "--out", tmp_path / "again").status == 0
    assert contents(tmp_path / "again") == contents(drawn)


def test_results_are_strict_json_without_paths(tmp_path):
    study = {"file": tmp_path / "a.csv", "seed": np.int64(3)}
    results = envelope("check", "t", study, shares=np.array([np.inf, np.nan, 0.5]))
    read = json.loads(to_json(results), parse_constant=pytest.fail)
    assert read["study"] == {"file": "a.csv", "seed": 3} and read["shares"] == [None, None, 0.5]
    assert read["versions"]["numpy"] == np.__version__


def test_only_its_own_unchanged_files_are_removed(small, tmp_path):
    draw_report(small, tmp_path)
    tables = tmp_path / "tables"
    (tables / "mine.tex").write_bytes((tables / "mutants.tex").read_bytes())
    (tables / "stopping.tex").write_text("edited")
    (tmp_path / "notes.txt").write_text("mine")
    draw_report(small | {"mutants": [], "stopping": []}, tmp_path)
    left = {path.stem for path in tables.iterdir()}
    assert left == {"mine", "stopping", "verdicts", "sharpness"}
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["report.md", "results.json", "tables/verdicts.tex", "tables"])
def test_a_users_file_is_never_overwritten(small, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="`out`"):
        draw_report(small, tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("name", ["file", "file/below", "."])
def test_a_bad_folder_is_reported_before_the_work(tmp_path, name):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "report.md").write_text("mine")
    with pytest.raises(InputError, match="`out`"), study_runner(tmp_path / name):
        pytest.fail("the work began")


@pytest.mark.parametrize(
    ("blow", "seen"),
    [(OSError(errno.ENOSPC, "Disk full"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_while_writing_leaves_the_earlier_report(
    small, tmp_path, monkeypatch, blow, seen
):
    draw_report(small, tmp_path)
    before = contents(tmp_path)

    def sync(descriptor):
        if os.fstat(descriptor).st_size == len(to_json(changed)):  # the last file of the report
            raise blow

    changed = small | {"title": "Changed"}
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(seen):
        draw_report(changed, tmp_path)
    assert contents(tmp_path) == before


def test_ctrl_c_waits_until_the_new_report_is_whole(small, tmp_path, monkeypatch):
    changed, replace = small | {"title": "Changed"}, Path.replace
    draw_report(changed, tmp_path / "whole")
    draw_report(small, tmp_path / "out")

    def interrupted(source, target):
        signal.raise_signal(signal.SIGINT)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        draw_report(changed, tmp_path / "out")
    signal.signal(signal.SIGINT, handler)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not valid JSON"),
        (b'{"format_version": 1, "ki', "not valid JSON"),
        (b"\x89PNG\xff", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"accuracy": 0.9}', "not a boundkit results file"),
        (b"[1]", "not a boundkit results file"),
        (b'{"format_version": 2}', "format_version 2"),
        (b'{"format_version": 1, "kind": "figures"}', "its kind"),
        (b'{"format_version": 1, "kind": "verify"}', "title is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file_gets_one_line(cli, tmp_path, content, words):
    (tmp_path / "r.json").write_bytes(content)
    assert refused(cli("report", tmp_path / "r.json", "--out", tmp_path / "out"), words)


def test_a_damaged_record_gets_one_line(cli, small, tmp_path):
    del small["statements"][0]["formula"]
    (tmp_path / "r.json").write_text(json.dumps(small))
    assert refused(cli("report", tmp_path / "r.json", "--out", tmp_path), "'formula' is missing")
    assert refused(cli("report", tmp_path / "absent.json"), "cannot read")
    assert refused(cli("report", tmp_path / "r.json", "--workers", 2), "only with --replay")


def test_no_damage_to_a_field_escapes_as_another_error(small):
    def places(value):
        keys = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) else []
        for key in keys if value else []:
            yield value, key
            yield from places(value[key])

    results, refusals = copy.deepcopy(small | {"mutants": small["mutants"][:1]}), 0
    for holder, key in places(results):
        intact = holder[key]
        for holder[key] in (None, "x", 0, 10**400, [[]], {"a": 1}):
            try:
                with blaming("r.json"):
                    markdown.page(document := compose(validated(results, "r.json")), "")
                    page.page(document, {}, "")
            except InputError:
                refusals += 1
        holder[key] = intact
    assert refusals > 100
