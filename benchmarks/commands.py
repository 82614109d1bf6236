"""Time every command and public function, on a small and a large input. Prints Markdown.

Commands are timed as whole processes, and functions within this one. Each is run up to four times,
or for ten seconds: "first" is the first run, and "later" the median of the rest.
"""

import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file

import boundkit
from boundkit.report.table import Table
from boundkit.report.text import Code

CLAIM = "stability <= 2*L*eta^2*T*risk_sum/(n^2*d)"
TRUE_CLAIM = "gap <= sqrt(2*L*risk*stability) + L*stability"
GROWING = "stability <= C*L*eta^2*(T/d + 1)*risk_sum/(n^3*d)"
SGD_RATE = '"excess_risk <= C*G*radius/sqrt(n)" --algorithm sgd --pointwise --where "T = n"'
BATCH = '"stability <= 99*L*(1 + T/n)*sum(eta_t^2*risk_t)/n" --algorithm sgd --batch 2 --steps any'
PAPER = Path(__file__).parents[1] / "examples" / "my_paper.py"
HEADLINE, SWEEP = "rate --n 1000 --sigma 0.1", "rate --n 1e2:1e8:40 --sigma 1e-3:1:25"
COMMANDS = [
    HEADLINE,
    "rate --n 1e12 --sigma 0.1 --eta 1e-12 --T 1e15",
    SWEEP,
    "rate --n 1000 --algorithm sgd",
    "rate --n 1000 --algorithm sgd --nonsmooth",
    "rate --n 3000 --sigma 0.05 --schedule sqrt",
    "rate --n 3000 --sigma 0.05 --schedule decay --delta 0.05",
    "rate --n 1000 --sigma 0.1 --lower",
    "rate --n 30000 --d 40 --lower",
    "rate --n 1e5 --paper my_paper.py",
    "rate --n 1000 --plot bounds.pdf",
    "rate --data 500x10 --scale unit --ridge 0.1",
    "rate --data 100000x50 --scale unit --ridge 0.1",
    "solve --for n --target 1e-6 --sigma 0.03",
    "solve --for n --target 1e-3 --algorithm sgd",
    "show sharp.excess_risk",
    "show table1",
    f'check "{CLAIM}"',
    f'check "{GROWING}"',
    f'check "{TRUE_CLAIM}"',
    f'check "{TRUE_CLAIM}" --budget 4000',
    f'check {SGD_RATE} --where "eta = radius/(G*sqrt(n))"',
    f"check {BATCH}",
    "check theorem4.stability.printed",
    "check sharp.stability --pointwise --budget 4000",
    "fit --data 500x10",
    "fit --data 100000x50",
    "verify --paper my_paper.py --out own",
    "verify --out study",
    "report study/results.json --out redrawn",
    "experiment --out trial",
]


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """The first run, and the median of the later ones."""
    times: list[float] = []
    while len(times) < 4 and sum(times) < 10:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times[0], statistics.median(times[1:] or times)


def process(folder: str, *arguments: str) -> None:
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(done.stderr)


def data(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, features)).round(4) / features**0.5
    return X, np.sign(X.sum(axis=1) + rng.normal(size=rows))


def functions(folder: Path) -> dict[str, Callable[[], object]]:
    fresh = count(1)  # a new n each time, so that no call finds its answer cached
    calls: dict[str, Callable[[], object]] = {
        "rate(n=1000, sigma=0.1)": lambda: boundkit.rate(1000 + next(fresh), sigma=0.1),
        "rate(n=1e12, T=1e15, eta=1e-12)": lambda: boundkit.rate(
            10**12 + next(fresh), T=1e15, eta=1e-12
        ),
        "solve('n', 1e-6, sigma=0.03)": lambda: boundkit.solve(
            "n", 1e-6, sigma=0.03, d=next(fresh)
        ),
        "show('theorem4.stability', T=1e6, decay)": partial(
            boundkit.show, "theorem4.stability", n=1000, sigma=0.1, T=10**6, schedule="decay"
        ),
        "check_assumptions('logistic')": partial(boundkit.check_assumptions, "logistic"),
    }
    for d in 4, 200:
        calls[f"family('convex', d={d}).best()"] = lambda d=d: boundkit.family("convex", d=d).best()
    for rows, features in (500, 10), (100_000, 50):
        X, y = data(rows, features)
        name = f"{rows}x{features}"
        dump_svmlight_file(X, y, str(folder / name))
        calls |= {
            f"read_data, {name}": partial(boundkit.read_data, folder / name),
            f"data_constants, {name}": partial(boundkit.data_constants, (X, y)),
            f"rcd(steps=1000), {name}": partial(boundkit.rcd, X, y, steps=1000),
            f"gd(steps=100), {name}": partial(boundkit.gd, X, y, steps=100),
            f"sgd(steps=100000), {name}": partial(boundkit.sgd, X, y, steps=100_000),
            f"measure(steps=100, trials=5), {name}": partial(
                boundkit.measure, X, y, steps=100, trials=5
            ),
            f"AUCClassifier.fit, {name}": partial(boundkit.AUCClassifier().fit, X, y),
            f"Ranker.fit, {name}": partial(boundkit.Ranker().fit, X, (X[:, :4] > 0).sum(axis=1)),
            f"MetricLearner.fit, {name}": partial(boundkit.MetricLearner().fit, X, y),
            f"auc_score, {name}": partial(boundkit.auc_score, y, X[:, 0]),
        }
    return calls


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(PAPER, folder)
        calls = functions(Path(folder))
        rows = [[name, *(f"{1000 * x:.1f}" for x in seconds(call))] for name, call in calls.items()]
        print(
            Table(["Function", "First, ms", "Later, ms"], rows).markdown(), end="\n\n", flush=True
        )
        baseline = seconds(partial(process, folder, "-c", "import sympy"))[1]
        took = {
            x: seconds(partial(process, folder, "-m", "boundkit", *shlex.split(x)))
            for x in COMMANDS
        }
    rows = [[Code(line), *(f"{x:.2f}" for x in times)] for line, times in took.items()]
    print(Table(["Command", "First, s", "Later, s"], rows).markdown(), end="\n\n")
    ratios = [
        ["rate, over import sympy", took[HEADLINE][1] / baseline, "at most 2.5"],
        ["a sweep of 1000 settings, over one", took[SWEEP][1] / took[HEADLINE][1], "at most 10"],
    ]
    print(
        Table(
            ["Ratio", "Measured", "Target"], [[a, f"{b:.2f}", c] for a, b, c in ratios]
        ).markdown()
    )


if __name__ == "__main__":
    main()
