"""Writing a report safely, and drawing one from a file."""

import copy
import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from boundkit.api.report import draw_report, read_results, study_runner
from boundkit.checks.results import to_json, versions
from boundkit.report import markdown, page
from boundkit.report.render import compose
from boundkit.terms import InputError


def contents(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and p.name != ".boundkit-lock"]
    return {str(p.relative_to(folder)): p.read_bytes() for p in files}


def refused(outcome, words):
    return outcome.status == 2 and outcome.err.count("\n") == 1 and words in outcome.err


def test_the_results_file_alone_gives_the_same_bytes(cli, drawn, tmp_path):
    (tmp_path / "copy.json").write_bytes((drawn / "results.json").read_bytes())
    assert cli("report", tmp_path / "copy.json", "--out", tmp_path / "again").status == 0
    assert contents(tmp_path / "again") == contents(drawn)


def test_results_are_strict_json_without_paths(tmp_path):
    study = {"file": tmp_path / "a.csv", "seed": np.int64(3)}
    results = {"study": study, "versions": versions(), "shares": np.array([np.inf, np.nan, 0.5])}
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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("results.json", '{"format_version": 1, "loss": 0.25}'),
        ("results.json", '{"format_version": 1, "kind": "verify", "study": {}, "versions": {}}'),
        ("results.json", '{"mine": 1, "theirs": RESULTS}'),
        ("report.md", "Figure 2: Drawn by boundkit"),
        ("report.html", "<p>Drawn by boundkit</p>"),
        ("tables/verdicts.tex", "Drawn by boundkit"),
    ],
)
def test_nor_is_one_that_only_looks_like_ours(small, tmp_path, name, content):
    content = content.replace("RESULTS", to_json(small)).encode()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="which boundkit did not write"):
        draw_report(small, tmp_path)
    assert contents(tmp_path) == {name: content}


def test_every_file_of_a_report_is_known_again(results, drawn):
    before = contents(drawn)
    draw_report(results, drawn)
    assert contents(drawn) == before and {"figures", "tables"} <= {x.name for x in drawn.iterdir()}


def test_a_folder_has_one_writer_at_a_time(small, tmp_path):
    (tmp_path / "r.json").write_text(to_json(small))
    out = tmp_path / "out"
    command = [sys.executable, "-m", "boundkit", "report", tmp_path / "r.json", "--out", out]
    with study_runner(out), ThreadPoolExecutor() as threads:
        other = subprocess.run(command, capture_output=True, text=True)
        assert other.returncode == 2 and "is in use by another run" in other.stderr
        with pytest.raises(InputError, match="is in use by another run"):
            threads.submit(draw_report, small, out / ".." / "out").result()
        assert not contents(out)
    with ThreadPoolExecutor() as threads:
        assert threads.submit(draw_report, small, out).result().exists()


@pytest.mark.parametrize("stuck", ["verdicts.tex", "report.md", "results.json", "stopping.tex"])
def test_a_file_that_cannot_be_replaced_leaves_the_earlier_report(
    small, tmp_path, monkeypatch, stuck
):
    """As on Windows, while another program has the file open."""
    draw_report(small | {"mutants": []}, tmp_path)
    before = contents(tmp_path)

    def refusing(act):
        def attempt(*paths, **options):
            if paths[-1].name == stuck:
                raise PermissionError(errno.EACCES, "In use")
            return act(*paths, **options)

        return attempt

    monkeypatch.setattr(Path, "replace", refusing(Path.replace))
    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink))
    with pytest.raises(InputError, match="cannot be written: In use"):
        draw_report(small | {"title": "Changed", "stopping": []}, tmp_path)
    assert contents(tmp_path) == before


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
    assert refused(cli("report", tmp_path / "r.json", "--out", tmp_path), "formula is missing")
    assert refused(cli("report", tmp_path / "absent.json"), "cannot read")
    assert refused(cli("report", tmp_path / "r.json", "--workers", 2), "only with --replay")


def test_a_fault_in_the_drawing_is_not_blamed_on_the_file(cli, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "page", lambda *_: {}["absent"])
    outcome = cli("report", drawn, "--out", tmp_path)
    assert outcome.status == 70 and "KeyError" in outcome.err and "damaged" not in outcome.err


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
                markdown.page(document := compose(read_results(results)), "")
                page.page(document, {}, "")
            except InputError:
                refusals += 1
        holder[key] = intact
    assert refusals > 100
