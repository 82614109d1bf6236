"""What certificates take on trust, and Lemmas 1(a), 1(c) and 4, on every outcome of tiny problems.

Nothing is sampled. Sums are in floats, so a claim may miss by `TOLERANCE`.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from sympy import Interval, Rational, Symbol, maximum, minimum

from boundkit.algorithms import BUILT_IN, GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.calculator.evaluate import sides
from boundkit.checks.outcomes import Outcomes, TwoPoints, Values, pair_weights
from boundkit.terms import Assumption, Verdict
from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.proofs.algebra import Claim
from boundkit.theory.proofs.catalog import CERTIFICATES
from boundkit.theory.proofs.facts import FACTS
from boundkit.theory.proofs.steps import Fact, Kind, facts_of
from boundkit.theory.statement import Statement

TOLERANCE = 1e-11

_STEPS = np.array([0.9, 0.6, 0.5])  # times 1/L
_SIGNS = np.array([-1.0, 1.0])
_X = np.array([[[0.9, -0.3], [0.2, 0.8]], [[-0.7, 0.5], [0.4, 0.6]]])
_Y = np.array([[0.3, -1.0], [0.8, -0.2]])

# (w - z - z')^2 / 2 for z = +-1. Its outputs are linear in the points, so Efron-Stein is tight.
_MEAN = TwoPoints(np.ones((2, 2, 1)), _SIGNS[:, None] + _SIGNS, 0.5)
# (w - z z')^2 / 2. Replacing a point can reverse its pairs' gradients, which makes them add up.
_PRODUCT = TwoPoints(np.ones((2, 2, 1)), _SIGNS[:, None] * _SIGNS, 0.5)
_SQUARE = TwoPoints(_X, _Y, 0.3, ridge=0.4)
_LOGISTIC = TwoPoints(2 * _X, _Y, 0.6, logistic=True)
# Far out on its slope the logistic loss is nearly linear, which suits Lemma 1(a).
_SLOPES = TwoPoints(np.tile(_SIGNS[:, None, None], (1, 2, 1)), np.full((2, 2), -8.0), 0.5, True)
_POINTWISE = TwoPoints(_X[:, [0, 0]], _Y[:, [0, 0]], 0.3, ridge=0.2)
# One kind of point costs much more than the other, which suits Lemma 1(c).
_UNEVEN = TwoPoints(_X / 4, np.array([[0.0, 0.0], [0.0, 4.0]]), 0.7, ridge=1.0)

_CASES = (
    (_MEAN, GD(), 4),
    (_PRODUCT, GD(), 2),
    (_PRODUCT, SGD(), 2),
    (_SQUARE, RCD(), 2),
    (_SQUARE, RCD(), 4),
    (_SQUARE, GD(), 3),
    (_LOGISTIC, RCD(), 3),
    (_LOGISTIC, SGD(), 3),
    (_SLOPES, GD(), 3),
    (_POINTWISE, PointwiseSGD(), 3),
)


def enumeration_checks() -> list[dict[str, Any]]:
    """One record for each statement with a certificate, and for Lemmas 1(a), 1(c) and printed 4.

    A fact that fails voids its certificates but refutes no statement: they are inconclusive.
    """
    failed = {fact for fact in FACTS if not holds(fact)}
    records = {name: _facts_record(facts_of(last), failed) for name, last in CERTIFICATES.items()}
    direct = {
        "lemma1a": lipschitz_gap,
        "lemma1c": deviation_of_descent,
        "lemma4.printed": self_bounding_on_interval,
    }
    pairs = [*records.items(), *((name, run(STATEMENTS[name])) for name, run in direct.items())]
    return [{"statement": name, "method": "enumeration", **record} for name, record in pairs]


def holds(fact: Fact) -> bool:
    """At every time, on each tiny problem that the fact is about; there must be one."""
    margins = [
        float(_at(fact.claim, time).xreplace(values))
        for values in _worlds(fact.assumptions, fact.algorithms or BUILT_IN)
        for time in range(len(_STEPS))
    ]
    equal = fact.claim.relation != "==" or max(margins) <= TOLERANCE
    return min(margins) >= -TOLERANCE and equal


def lipschitz_gap(statement: Statement) -> dict[str, Any]:
    """Lemma 1(a) itself, with its exact gap and l1 stability."""
    worlds = list(_worlds(statement.assumptions, statement.algorithms))
    share = max(float((statement.left / statement.right).xreplace(x)) for x in worlds)
    return _share_record(
        share, f"Over every outcome of {len(worlds)} tiny problems, the gap reaches"
    )


def deviation_of_descent(statement: Statement) -> dict[str, Any]:
    """Lemma 1(c) for gradient descent, whose output depends only on how many points are 1.

    n is large enough for the bound to be below the largest loss.
    """
    from scipy.stats import binom

    problem, n, delta = _UNEVEN, 40000, 0.05
    ones = np.arange(n + 1.0)
    weights = pair_weights(np.column_stack([n - ones, ones]), n)
    w = problem.descend(weights, steps=3)
    losses = np.array([problem.at(w, pair)[0] for pair in np.eye(4).reshape(4, 2, 2)])
    deviations = np.abs(problem.at(w, problem.population)[0] - problem.at(w, weights)[0])
    chances = binom.pmf(ones, n, problem.chance)
    values = {
        "n": n,
        "delta": delta,
        "epsilon": float(np.abs(np.diff(losses, axis=1)).max()),
        "loss_max": float(losses.max()),
        "deviation": float(
            np.quantile(deviations, 1 - delta, weights=chances, method="inverted_cdf")
        ),
    }
    left, right = sides(statement, values)
    return _share_record(
        float(left / right),
        f"For gradient descent, over every sample of {n} points of two kinds and with its exact "
        f"uniform stability, the {1 - delta:.0%} quantile of the deviation reaches",
    )


def self_bounding_on_interval(statement: Statement) -> dict[str, Any]:
    """Lemma 4 for g = w^2/2 + w on [0, 1] at w = 1/2, in exact arithmetic."""
    w, domain, point = Symbol("w", real=True), Interval(0, 1), Rational(1, 2)
    g = w**2 / 2 + w
    values = {
        sym.L: maximum(abs(g.diff(w, 2)), w, domain),
        sym.value: g.subs(w, point),
        sym.gradient: abs(g.diff(w).subs(w, point)),
    }
    left, right = statement.left.xreplace(values), statement.right.xreplace(values)
    refuted = minimum(g, w, domain) >= 0 and left > right
    return {
        "verdict": Verdict.REFUTED if refuted else Verdict.INCONCLUSIVE,
        "summary": f"g(w) = w^2/2 + w is nonnegative and {values[sym.L]}-smooth on [0, 1]; at "
        f"w = {point} the left side is {left} and the right side is {right}.",
        "share": float(left / right),
    }


def _facts_record(used: list[Fact], failed: set[Fact]) -> dict[str, Any]:
    if wrong := [fact.name for fact in used if fact in failed]:
        summary = f"A fact that its certificate cites fails on a tiny problem: {wrong[0]}."
        return {"verdict": Verdict.INCONCLUSIVE, "summary": summary}
    outside = sum(fact.kind in (Kind.PROBABILITY, Kind.LITERATURE) for fact in used)
    among = f", {outside} of them from probability or the literature," if outside else ""
    summary = f"The {len(used)} facts that its certificate cites{among} hold on tiny problems."
    return {"verdict": Verdict.HOLDS, "summary": summary}


def _share_record(share: float, what: str) -> dict[str, Any]:
    return {
        "verdict": Verdict.HOLDS if share <= 1 + TOLERANCE else Verdict.REFUTED,
        "summary": f"{what} {share:.3g} of the bound.",
        "share": share,
    }


def _worlds(
    assumptions: tuple[Assumption, ...], algorithms: tuple[Algorithm, ...]
) -> Iterator[Values]:
    for problem, algorithm, n in _CASES:
        if algorithm in algorithms and set(assumptions) <= problem.assumptions:
            yield _values(problem, algorithm, n)


@cache
def _values(problem: TwoPoints, algorithm: Algorithm, n: int) -> Values:
    return Outcomes(problem, algorithm, n, _STEPS / problem.constants[sym.L]).values()


@cache
def _at(claim: Claim, time: int) -> Any:
    """The claim's margin at one time, with its sums written out."""
    return claim.at(time).margin.subs(sym.T, len(_STEPS)).doit()
