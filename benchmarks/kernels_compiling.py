"""How long first calls take, and would take if kernels called each other in plain numba."""

import json
import os
import subprocess
import sys
import tempfile
import time

import numpy as np

import boundkit


def _call_directly(loss):
    """Replace the calls by address that this loss makes, before anything is compiled."""
    from numba.extending import overload

    from boundkit.engine.kernels import descent, hinge, logistic, scoring, sorting
    from boundkit.engine.kernels.compiling import FORCED_INLINE, inner, summing

    def direct(*functions):
        """In place of `run_at` or `value_at`: the function that takes so many arguments."""
        by_count = {f.py_func.__code__.co_argcount: f for f in functions}

        def call(address, *arguments):
            raise NotImplementedError("only kernels call it")

        @overload(call, jit_options=FORCED_INLINE)
        def implementation(address, *arguments):
            function = by_count[len(arguments)]
            return lambda address, *arguments: function(*arguments)

        return call

    for module in descent, logistic, scoring, sorting:
        module.address = lambda *arguments, **options: 0
    descent.run_at = direct(inner(scoring.Scoring.derive))
    scoring.value_at = direct(inner(getattr(scoring, f"{loss}_pairs")))
    hinge.run_at = direct(inner(sorting.sort))
    logistic.run_at = direct(summing(logistic._sum_moments), inner(logistic._evaluate))
    logistic.value_at = direct(inner(lambda block, space, valued: np.nan))  # no panels are needed


def _timed(algorithm, options, direct):
    train = getattr(boundkit, algorithm)
    if direct:
        _call_directly(options["loss"])
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 10))
    y = X[:, 0] + rng.normal(size=500) > 0
    start = time.process_time()
    risk = train(X, y, steps=1000, **options).risk
    return time.process_time() - start, risk


def _in_new_process(cache, *arguments):
    """numba reads the cache's place when it is imported."""
    command = [sys.executable, __file__, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


def first_calls():
    """Each call, its seconds, and its seconds with direct calls or else None."""
    with tempfile.TemporaryDirectory() as cache:
        for loss, options in ("logistic", {}), ("hinge", {"eta": 0.1}):
            ours, risk = _in_new_process(cache, "rcd", options | {"loss": loss}, False)
            with tempfile.TemporaryDirectory() as empty:
                direct, same = _in_new_process(empty, "rcd", options | {"loss": loss}, True)
            np.testing.assert_allclose(same, risk, rtol=1e-9)
            yield f"rcd, {loss}", ours, direct
        for name, algorithm, options in (
            ("rcd, squared hinge", "rcd", {"loss": "squared_hinge"}),
            ("rcd, square", "rcd", {"loss": "square"}),
            ("rcd, logistic, scores over 26 apart", "rcd", {"eta": 300.0}),
            ("rcd, pointwise", "rcd", {"task": "pointwise"}),
            ("rcd, metric", "rcd", {"task": "metric"}),
            ("gd", "gd", {}),
            ("sgd", "sgd", {}),
        ):
            yield name, _in_new_process(cache, algorithm, options, False)[0], None


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(_timed(*json.loads(sys.argv[1]))))
    else:
        for row in first_calls():
            print(*row, flush=True)
