"""The calculator's tables in LaTeX, and the sentences on what a number assumes."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import boundkit
from boundkit.report.calculator.setting import assumed
from boundkit.report.text import latex
from boundkit.report.typography import prose
from boundkit.terms import Assumption


def words(answer):
    return " ".join(str(answer).split())


@pytest.fixture(scope="module")
def sweep():
    return boundkit.rate([10, 10**7], sigma=[0, 0.1], risk_best=[0, 0.1]).format("latex")


def test_a_sweep_is_one_float_with_distinct_heads_and_its_conditions(sweep):
    heads = sweep.split("\\toprule\n")[1].splitlines()[0].removesuffix(r" \\").split(" & ")
    assert heads[:5] == ["$n$", r"$\sigma$", r"$F_{\ast}$", "$R$", "$T$ (Theorem 3)"]
    assert len(set(heads)) == len(heads)
    assert sweep.startswith(r"\begin{table}") and sweep.endswith(r"\end{table}")
    assert r"\label{tab:rate-n-sigma-risk-best}" in sweep and r"\caption{Upper bounds" in sweep
    for kept in "$F_{1} = 1$", r"Where $\sigma > 0$, the bounds assume", "within", "{}^{*}":
        assert kept in sweep
    assert r"\_" not in sweep and not re.search(r"\de-", sweep) and r"{\times}10^{-" in sweep


def test_a_files_name_is_not_read_as_symbols(tmp_path):
    X = np.random.default_rng(0).normal(size=(20, 2))
    np.savetxt(tmp_path / "L = 1 sigma.csv", np.c_[X, X[:, 0] > 0], delimiter=",")
    for n in [50, 60], 50:
        found = boundkit.rate(n, data=tmp_path / "L = 1 sigma.csv", ridge=0.1).format("latex")
        assert "L = 1 sigma.csv: 20 rows" in found
        assert r"$\sigma = 0.1$" in found and r"risk\_" not in found


def test_an_answer_with_no_table_is_in_symbols_too():
    solved = boundkit.solve("n", 0.1, sigma=0.1).format("latex")
    assert r"\textbf{$n = " in solved and r"$F_{\ast} = 1$" in solved and "$R$ bounds" in solved
    assert r"\_" not in solved + boundkit.rate(1000, eta=5).format("latex")


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("at eta = 2e-05, or T >= 1e6.", r"at $\eta = 2{\times}10^{-5}$, or $T \ge 10^{6}$."),
        ("21e3 and 1.1e+20", r"$21{\times}10^{3}$ and $1.1{\times}10^{20}$"),
        ("T = 1/2, n = 2^k", r"T = 1/2, n = 2\^{}k"),
        ("2*risk_sum/n^3 at w*", r"2$\cdot$$F_{\Sigma}$/$n^{3}$ at w{*}"),
        ("F_{-i} and eta_t/sqrt(T)", r"$F_{-i}$ and $\eta_t$/$\sqrt{T}$"),
        ("risk_best of a.risk_best", r"$F_{\ast}$ of a.risk\_best"),
        ("the radius, for `rate`", r"the radius, for \texttt{rate}"),
    ],
)
def test_a_sentence_is_typeset_only_where_that_keeps_its_meaning(stored, written):
    assert latex(prose(stored)) == written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")
def test_the_tables_compile_and_fit_the_page(sweep, tmp_path):
    answers = [
        boundkit.rate(1000),
        boundkit.rate([1000, 10**6], sigma=0.1),
        boundkit.rate(list(range(100, 132)), T=50, algorithm="gd"),
        boundkit.solve("T", [0.2, 1e-9], n=1000),
    ]
    start = r"\documentclass{article}\usepackage{array,booktabs,graphicx,longtable}"
    parts = [
        start,
        r"\begin{document}",
        sweep,
        *(x.format("latex") for x in answers),
        r"\end{document}",
    ]
    (tmp_path / "paper.tex").write_text("\n\n".join(parts))
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, check=True)
    assert b"Overfull" not in done.stdout


def test_the_assumptions_make_one_plain_sentence():
    assert (
        "It assumes that each loss is L-smooth and convex, and the empirical risk of any two or "
        "more points is strongly convex (Assumptions 2 and 5)."
    ) in words(boundkit.rate(1000, sigma=0.1, algorithm="sgd"))
    best = boundkit.rate(1000).best
    alone = [replace(best, form=replace(best.form, assumptions=(x,))) for x in Assumption]
    assert len({assumed([x]) for x in alone} - {""}) == len(Assumption)


def test_the_radius_is_named_once():
    for answer in boundkit.rate(1000), boundkit.solve("n", 0.1), boundkit.solve("T", 1e-9, n=99):
        assert words(answer).count(" within ") == 1
    assert "within distance 1" in " ".join(boundkit.rate(1000).to_dict()["conditions"])
