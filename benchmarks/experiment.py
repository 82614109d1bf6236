"""An experiment's time against the pair loop's: python benchmarks/experiment.py RESULTS.json

The pair loop's step is timed on random rows of each training set's shape and class balance (its
cost does not depend on the values), and multiplied by the RCD updates of the paper's protocol.
The CPU time of the protocol also covers SGD, splits and risks, which the pair loop is spared.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from kernels_baselines import pair_loop

TARGET = 40


def step_seconds(n: int, d: int, positive_share: float, loss: str) -> float:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n, d)) / d**0.5, np.arange(n) < positive_share * n
    run, coordinates = pair_loop(X, y, loss), rng.integers(d, size=max(20, 10**10 // n**2 // 2))
    run(1e-3, coordinates[:1])
    times = []
    for _ in range(5):
        start = time.process_time()
        run(1e-3, coordinates)
        times.append(time.process_time() - start)
    return statistics.median(times) / len(coordinates)


def main(path: str) -> None:
    results = json.loads(Path(path).read_bytes())
    rows = {}
    for size in results["sizes"]:
        shape = size["n"], size["d"], size["positive_share"]
        step = sum(step_seconds(*shape, loss) for loss in results["study"]["losses"])
        ours = results["timings"]["cpu_seconds"][size["data"]]["protocol"]
        rows[size["data"]] = np.array([step * size["T"] * size["rcd_runs_per_loss"], ours])
    rows["all"] = sum(rows.values())
    print("| data | pair loop, core-hours | protocol, core-seconds | times faster |")
    print("|---|---|---|---|")
    for name, (theirs, ours) in rows.items():
        print(f"| {name} | {theirs / 3600:.3g} | {ours:.3g} | {theirs / ours:.0f} |")
    met = rows["all"][0] >= TARGET * rows["all"][1]
    wall = results["timings"]["wall_seconds"]
    print(f"\nThe target of {TARGET} is {'met' if met else 'missed'}. All parts took {wall:.0f} s.")


if __name__ == "__main__":
    main(sys.argv[1])
