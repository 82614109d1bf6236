"""Real processes, real signals and a real Dask scheduler on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import boundkit
from boundkit.checks import workers
from boundkit.checks.jobs import Job, Runner, run_jobs
from boundkit.terms import InputError

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
JOBS, QUICK = 8, 4


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Bench:
    """Runs the toy study on a copy of the package, whose source a test may change."""

    def __init__(self, home):
        self.home, self.processes = home, []
        skipped = shutil.ignore_patterns("*.nbc")
        shutil.copytree(Path(boundkit.__file__).parent, home / "boundkit", ignore=skipped)
        shutil.copy(Path(__file__).with_name("toy_study.py"), home)

    def python(self, *arguments, **streams):
        environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.home,
            env=environment | {"PYTHONPATH": str(self.home)},
            text=True,
            start_new_session=True,
            **streams,
        )
        self.processes.append(process)
        return process

    def start(self, **options):
        (self.home / "started").write_text("")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self.python("toy_study.py", self.home, json.dumps(options), **pipes)

    def run(self, **options):
        return self.finish(self.start(**options))

    def finish(self, study):
        (self.home / "hold").unlink(missing_ok=True)
        out, err = study.communicate(timeout=90)
        assert (study.returncode, err) == (0, "")
        return json.loads(out)

    def held(self, **options):
        """A study with its quick jobs saved, and two workers in the middle of later ones."""
        (self.home / "hold").touch()
        study = self.start(**options)
        until(lambda: len(self.saved()) == QUICK and len(self.started()) == QUICK + 2)
        return study

    def started(self):
        lines = (self.home / "started").read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def saved(self):
        return list(self.home.glob("out/.boundkit-jobs/*.job"))

    def cluster(self):
        """A scheduler, its two workers and its address."""
        pytest.importorskip("distributed")
        contact = self.home / "scheduler.json"
        shared = ("--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard")
        shared += ("--dashboard-address", "127.0.0.1:0")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        scheduler = self.python("-m", "dask", "scheduler", "--port", 0, *shared, **quiet)
        worker = ("-m", "dask", "worker", "--nthreads", 1, "--no-nanny", *shared)
        for _ in range(2):
            self.python(*worker, "--local-directory", self.home, **quiet)
        until(lambda: contact.exists() and contact.read_text().endswith("}"))
        return scheduler, json.loads(contact.read_text())["address"]

    def close(self):
        for process in self.processes:
            process.kill()
            process.communicate(timeout=30)


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.close()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    values = Bench(tmp_path_factory.mktemp("alone")).run(workers=1)
    assert len({value["square"] for value in values.values()}) == JOBS
    return values


@pytest.mark.parametrize("blow", ["ctrl-c", "kill -9"])
def test_a_stopped_study_leaves_no_worker_and_resumes(bench, expected, blow):
    study = bench.held(workers=2)
    family = psutil.Process(study.pid).children(recursive=True)
    assert len(family) >= 2
    if blow == "ctrl-c":
        os.killpg(study.pid, signal.SIGINT)  # as a terminal does
        assert study.communicate(timeout=30) == ("", "")
        assert study.returncode == 130
    else:
        study.kill()
    until(lambda: not any(map(alive, family)), seconds=20)

    assert bench.run(workers=1) == expected
    assert [index for index, _ in bench.started()] == list(range(QUICK, JOBS))
    assert {path.name for path in (bench.home / "out").iterdir()} <= {".boundkit-lock"}


def test_ctrl_c_while_the_workers_start_is_quiet(bench):
    (bench.home / "hold").touch()
    study = bench.start(workers=2)
    until(lambda: len(psutil.Process(study.pid).children()) >= 3)
    time.sleep(0.1)
    os.killpg(study.pid, signal.SIGINT)
    assert study.communicate(timeout=30) == ("", "")
    assert study.returncode == 130


def test_a_lost_worker_is_replaced(bench, expected):
    study = bench.held(workers=2)
    os.kill(bench.started()[-1][1], signal.SIGKILL)
    assert bench.finish(study) == expected
    assert sum(index < QUICK for index, _ in bench.started()) == QUICK


def test_workers_that_keep_dying_end_the_run_with_one_line(bench):
    (bench.home / "crash").touch()
    _, err = bench.start(workers=2).communicate(timeout=90)
    assert err.startswith("a worker died 3 times in a row") and err.count("\n") == 1


def test_changed_source_makes_every_job_stale(bench, expected):
    study = bench.held(workers=2)
    os.killpg(study.pid, signal.SIGINT)
    study.wait(timeout=30)
    with (bench.home / "boundkit" / "terms.py").open("a") as source:
        source.write("# changed\n")
    assert bench.run(workers=1) == expected
    assert len(bench.started()) == JOBS


@pytest.mark.filterwarnings("ignore:the scheduler .* has no workers")
def test_dask_gives_the_same_numbers_and_survives_losses(bench, expected, monkeypatch):
    scheduler, address = bench.cluster()
    monkeypatch.setattr(workers, "fingerprint", lambda: "another version")
    with pytest.raises(InputError, match="another version of boundkit"):
        run_jobs([Job("a", dict)], Runner(scheduler=address))

    study = bench.held(scheduler=address)
    os.killpg(study.pid, signal.SIGINT)
    out, err = study.communicate(timeout=30)
    assert (study.returncode, out) == (130, "") and "Traceback" not in err
    assert bench.run(scheduler=address) == expected

    study = bench.held(scheduler=address)
    pids = {pid for _, pid in bench.started()}
    assert len(pids) == 2 and study.pid not in pids
    os.kill(pids.pop(), signal.SIGKILL)
    assert bench.finish(study) == expected

    (bench.home / "hold").touch()
    study = bench.start(scheduler=address)
    until(lambda: len(bench.saved()) == QUICK)
    scheduler.kill()
    _, err = study.communicate(timeout=90)
    assert f"{address} was lost" in err and "Traceback" not in err
    assert bench.run(workers=1) == expected
    assert len(bench.started()) == JOBS - QUICK


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "pigeon://127.0.0.1:{}", "127.0.0.1:{}x"])
def test_an_unreachable_scheduler_is_named(form, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"`scheduler` .* cannot be reached"):
            run_jobs([Job("a", dict)], Runner(scheduler=form.format(deaf.getsockname()[1])))
