"""Time the engine, and print Markdown: python benchmarks/kernels.py [FOLDER]

FOLDER holds a3a.bz2 and usps.bz2; without it their rows are left out, as is JAX's column unless it
is installed. The last line names any target that is missed.
Memory is measured with the `resource` module, so this needs Linux or macOS.
"""

import argparse
import multiprocessing
import os
import platform
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

# One thread, set before the libraries start their pools.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import kernels_baselines as baselines
import kernels_compiling
import numba
import numpy as np
from scipy import sparse

from boundkit import Population, Problem, measure, rcd
from boundkit.problems.files.dataset import load_data
from boundkit.problems.rows import dense
from boundkit.report.table import Table

LOSSES = "logistic", "hinge", "squared_hinge"
ROUNDS = 5
missed = []


def seconds(*calls, rounds=ROUNDS):
    """The median CPU time of each call, the calls taking turns, after one turn to compile."""
    times = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, record in zip(calls, times, strict=True):
            start = time.process_time()
            call()
            record.append(time.process_time() - start)
    return [statistics.median(record[1:]) for record in times]


def judged(name, value, met, unit="x"):
    if not met:
        missed.append(name)
    return f"{value:.{0 if value >= 100 else 1 if value >= 2 else 2}f}{unit}" + (
        "" if met else " (missed)"
    )


def show(title, method, headers, rows):
    print(f"### {title}\n\n{method}\n\n{Table(headers, rows).markdown()}\n", flush=True)


def synthetic(n, d, positives=0.5):
    """Gaussian rows of unit norm, labelled by a linear score plus as much noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    X /= np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
    scores = X @ rng.normal(size=d) + rng.normal(size=n)
    return X, np.where(scores > np.quantile(scores, 1 - positives), 1.0, -1.0)


def data_sets(folder):
    """Each with its targets for the logistic loss and for the hinges."""

    def real(name, positive=None):
        data = load_data(folder / f"{name}.bz2", positive=positive).scaled("unit")
        return dense(data.X), data.y

    yield "synthetic", synthetic(200, 10), 1, 1
    yield "synthetic", synthetic(1000, 20), 10, 6
    yield "synthetic", synthetic(2548, 123, positives=0.24), 20, 8
    if folder:
        yield "a3a", real("a3a"), 20, 8
    yield "synthetic", synthetic(5833, 256), 50, 25
    if folder:
        yield "usps", real("usps", [1, 2, 3, 4, 5]), 50, 25


def large_step(X, y):
    """The inverse of the square loss's largest curvature along a coordinate."""
    return len(y) * (len(y) - 1) / (2 * np.sum(baselines.least_squares(X, y)[0] ** 2, axis=0).max())


def against_pairs(sets):
    rows = []
    for name, (X, y), *targets in sets:
        n, d = X.shape
        steps, large = 3 * n, large_step(X, y)
        draws = np.random.default_rng(0).integers(d, size=steps)
        some, few = draws[: 10 + 4 * 10**8 // n**2], draws[: 2 + 2 * 10**7 // n**2]
        for loss in LOSSES:
            target, ours = targets[loss != "logistic"], partial(rcd, X, y, loss=loss)
            others = [make(X, y, loss) for make in (baselines.numpy_loop, baselines.jax_loop)]
            others, pairs = [run for run in others if run], baselines.pair_loop(X, y, loss)
            for run, taken in [(pairs, some), *((run, few) for run in others)]:
                expected = ours(eta=large, coordinates=taken).w
                np.testing.assert_allclose(run(large, taken), expected, rtol=0, atol=1e-6)
            slow = seconds(*(partial(run, large, few) for run in others), rounds=1)
            pair, *fast = seconds(
                partial(pairs, large, some),
                *(partial(ours, eta=eta, steps=steps) for eta in (steps**-0.5, large)),
                rounds=3 if n > 1000 else 15,
            )
            pair, fast = pair / len(some), [whole / steps for whole in fast]
            case = f"{name} {n} x {d}", loss.replace("_", " ")
            rows.append([
                *case,
                *[*(f"{1e6 * whole / len(few):.0f}" for whole in slow), "-"][:2],
                *(f"{1e6 * step:.1f}" for step in (pair, *fast)),
                *(judged(" ".join(case), pair / step, pair / step >= target) for step in fast),
                f"{target}x",
            ])  # fmt: skip
    method = (
        "Microseconds a step of RCD on the AUC task. boundkit's are whole runs of 3n steps through "
        "`rcd`, set-up included, at a small step (1/sqrt(T)) and a large one (the inverse of the "
        "square loss's coordinate curvature). The others cost the same at every step, so they are "
        "timed over their first steps, without set-up, and checked against boundkit there. The "
        "pair loop is a numba `fastmath` double loop with cached scores. Rows have unit norm."
    )
    headers = ["data", "loss", "NumPy", "JAX", "pair loop", "small", "large"]
    show("Against all pairs", method, [*headers, "gain, small", "gain, large", "target"], rows)


def against_gram(sets):
    rows = []

    def compare(job, target, ours, *theirs):
        fast, *slow = seconds(ours, *theirs, rounds=9)
        row = [job, f"{1e3 * fast:.2f}"]
        for kind, other in zip(("bare kernel", "estimator"), slow, strict=False):
            gain = judged(
                f"square, {job}, against the {kind}", other / fast, other / fast >= target
            )
            row += [f"{1e3 * other:.2f}", gain]
        rows.append([*[*row, "-", "-"][:6], f"{target}x"])

    def solve(X, y, steps):
        return baselines.sklearn_gram(*baselines.gram_problem(X, y), steps)

    for name, (X, y), *_ in sets:
        steps = 3 * len(y)
        ours = partial(rcd, X, y, loss="square", eta=large_step(X, y), steps=steps)
        theirs = partial(solve, X, y, steps), partial(baselines.sklearn_fit, X, y, steps)
        compare(f"{name} {len(y)} x {X.shape[1]}", 1, ours, *theirs)
    X, y = synthetic(2000, 20)
    population, grams = Population(Problem("auc", "square"), X, y), []
    for position in range(1001):
        members = np.arange(1000)
        members[position : position + 1] += 1000
        grams.append(baselines.gram_problem(X[members], y[members]))
    ours = partial(
        measure, population, n=1000, steps=2000, eta=large_step(X, y), trials=1, neighbours=None,
        quantities=["stability"],
    )  # fmt: skip
    job = "all neighbours, 1000 x 20, 2000 steps"
    compare(job, 5, ours, lambda: [baselines.sklearn_gram(*gram, 2000) for gram in grams])
    method = (
        "Milliseconds for 3n steps, against scikit-learn's Gram coordinate descent: its private "
        "kernel, which checks nothing, and its `ElasticNet`. All build their Gram matrix, except "
        "that for the neighbours the kernel is handed its 1001 matrices. boundkit also checks its "
        "input and computes the final risk."
    )
    headers = ["job", "boundkit", "bare kernel", "gain", "estimator", "gain", "target"]
    show("The square loss", method, headers, rows)


def growth():
    rows, sets = [], [synthetic(n, 50) for n in (10_000, 100_000)]
    for task, loss in [*(("auc", loss) for loss in LOSSES), ("ranking", "logistic")]:
        calls = []
        for X, y in sets:
            labels = y if task == "auc" else y + np.arange(len(y)) % 3
            eta = large_step(X, y)
            calls.append(partial(rcd, X, labels, task=task, loss=loss, eta=eta, steps=1000))
        few, many = seconds(*calls, rounds=2)
        name = f"{task}, {loss.replace('_', ' ')}" + (", 5 grades" if task == "ranking" else "")
        ratio = judged(f"growth of {name}", many / few, many / few <= 15)
        rows.append([name, f"{1e3 * few:.0f}", f"{1e3 * many:.0f}", ratio])
    method = (
        "Microseconds a step over 1000 large steps, with 50 features. The target is 15x or less."
    )
    show("Ten times the rows", method, ["problem", "10000 rows", "100000 rows", "ratio"], rows)


def peak_megabytes(layout):
    import resource

    if layout == "dense":
        X, y = synthetic(100_000, 50)
    else:
        X = sparse.random_array((20_000, 50_000), density=0.001, format="csr", rng=0)
        y = np.arange(20_000) % 2
    for loss in (*LOSSES, "square"):
        rcd(X, y, loss=loss, eta=1.0, steps=1000)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def memory():
    rows = []
    for layout, shape in (("dense", "100000 x 50"), ("sparse", "20000 x 50000, 0.1% filled")):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            peak = pool.submit(peak_megabytes, layout).result()
        rows.append([f"{layout} {shape}", judged(f"{layout} memory", peak, peak < 1000, " MB")])
    method = (
        "The whole process, with its data and libraries, over the four losses. The target is 1 GB."
    )
    show("Memory", method, ["data", "peak"], rows)


def first_calls():
    rows = []
    for call, ours, direct in kernels_compiling.first_calls():
        shown = judged("first call", ours, ours <= 3, "") if not rows else f"{ours:.1f}"
        rows.append(
            [call, shown, *([f"{direct:.1f}", f"{direct / ours:.1f}x"] if direct else "--")]
        )
    method = (
        "CPU seconds of a call of 1000 steps on 500 x 10, imports left out. Each is a new process; "
        "the cache starts empty and keeps what the rows above compiled. The target for the first "
        "is 3. With direct calls, the loops are compiled again around each loss."
    )
    show("First calls", method, ["call", "boundkit", "direct calls", "ratio"], rows)


def processor():
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    wide = " with AVX-512" * any("avx512f" in line for line in lines)
    return (names[0] if names else platform.machine()) + wide


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    warnings.filterwarnings("ignore", "Objective did not converge")
    print(f"One thread of {processor()}, numba {numba.__version__}; medians of CPU time.\n")
    memory()  # first: a child process starts from its parent's peak
    first_calls()
    sets = list(data_sets(folder))
    against_pairs(sets)
    against_gram(sets)
    growth()
    print(f"Missed: {'; '.join(dict.fromkeys(missed))}." if missed else "Every target is met.")


if __name__ == "__main__":
    main()
