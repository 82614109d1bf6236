import os
import runpy
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from pydantic import BaseModel
from threadpoolctl import threadpool_info

from boundkit.api.progress import progress_bar
from boundkit.checks import workers
from boundkit.checks.jobs import Job, Runner, discard_jobs, run_jobs, seed_for

calls = []


def total(values, scale=1):
    calls.append(scale)
    return np.sum(values) * scale


def threads():
    return [library["num_threads"] for library in threadpool_info()]


@pytest.fixture
def runner(tmp_path):
    calls.clear()
    return Runner(tmp_path / "jobs", workers=1)


def test_dear_jobs_run_first_and_values_keep_the_given_order(runner):
    seen = []
    jobs = [Job(f"c{k}", total, {"values": [1, 2], "scale": k}, cost=k) for k in (1, 3, 2)]
    values = run_jobs(jobs, Runner(workers=1, progress=lambda *state: seen.append(state)))
    assert list(values.items()) == [("c1", 3), ("c3", 9), ("c2", 6)]
    assert calls == [3, 2, 1]
    assert seen == [(0, 6), (3, 6), (5, 6), (6, 6)]


def test_a_saved_job_is_reused_only_for_the_same_work(runner, monkeypatch):
    def run(values, scale=1):
        return run_jobs([Job("a", total, {"values": values, "scale": scale})], runner)["a"]

    data = np.arange(5000.0)
    assert run(data) == run(data.copy()) and len(calls) == 1
    assert run(data, scale=2) == 2 * data.sum() and len(calls) == 2
    data[2500] = 0
    assert run(data) == data.sum() and len(calls) == 3
    monkeypatch.setattr(workers, "fingerprint", lambda: "another version")
    assert run(data) == data.sum() and len(calls) == 4


def test_the_fingerprint_covers_versions_and_the_studies_in_the_package(tmp_path):
    (tmp_path / "default.toml").write_text("trials = 1")
    seen = {workers.source_hash(tmp_path, {"numpy": version}) for version in ("2.0", "2.0", "2.1")}
    (tmp_path / "default.toml").write_text("trials = 2")
    assert len(seen | {workers.source_hash(tmp_path, {"numpy": "2.0"})}) == 3


@pytest.mark.parametrize("damage", ["", '{"value": 1', "[]", '{"value": null}', "\n4"])
def test_a_damaged_job_is_computed_again(runner, damage):
    jobs = [Job("a", total, {"values": [1, 2]})]
    run_jobs(jobs, runner)
    next(runner.folder.iterdir()).write_text(damage)
    assert run_jobs(jobs, runner) == {"a": 3}


def test_fresh_and_resumed_values_have_the_same_form(runner):
    jobs = [Job("a", dict, {"pair": (1, 0.1 + 0.2), "array": np.array([np.nan, 1e-320])})]
    wanted = {"a": {"pair": [1, 0.1 + 0.2], "array": [None, 1e-320]}}
    assert run_jobs(jobs, runner) == run_jobs(jobs, runner) == wanted


class Measured(BaseModel):
    mean: float
    high: float | None
    steps: tuple[int, ...] = ()


def measured(scale) -> list[Measured]:
    calls.append(scale)
    return [Measured(mean=0.1 * scale, high=np.inf, steps=(1, 2))]


def test_a_value_is_rebuilt_by_its_return_annotation(runner):
    jobs = [Job("a", measured, {"scale": 3})]
    wanted = {"a": [Measured(mean=0.1 * 3, high=None, steps=(1, 2))]}
    assert run_jobs(jobs, runner) == run_jobs(jobs, runner) == wanted and len(calls) == 1


PAPER = """
from dataclasses import dataclass
import sympy
from boundkit import Statement, symbols
from boundkit.algorithms import RCD
import helper

SHIFT = 1

@dataclass(frozen=True)
class Own(RCD):
    name = "own"
    rate: int = 2

    def step(self):
        return helper.twice(self.rate + SHIFT) + 100

right = 7 / sympy.Symbol("n", positive=True) + sympy.Function("f", real=True)(sympy.Dummy("j"))
bound = Statement("mine", "Mine", "Theorem 1", symbols.gap, right, algorithms=(Own(),))
paper = {"bound": bound, "names": {"u", "v", "w"}}
"""
HELPER = "def twice(x):\n    return 2 * x\n"


def stepped(paper):
    calls.append(paper)
    return paper["bound"].algorithms[0].step()


@pytest.fixture
def paper_file(tmp_path, monkeypatch):
    (tmp_path / "paper.py").write_text(PAPER)
    (tmp_path / "helper.py").write_text(HELPER)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "paper.py"
    sys.modules.pop("helper", None)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("paper.py", "+ 100", "+ 101"),
        ("paper.py", "SHIFT = 1", "SHIFT = 2"),
        ("paper.py", "Own()", "Own(rate=3)"),
        ("paper.py", "7 /", "8 /"),
        ("paper.py", "positive", "real"),
        ("helper.py", "2 * x", "3 * x"),
    ],
)
def test_a_saved_job_does_not_outlive_a_users_code(runner, paper_file, name, old, new):
    def run():
        run_jobs([Job("a", stepped, {"paper": runpy.run_path(paper_file)["paper"]})], runner)
        return len(calls)

    assert run() == run() == 1
    edited = paper_file.with_name(name)
    edited.write_text(edited.read_text().replace(old, new))
    assert run() == 2


def test_a_users_code_has_one_digest_in_every_process(paper_file):
    program = (
        "import runpy; from boundkit.checks.digest import digest;"
        "from boundkit.api.papers import BUILT_IN;"
        "print(digest([BUILT_IN, runpy.run_path('paper.py')['paper']]))"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            cwd=paper_file.parent,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(printed) == 1


def test_a_failing_job_raises_its_error_and_keeps_the_finished_ones(runner):
    jobs = [Job("a", total, {"values": [1]}), Job("b", total, {"values": [None]})]
    with pytest.raises(TypeError):
        run_jobs(jobs, runner)
    assert run_jobs(jobs[:1], runner) == {"a": 1} and len(calls) == 2


def test_a_failure_among_many_waiting_jobs_is_the_only_error(monkeypatch):
    errors = []
    monkeypatch.setattr(threading, "excepthook", errors.append)
    with pytest.raises(ZeroDivisionError):
        list(workers.run([partial(bytes, 1)] * 6 + [partial(divmod, 1, 0)] * 200, 2, None))
    assert not errors


def test_an_error_as_a_job_reaches_its_worker_is_not_taken_for_a_death():
    class Fragile:
        def __reduce__(self):
            return int, ("no number",)

    with pytest.raises(ValueError, match="no number"):
        run_jobs([Job(name, dict, {"x": Fragile()}) for name in "ab"], Runner(workers=2))


def test_a_job_has_one_blas_thread(runner):
    assert set(run_jobs([Job("a", threads)], runner)["a"]) == {1}


def test_discarding_spares_other_files(runner):
    run_jobs([Job("a", total, {"values": [1]})], runner)
    (runner.folder / "notes.txt").write_text("mine")
    discard_jobs(runner.folder)
    assert [path.name for path in runner.folder.iterdir()] == ["notes.txt"]


def test_jobs_need_distinct_names():
    with pytest.raises(ValueError, match="same name"):
        run_jobs([Job("a", dict), Job("a", list)])


def test_seeds_depend_on_the_seed_and_the_name_alone():
    seeds = [seed_for(seed, name) for seed in (1, 11, 1) for name in ("1a", "a")]
    assert seeds[:2] == seeds[4:] and len(set(seeds)) == 4
    assert all(0 <= seed < 2**63 for seed in seeds)


def test_the_time_left_ignores_resumed_work(monkeypatch, capsys):
    now = 1
    monkeypatch.setattr(time, "monotonic", lambda: now)
    calls = [(7, 50, 100), (10, 51, 100), (37, 60, 100), (200, 0, 10), (203, 1, 10), (215, 5, 10)]
    with progress_bar("verify") as update:
        for now, done, total in calls:  # noqa: B007
            update(done, total)
    assert capsys.readouterr().err.splitlines() == [
        "verify: 50%, resumed",
        "verify: 60%, 0:02:00 left",
        "verify: 50%, 0:00:15 left",
    ]
