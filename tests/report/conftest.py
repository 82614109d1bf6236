import pytest

from boundkit.api.papers import BUILT_IN
from boundkit.checks.results import jsonable, versions
from boundkit.checks.verify.results import VerifyResults
from boundkit.theory.printing import record


def invented():
    """Every built-in statement with invented evidence, in the shape that `verify` writes."""
    verdicts = {"lemma1c": "holds", "remark1.probability": "inconclusive"}
    statements = [
        record(s) | {"verdict": verdicts.get(s.id, "proved" if s.sound else "refuted")}
        for s in BUILT_IN.statements.values()
    ]

    def check(statement, method, verdict, summary, **more):
        return dict(statement=statement, method=method, verdict=verdict, summary=summary, **more)

    step = {"name": "substitute gamma", "kind": "identity", "follows": False}
    checks = [
        check("remark1.probability", "certificate", "inconclusive", "No chain.", steps=[step]),
        check("sharp.stability", "certificate", "proved", "Every step follows."),
        check("theorem4.stability.printed", "sampled", "holds", "Far below.", share=0.01),
        check("theorem4.stability.printed", "exact", "refuted", "Too small.", share=4.7),
        check("lemma4.printed", "property", "refuted", "Fails at 1/2.", witness={"w": 0.5}),
        *(
            check("sharp.stability", "sampled", "holds", f"Run {k}.", share=k / 8)
            for k in (1, 3, 2)
        ),
    ]
    curve = {
        "statements": ["theorem3.stability", "sharp.stability"],
        "title": "convex, n = 100",
        "x_label": "updates T",
        "y_label": "stability",
        "x": [1, 10, 1000],
        "mean": [1e-6, 1e-5, 1e-4],
        "low": [0.0, 5e-6, 5e-5],
        "high": [2e-6, 2e-5, 2e-4],
        "bounds": {"theorem3.stability": [1e-3, 0.1, 10.0], "sharp.stability": [1e-5, None, 0.01]},
    }
    mutants = [
        {"statement": "sharp.stability", "mutation": f"/ {k}", "verdict": verdict, "share": k / 4}
        for k, verdict in [(2, "inconclusive"), *((k, "refuted") for k in range(5, 40))]
    ]
    fit = {"family": "convex", "quantity": "excess_risk", "measured": -1.0, "paper": -0.5}
    times = {"recommended_T": 120, "best_T": 450, "longest_T": 9000, "guarantee": 0.2341}
    risks = {"excess_at_recommended": 0.012, "excess_at_best": 0.004}
    sharpness = {"paper": 1.64239, "paper_bound": "Theorem 3", "sharp": 0.0959084, "trivial": 1.0}
    results = VerifyResults(
        title="Verification",
        study={"seed": 0},
        versions=versions(),
        data=[],
        statements=statements,
        checks=checks,
        curves=[curve],
        mutants=[row | {"claim": None, "check": None} for row in mutants],
        exponents=[fit | {"low": -1.1, "high": -0.9, "n": [10, 100], "mean": [0.1, 0.01]}],
        stopping=[{"problem": "convex", "n": 100} | times | risks],
        sharpness=[{"setting": "n = 1000, sigma = 0.1"} | sharpness],
        notation=[{"latex": r"F_{\ast}", "meaning": "the best risk"}],
        error_rate=0.001,
        passed=True,
        failures=[],
    )
    return jsonable(results)


@pytest.fixture
def results():
    return invented()


@pytest.fixture
def small(results):
    """Quick to draw: one statement, and no figure."""
    return results | {"statements": results["statements"][:1], "curves": [], "exponents": []}


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    from boundkit.api.report import draw_report

    return draw_report(invented(), tmp_path_factory.mktemp("report")).parent


@pytest.fixture(scope="session")
def studied():
    """The results of a real study, of a few statements."""
    import boundkit

    ids = ["theorem3.stability", "theorem3.rate", "theorem4.stability*"]
    study = {
        "statements": [*ids, "theorem4.excess_risk", "sharp.stability"],
        "evidence": ["certificate", "exact", "sampled"],
        "sampled": {"family": "strongly-convex", "n": 9, "d": 2, "eta": 0.5, "T": 9, "trials": 30},
    }
    with pytest.MonkeyPatch.context() as patch:  # only the papers' own hard problems
        patch.setattr("boundkit.checks.exact.checks.near_worst", lambda *_, **__: [])
        return boundkit.verify(study, workers=1).results


@pytest.fixture(scope="session")
def markup():
    """A name that would be markup in each format, were it not escaped."""
    return (
        '"><script>go()</script><img src=x> [a](b) ![c](d) **e** `f` | $g$ &amp; _h_\n\n# i'
        r" \input{j} % ~ ^^5c } η 中 é"
    )


@pytest.fixture(scope="session")
def drawn_with_markup(tmp_path_factory, markup):
    """The report of results in which all free text and every formula is `markup`."""
    from boundkit.api.report import draw_report

    def fill(value, key=""):
        if isinstance(value, dict):
            return {name: fill(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [fill(item, key) for item in value]
        fixed = ("id", "statement", "statements", "edition", "verdict")
        return markup if isinstance(value, str) and key not in fixed else value

    results = invented() | {"passed": False, "failures": ["x"]}
    results["data"] = [{"name": "x", "sha256": "x"}]
    results["statements"] = [s for s in results["statements"] if s["id"].startswith("sharp")]
    results = fill(results) | {"kind": "verify", "study": {markup: markup}}
    results["statements"][0]["formula"] = r"\text{<script>go()</script>}"
    results["statements"][1]["formula"] = r"\text{<b>bold</b>}"
    return draw_report(results, tmp_path_factory.mktemp("markup")).parent
