"""A small study, run as a program by the tests of long studies.

Each job leaves a trace of its start. The last jobs wait while the file `hold` exists, so a test
can strike at a known point.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from boundkit.api.report import study_runner
from boundkit.checks.jobs import Job, run_jobs, seed_for
from boundkit.terms import InputError

JOBS, QUICK = 8, 4


def job(home, index, seed):
    home = Path(home)
    with (home / "started").open("a") as trace:
        trace.write(f"{index} {os.getpid()}\n")
    if (home / "crash").exists():
        os._exit(9)
    while index >= QUICK and (home / "hold").exists():
        time.sleep(0.02)
    x = np.random.default_rng(seed).normal(size=200_000)
    return {"square": x @ x, "first": x[:2]}  # a threaded BLAS would sum this in another order


def main(home, options):
    from toy_study import job  # by the name that workers can import

    # A shell starts its background jobs deaf to Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    jobs = [
        Job(f"c{i}", job, {"home": home, "index": i, "seed": seed_for(0, f"c{i}")}, cost=-i + 99)
        for i in range(JOBS)
    ]
    try:
        with study_runner(Path(home) / "out", **options) as runner:
            print(json.dumps(run_jobs(jobs, runner)))
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
