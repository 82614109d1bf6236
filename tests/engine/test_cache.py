"""Compilation, as a new process meets it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit

RISK = """
from boundkit.api.train import Problem, empirical_risk
print(empirical_risk(Problem("auc", "square"), [[1], [0]], [1, 0], [3]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME places the user's cache")
def test_kernels_are_cached_for_a_user_who_cannot_write_to_the_package(tmp_path):
    package, unwanted = tmp_path / "boundkit", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(boundkit.__file__).parent, package, ignore=unwanted)
    kernels = package / "engine" / "kernels"
    (kernels / "__pycache__").touch()  # a file in the folder's place stops even the superuser
    (tmp_path / "blocked").touch()

    def compiles(cache):
        variables = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        variables["XDG_CACHE_HOME"] = str(tmp_path / cache)
        command = [sys.executable, "-c", RISK]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.stdout == "2.0\n", done.stderr
        return "compiling" in done.stderr

    assert compiles("cache")
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 2  # the square loss and its loop
    assert not compiles("cache")
    with (kernels / "lanes.py").open("a") as file:
        file.write("# numba alone would not notice this\n")
    assert compiles("cache")
    assert compiles("blocked")
