import json
from dataclasses import replace

import pytest
from sympy import Rational

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.checks.results import jsonable
from boundkit.checks.verify.study import VerifyStudy, read_study

STATEMENTS, RATES = BUILT_IN.statements, BUILT_IN.rates
SMALL = {
    "examples": 6,
    "sampled": [{"family": "strongly-convex", "task": "auc", "n": 20, "d": 2, "eta": 0.5, "T": 30}],
    "scaling": {"n": [32, 128], "trials": 60},
}


def test_every_statement_gets_a_verdict_with_evidence():
    found = boundkit.verify(SMALL, workers=1)
    assert found.passed
    assert found.verdicts.keys() == {*STATEMENTS, *RATES}
    assert {check["statement"] for check in found.results["checks"]} == found.verdicts.keys()
    by_verdict = {
        v: {id for id in found.verdicts if found.verdicts[id] == v} for v in found.verdicts.values()
    }
    assert by_verdict["refuted"] == {"theorem4.stability.printed", "lemma4.printed"}
    assert by_verdict["inconclusive"] == {"remark1.probability"}
    assert by_verdict["proved"] >= {id for id, x in STATEMENTS.items() if x.edition == "sharp"}
    slopes = {(x["family"], x["quantity"]): x for x in found.results["exponents"]}
    assert [x["paper"] for x in slopes.values()] == [-1, -0.5, -1, -1, -2, -1]
    assert slopes["strongly-convex", "stability"]["measured"] == pytest.approx(-2, abs=0.3)
    assert all(x["excess_at_recommended"] < x["guarantee"] for x in found.results["stopping"])


def run(cli, tmp_path, text):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    return cli("verify", tmp_path / "study.toml", "--out", tmp_path / "out", "--workers", 1)


def test_a_claim_gets_checks_a_plot_and_a_replay(cli, tmp_path):
    done = run(
        cli,
        tmp_path,
        """statements = []
        sampled = [{family = "convex", task = "auc", n = 20, d = 2, eta = 0.5, T = 30}]
        [[claim]]
        name = "<b>mine</b>"
        claim = "stability <= eta^2*risk_sum/n^4"
        """,
    )
    assert done.status == 1
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert {(x["method"], x["verdict"]) for x in results["checks"]} == {
        ("exact", "refuted"),
        ("search", "refuted"),
        ("sampled", "refuted"),
    }
    assert results["curves"][0]["statements"] == ["<b>mine</b>"]
    assert "<b>mine" not in (tmp_path / "out/report.html").read_text()
    assert boundkit.replay(tmp_path / "out", workers=1).identical


def test_a_false_statement_that_escapes_fails_the_run(cli, tmp_path):
    text = 'statements = "theorem4.stability.printed"\nevidence = "{}"'
    assert run(cli, tmp_path, text.format("certificate")).status == 1
    assert run(cli, tmp_path, text.format("exact")).status == 0


def test_a_statement_that_no_longer_fits_its_certificate_fails_the_run():
    true = STATEMENTS["sharp.estimation"]
    edited = replace(true, right=true.right * Rational(999, 1000))
    found = boundkit.verify({"statements": [edited], "evidence": ["certificate"]}, workers=1)
    assert not found.passed
    (certificate,) = (x for x in found.results["checks"] if x["method"] == "certificate")
    assert certificate["verdict"] == "inconclusive"
    assert found.verdicts[true.id] == "refuted"  # by the search, as S1 is tight


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("sed = 1", "'sed' seed"),
        ("[[sampled]]\ntrails = 50", "sampled 'trails' trials"),
        ("[[sampled]]\nn = [1]", "sampled[0].n 1"),
        ("[[sampled]]\nloss = 'huber'", "sampled[0].loss huber"),
        ("[scaling]\nn = 50", "scaling.n"),
        ("scaling = {n = [10, 1e5]}", "study.toml scaling hours"),
        ("statements = ['theorem5']", "theorem5"),
        ("statements = []", "no statements"),
        ("[[claim]]\nname = 'a'", "claim[0].claim"),
        ("[[claim]]\nclaim = 'stabilty <= 1'", "stabilty stability"),
        ("[[claim]]\nclaim = 'gap <= 1'\nname = 'lemma1b'", "claim.name"),
        ("include = 'absent.json'", "absent.json"),
        ("evidence = 'property'\nclaim = {claim = 'gap <= 0'}", "claim evidence"),
        ("sampled = {task = 'metric', d = 100, T = 1e6}", "sampled hours"),
        (
            "outside = {statement='lemma4', method='pepit', verdict='proved', summary='', share=1}",
            "proved",
        ),
        ("seed = ", "study.toml"),
        ("seed = true", "study.toml seed"),
        ("evidence = 'exakt'", "evidence exakt"),
        ("evidence = []", "evidence empty"),
        ("sampled = {algorithm = 'adam'}", "algorithm adam"),
        ("sampled = {algorithm = 'pointwise-sgd'}", "sampled.algorithm pointwise"),
        ("sampled = {trials = 2e6}", "sampled[0].trials"),
        (f"sampled = {{n = {[*range(2, 600)]}}}", "sampled 20000"),
        ("title = 3", "title"),
        (
            "outside = {statement='lema4', method='pepit', verdict='holds', summary='', share=1}",
            "outside.statement lemma4",
        ),
    ],
)
def test_a_bad_study_gets_one_line(cli, tmp_path, text, named):
    done = run(cli, tmp_path, text)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert all(word in done.err for word in named.split())


def test_a_stored_grid_keeps_its_meaning():
    """The default study fills in what a user's omits, so its sizes are part of the format."""
    study = jsonable(VerifyStudy(sampled=[{}], scaling={}))
    assert study["scaling"] == {"n": [32, 64, 128, 256, 512], "trials": 400}
    assert study["sampled"][0] == {
        "family": ["convex", "strongly-convex", "low-noise"],
        "task": ["auc", "ranking", "metric"],
        "loss": ["logistic"],
        "algorithm": ["rcd"],
        "n": [12, 100],
        "d": [2, 4],
        "eta": [0.2, 0.9],
        "T": 200,
        "trials": 400,
        "neighbours": 4,
    }


def test_a_study_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.toml").write_bytes(b"\xef\xbb\xbfseed = 3\r\n[[sampled]]\r\nn = 1e2\r\n")
    same = VerifyStudy(seed=3, sampled=[{"n": [100]}])
    assert jsonable(read_study(tmp_path / "a.toml")) == jsonable(same)
