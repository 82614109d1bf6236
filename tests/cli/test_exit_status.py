"""Only a failed claim has status 1."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

from boundkit.cli.program import COMMANDS
from boundkit.terms import WorkerCrash

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")


def boundkit(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-m", "boundkit", *arguments], text=True, **options)


def raising(monkeypatch, name, error):
    def callback(**options):
        raise error

    command = import_module(f"boundkit.cli.{name}").command
    monkeypatch.setattr(command, "callback", callback)
    monkeypatch.setattr(command, "params", [x for x in command.params if not x.required])


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    "error", [KeyError("x"), SystemExit(1), SystemExit(0), EOFError(), MemoryError(), OSError("x")]
)
def test_a_crash_has_its_own_status_and_a_traceback(cli, monkeypatch, name, error):
    raising(monkeypatch, name, error)
    outcome = cli(name)
    assert outcome.status == 70 and type(error).__name__ in outcome.err
    assert outcome.err.endswith("boundkit: crashed, so there is no verdict\n")


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (WorkerCrash("try fewer `workers`"), 70, "try fewer --workers"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(28, "Full"), 2, "[Errno 28] Full"),
    ],
)
def test_other_ends_get_one_line(cli, monkeypatch, error, status, line):
    raising(monkeypatch, "verify", error)
    outcome = cli("verify")
    assert (outcome.status, outcome.err.strip()) == (status, f"boundkit: {line}")


@pytest.mark.parametrize("library", ["numpy", "click", "sympy"])
def test_a_library_that_cannot_be_imported_is_a_crash(tmp_path, library):
    (tmp_path / f"{library}.py").write_text("raise ImportError('half installed')")
    outcome = boundkit("show", cwd=tmp_path)
    assert outcome.returncode == 70 and "half installed" in outcome.stderr


@posix
@pytest.mark.parametrize("arguments", [[], ["--help"], ["--version"], ["rate", "-h"], ["show"]])
def test_a_reader_may_leave(closed_pipe, arguments):
    outcome = boundkit(*arguments, stdout=closed_pipe)
    assert (outcome.returncode, outcome.stderr) == (141, "")


@posix
def test_a_message_that_nobody_reads_does_not_change_the_status(closed_pipe):
    assert boundkit("nonsense", stderr=closed_pipe).returncode == 2
