import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from boundkit.api.report import draw_report, read_results, report_html
from boundkit.report import markdown
from boundkit.report.document import Figure, walk
from boundkit.report.render import compose
from boundkit.report.text import plain


def text_of(results):
    return markdown.page(compose(read_results(results)), "")


def first_screen(results):
    return text_of(results).split("</a>Verdicts")[0]


def test_results_with_no_parts_are_grouped_by_edition(results):
    paper, own = first_screen(results).split("## This project's own results")
    assert "Verdict on the paper" in paper and "Lower bound" not in own
    assert "**refuted**: [Theorem 4, eq. (14), as printed]" in paper and "#s-sharp" not in paper
    assert re.search(r"a step fails.*#s-remark1-probability", paper)
    assert "| 1.65 (vacuous), Theorem 3 | **0.096** |" in own  # both rounded up


def test_a_failed_run_says_so_first(results):
    summary = first_screen(results | {"passed": False, "failures": ["S3 is refuted"]})
    assert summary.split("\n\n")[1].endswith("This run failed.** S3 is refuted")


def test_a_lower_bound_is_rounded_down_and_a_weak_bound_is_called_vacuous(results):
    results["sharpness"][0] |= {"sharp": 3.0, "lower": 0.01999}
    assert "| **3 (vacuous)** | 0.0199 |" in first_screen(results)


def test_only_the_evidence_for_a_verdict_is_named_beside_it(drawn):
    page = (drawn / "report.md").read_text(encoding="utf-8")
    assert "(#s-theorem4-stability-printed) | **refuted** erratum | exact | 4.7 |" in page
    assert "(#s-sharp-stability) | **proved** | certificate, sampled | 0.375 |" in page
    assert "**holds** (sampled): Run 3." in page and "(sampled): Run 1." not in page


def test_the_first_screen_is_a_verdict_on_the_paper_by_name(studied):
    paper, own = first_screen(studied).split("## This project's own results")
    assert "Verdict on Wu, Hu and Lei" in paper and "S3" not in paper
    assert re.search(r"\(14\), as printed\S* is false.* 4.74 times.*repair\S* is proved", paper)
    assert re.search(r"survives on it: \[Theorem 4, eq. \(15\)", paper)
    assert re.search(r"\*\*proved\*\* \(on trusted facts\): .*Theorem 3, eq. \(10\)", paper)
    assert re.search(r"\*\*errata\*\*.*Theorem 3, eq. \(12\)", paper)
    assert "Proved: 1 of 1" in own


def test_the_table_has_the_order_of_the_paper_with_its_marks(studied):
    table = text_of(studied).split("</a>Verdicts")[1].split("## Errata")[0]
    assert re.findall(r"eq. \((\d+)\)", table) == ["10", "12", "14", "14", "15"]
    assert re.search(r"\*\*proved\*\* repaired, erratum \| \d+.trusted.facts", table)


def test_the_counterexample_is_typeset_and_can_be_pasted(studied):
    section = text_of(studied).split("Counterexample to ")[1].split("\n## ")[0]
    assert section.index("a ratio of 4.74") < section.index("The loss of a pair")
    assert r"\sigma = 0.4" in section and "β = L·η" in section
    assert not re.search(r"\d{12}", section)
    text, latex = re.findall(r"```text\n(.*?)```", section, re.DOTALL)
    assert "stability <= 128*L" in text and "sigma = 0.4" in text and text.count("\n") < 35
    assert r"\frac{128" in latex and "4.74" in latex and latex.isascii()
    assert r"\begin{pmatrix} 0.963275 & -0.143828 \\" in latex and r"\_" not in latex


def test_the_report_of_check_shows_a_counterexample_in_the_same_way(studied):
    answer = studied["counterexamples"][0]["answer"]
    study = {"claim": answer["witness"]["claim"], "seed": 0, "budget": 1}
    shared = {key: studied[key] for key in ("format_version", "title", "versions", "data")}
    stored = {"kind": "check", "study": study, "answer": answer, "statements": [], "checks": []}
    page = text_of(shared | stored)
    assert page.index("a ratio of 4.74") < page.index("## The claim")
    pasted = re.findall(r"```text\n(.*?)```", page, re.DOTALL)[:2]
    assert all("4.74" in x and "0.963275" in x and "--pointwise" not in x for x in pasted)
    assert r"$`\sigma`$: strong convexity" in page and "$`R`$: distance" in page


def test_the_counterexample_crosses_the_printed_bound_and_stays_under_the_repair(studied):
    figures = [x for x in walk(compose(read_results(studied)).blocks) if isinstance(x, Figure)]
    left, printed, repaired = (x.y for x in figures[0].panels[0].series)
    assert set(printed) == {1} and left[0] < 1
    assert left[19] == pytest.approx(studied["counterexamples"][0]["answer"]["share"])
    assert all(x < y for x, y in zip(left, repaired, strict=True))
    assert all("counterexample" in x.name for x in figures if "printed" in x.name)


def test_a_bound_keeps_its_colour_and_stands_only_beside_bounds_that_are_fed_alike(studied):
    figures = [x for x in walk(compose(read_results(studied)).blocks) if isinstance(x, Figure)]
    colours = {}
    for series in (x.panels[0].series for x in figures):
        assert len({x.colour for x in series}) == len(series)
        assert all(colours.setdefault(x.label, x.colour) == x.colour for x in series)
    (ours,) = (x for x in figures if x.name == "sharp-stability")
    assert "theorem3.stability" in studied["curves"][-1]["bounds"]  # which is given the risks
    assert [x.label for x in ours.panels[0].series[1:]] == ["S3: Stability of RCD (this project's)"]
    assert "30 runs" in plain(ours.caption) and "error rate" in plain(ours.caption)


def test_a_statement_links_to_its_repair_and_explains_its_symbols(studied):
    sections = dict(re.findall(r'### <a name="s-(.*?)">(.*?)(?=\n##)', text_of(studied), re.DOTALL))
    printed, repair = sections["theorem4-stability-printed"], sections["theorem4-stability"]
    assert re.search(r"Repaired by \[.*?\]\(#s-theorem4-stability\)", printed)
    assert "(#verdicts)" in printed and r"$`\beta`$: any number" in printed
    assert all(x in repair for x in ("Repairs [", "Used by [", "(#p-theorem4-stability)"))
    assert "η ≤ 1/L" in sections["theorem3-rate"]


def test_each_line_of_a_proof_has_its_formula_and_earlier_premises(studied):
    for proof in (x for x in studied["checks"] if x["verdict"] == "proved"):
        lines = proof["steps"]
        assert all(x["claim"] and max([0, *x["premises"]]) <= k for k, x in enumerate(lines))
        assert {k for x in lines for k in x["premises"]} == set(range(1, len(lines)))
    page = text_of(studied)
    appendix = page[page.index("## Appendix") :]
    assert page.index("## Replay") < page.index("## Appendix") and "\n## " not in appendix
    jensen = re.search(r".*\| \*\*on trust\*\* Jensen", appendix)[0]
    assert r"\Vert e\Vert ^2 \leq \frac{16" in jensen
    assert re.search(r", where \$`\\delta`\$ is the iterate", appendix)


def test_the_replay_says_where_to_get_things_and_where_to_run(small):
    replay = text_of(small | {"data": [{"name": "a.csv", "sha256": "0"}]}).split("## Replay")[1]
    assert all(x in replay for x in ("clone or a wheel", "pip install PATH", "folder", ": a.csv"))


def test_every_link_and_image_of_the_markdown_has_a_target(drawn):
    page = MarkdownIt("commonmark").enable("table").render((drawn / "report.md").read_text("utf-8"))
    targets = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert {target[-4:] for target in targets} >= {".svg", ".pdf"}
    for target in targets:
        assert f'name="{target[1:]}"' in page if target[0] == "#" else (drawn / target).is_file()


def test_a_shared_curve_is_shown_twice_and_written_once(drawn):
    assert (drawn / "report.html").read_text("utf-8").count('alt="convex, n = 100: stab') == 2
    assert len(list(drawn.glob("figures/theorem3*.pdf"))) == 1


@pytest.mark.parametrize(
    ("change", "fed", "plots"), [({}, True, 1), ({"mean": [1, 2, 3]}, True, 2), ({}, False, 2)]
)
def test_statements_share_a_plot_of_one_measurement_if_they_are_fed_alike(
    results, change, fed, plots
):
    curve = results["curves"][0]
    first, second = (
        curve | {"statements": [id], "bounds": {id: y}} for id, y in curve["bounds"].items()
    )
    for statement in results["statements"]:
        statement["fed"] = fed or statement["id"] == "sharp.stability"
    blocks = compose(read_results(results | {"curves": [first, second | change]})).blocks
    shown = [x for x in walk(blocks) if isinstance(x, Figure) and x.name != "exponents"]
    assert len(shown) == 2 and len({x.name for x in shown}) == plots
    assert [len(x.panels[0].series) for x in shown] == [3 if plots == 1 else 2] * 2


def test_a_false_statement_has_no_plot_of_a_problem_on_which_it_holds(results):
    curve = results["curves"][0] | {"statements": ["theorem4.stability.printed"]}
    assert "figures/theorem4" not in text_of(results | {"curves": [curve]})
    results["checks"][2]["verdict"] = "refuted"  # the sampled check
    assert "figures/theorem4" in text_of(results | {"curves": [curve]})


def test_two_curves_of_one_statement_get_a_file_each_inside_the_folder(results, tmp_path):
    curve = results["curves"][0] | {"statements": ["../../x", "sharp.stability"]}
    draw_report(
        results | {"curves": [curve, curve | {"mean": [1, 2, 3]}], "exponents": []}, tmp_path
    )
    assert len(list(tmp_path.glob("figures/x*.svg"))) == 2


def test_markup_in_the_results_stays_text_in_markdown(drawn_with_markup):
    source = (drawn_with_markup / "report.md").read_text("utf-8")
    page = MarkdownIt("commonmark").enable("table").render(source)
    assert "&lt;script&gt;go()" in page
    assert not re.search(r'<script|<img src=x|href="b"|src="d"|<em>h|<strong>e<|<h1>i', page)


def test_a_notebook_gets_the_report_with_a_style_of_its_own(results):
    piece = report_html(read_results(results))
    assert "<math" in piece and "data:image/svg+xml" in piece and "<html" not in piece
    selectors = re.findall(r"^\s*([^\s@}][^{}\n]*) \{", piece.split("</style>")[0], re.MULTILINE)
    assert selectors and all(selector.startswith(".boundkit") for selector in selectors)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")
def test_the_tables_figures_and_formulas_compile(
    drawn, drawn_with_markup, results, studied, tmp_path
):
    tables = sorted(drawn.glob("tables/*.tex"))
    assert {"sharpness", "verdicts", "mutations", "stopping"} <= {x.stem for x in tables}
    packages = re.search(r"\\usepackage.*", tables[0].read_text())[0]

    def compile_log(parts):
        start = [r"\documentclass{article}", packages, r"\usepackage{graphicx}\begin{document}"]
        (tmp_path / "paper.tex").write_text("\n".join([*start, *parts, r"\end{document}"]))
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
        return done.stdout

    figures = [rf"\includegraphics[width=8cm]{{{p}}}\par" for p in drawn.glob("figures/*.pdf")]
    pasted = re.findall(r"```text\n(.*?)```", text_of(studied), re.DOTALL)[1]
    log = compile_log([*(table.read_text() for table in tables), *figures, pasted])
    assert b"Overfull" not in log and b"Float too large" not in log
    formulas = [rf"\[{f}\]" for s in results["statements"] for f in (s["formula"], *s["where"])]
    compile_log([*formulas, *(p.read_text() for p in drawn_with_markup.glob("tables/*.tex"))])
