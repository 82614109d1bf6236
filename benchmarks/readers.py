"""Time `read_data` against the usual readers: python benchmarks/readers.py"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from boundkit import read_data

SHAPES = (300, 10), (100_000, 50), (1000, 5000)
ROUNDS = 5


def seconds(*readers: Callable[[], object]) -> list[float]:
    """The median CPU time of each reader, the readers taking turns."""
    times: list[list[float]] = [[] for _ in readers]
    for _ in range(ROUNDS):
        for reader, record in zip(readers, times, strict=True):
            start = time.process_time()
            reader()
            record.append(time.process_time() - start)
    return [statistics.median(record) for record in times]


def main() -> None:
    print("| format | rows x features | read_data, ms | other reader | its ms | ratio |")
    print("|---|---|---|---|---|---|")
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        svm, plain, german = (str(Path(folder, name)) for name in ("d.svm", "d.csv", "de.csv"))
        for n, d in SHAPES:
            X, y = rng.normal(size=(n, d)).round(5), np.arange(n) % 2
            dump_svmlight_file(X, y, svm)
            frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
            frame.to_csv(plain, index=False)
            frame.to_csv(german, index=False, sep=";", decimal=",")
            for kind, path, name, other in (
                ("LIBSVM", svm, "scikit-learn", load_svmlight_file),
                ("CSV", plain, "pandas", pd.read_csv),
                (
                    "CSV, decimal commas",
                    german,
                    "pandas",
                    partial(pd.read_csv, sep=";", decimal=","),
                ),
            ):
                ours, theirs = seconds(partial(read_data, path), partial(other, path))
                times = f"{1e3 * ours:.1f} | {name} | {1e3 * theirs:.1f} | {ours / theirs:.2f}"
                print(f"| {kind} | {n} x {d} | {times} |")


if __name__ == "__main__":
    main()
