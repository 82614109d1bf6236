"""How long first calls take, and would take if kernels called each other in plain numba."""

import multiprocessing
import os
import tempfile
import time

import numpy as np

import boundkit


def _call_directly(loss):
    """Replace the calls by address that this loss makes, before anything is compiled."""
    from boundkit.engine.kernels import hinge, logistic, scoring, sorting
    from boundkit.engine.kernels.compiling import inlined, inner

    method, sort = inner(getattr(scoring, f"{loss}_pairs")), inner(sorting.sort)
    scoring.address = sorting.address = lambda *arguments: 0
    scoring.value_at = inlined(lambda _, block, space, valued: method(block, space, valued))
    hinge.run_at = inlined(lambda _, keys, order, space: sort(keys, order, space))
    logistic.value_at = inlined(lambda _, block, space, valued: np.nan)  # no panels are needed


def _timed(cache, algorithm, options, direct):
    os.environ["NUMBA_CACHE_DIR"] = cache
    train = getattr(boundkit, algorithm)
    if direct:
        _call_directly(options["loss"])
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 10))
    y = X[:, 0] + rng.normal(size=500) > 0
    start = time.process_time()
    risk = train(X, y, steps=1000, **options).risk
    return time.process_time() - start, risk


def _in_new_process(*arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_timed, arguments)


def first_calls():
    """Each call, its seconds, and its seconds with direct calls or else None."""
    with tempfile.TemporaryDirectory() as cache:
        for loss in ("logistic", "hinge", "squared_hinge", "square"):
            options = {"loss": loss} | ({"eta": 0.1} if loss == "hinge" else {})
            ours, risk = _in_new_process(cache, "rcd", options, False)
            with tempfile.TemporaryDirectory() as empty:
                direct, same = _in_new_process(empty, "rcd", options, True)
            np.testing.assert_allclose(same, risk, rtol=1e-9)
            yield f"rcd, {loss.replace('_', ' ')}", ours, direct
        for name, algorithm, options in (
            ("rcd, logistic, scores over 26 apart", "rcd", {"eta": 300.0}),
            ("rcd, pointwise", "rcd", {"task": "pointwise"}),
            ("rcd, metric", "rcd", {"task": "metric"}),
            ("gd", "gd", {}),
            ("sgd", "sgd", {}),
        ):
            yield name, _in_new_process(cache, algorithm, options, False)[0], None


if __name__ == "__main__":
    for row in first_calls():
        print(*row, flush=True)
