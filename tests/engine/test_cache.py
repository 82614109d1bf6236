"""Nothing that happens to the cache of compiled kernels makes a run fail."""

import errno
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import boundkit
from boundkit.engine.kernels import cache
from boundkit.engine.kernels.compiling import entry

RISK = """
from boundkit import Problem, empirical_risk
print(empirical_risk(Problem("pointwise", "square"), [[1], [-1]], [1, 0], [3]))
"""
RUNS = """
import boundkit
for run in (boundkit.rcd, boundkit.gd, boundkit.sgd):
    print(run([[1.0], [0.0]], [1, 0], loss="square", eta=0.5, steps=400).last.round(9))
"""


def double(x):
    return 2 * x


def compiles(x=1.5):
    """Whether a kernel that has nothing in memory, as in a new process, has to be compiled."""
    kernel = entry(double)
    assert repr(kernel(x)) == repr(2 * x)
    return bool(kernel.stats.cache_misses)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:999] + bytes(500) + b[1499:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again(folder, damage):
    assert compiles()
    for path in folder.rglob("*.nb?"):
        path.write_bytes(damage(path.read_bytes()))
    assert compiles()
    assert not compiles()


def test_one_signature_never_gets_the_code_of_another(folder):
    """Exchanged files are the worst that racing processes could leave."""
    assert compiles(1.5) and compiles(3)
    first, second = folder.rglob("*.nbc")
    contents = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(contents)
    assert compiles(1.5) and compiles(3)
    assert not compiles(1.5) and not compiles(3)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing(folder, monkeypatch, code):
    def refuse(path, contents):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert compiles() and compiles()


def test_a_folder_that_goes_away_after_the_import(folder):
    kernel = entry(double)
    shutil.rmtree(folder)
    folder.touch()
    assert kernel(4) == 8


def test_a_change_in_any_source_file_is_noticed(folder, monkeypatch):
    assert {"vectors.py", "plan.py"} <= {path.name for path in cache._SOURCES}
    assert compiles() and not compiles()
    monkeypatch.setattr(cache, "_SOURCE_HASH", "another")
    assert compiles()


@pytest.mark.parametrize("collecting", [False, True])
def test_compiling_leaves_the_garbage_collector_as_it_was(folder, collecting):
    (gc.enable if collecting else gc.disable)()
    assert compiles() and gc.isenabled() == collecting
    with pytest.raises(numba.TypingError):
        entry(double)(None)
    assert gc.isenabled() == collecting
    gc.enable()


def python(code, cwd=None, **variables):
    inherited = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True
    )


def test_runs_need_no_compiler():
    done = python(RUNS, NUMBA_DISABLE_JIT="1")
    assert (done.stdout, done.stderr) == ("[1.]\n" * 3, "")


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME places the user's cache")
def test_kernels_are_cached_for_a_user_who_cannot_write_to_the_package(tmp_path):
    package, unwanted = tmp_path / "boundkit", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(boundkit.__file__).parent, package, ignore=unwanted)
    # A file in the folder's place stops even the superuser.
    (package / "engine" / "kernels" / "__pycache__").touch()
    (tmp_path / "blocked").touch()

    def announces(cache):
        done = python(RISK, tmp_path, XDG_CACHE_HOME=str(tmp_path / cache))
        assert done.stdout == "4.0\n", done.stderr
        return "compiling" in done.stderr

    assert announces("cache")
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 3  # the loss, its sum, their loop
    assert not announces("cache")
    assert announces("blocked")
