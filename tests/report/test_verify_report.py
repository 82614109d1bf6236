import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from boundkit.api.report import draw_report, read_results, report_html
from boundkit.report import markdown
from boundkit.report.render import compose


def first_screen(results):
    return markdown.page(compose(read_results(results)), "").split("## Verdicts")[0]


def test_the_summary_says_what_holds_what_is_false_and_how_much_sharper(results):
    summary, count = first_screen(results), len(results["statements"])
    false = sum(not statement["sound"] for statement in results["statements"])
    assert f"{count - false - 1} of {count} hold" in summary and "1 more undecided" in summary
    assert f"{false} are false" in summary
    assert "**refuted** (exact): [Theorem 4, eq. (14), as printed]" in summary
    assert re.search(r"a step does not follow.*#s-remark1-probability", summary)
    assert "17× sharper" in summary
    assert "| 1.65 (vacuous), Theorem 3 | **0.096** |" in summary  # both rounded up


def test_a_failed_run_says_so_first(results):
    summary = first_screen(results | {"passed": False, "failures": ["S3 is refuted"]})
    assert summary.split("\n\n")[1].endswith("This run failed.** S3 is refuted")


def test_a_weaker_bound_is_not_called_sharper(results):
    results["sharpness"][0]["sharp"] = 3.0
    assert "× sharper" not in first_screen(results)


def test_only_the_evidence_for_a_verdict_is_named_beside_it(drawn):
    page = (drawn / "report.md").read_text(encoding="utf-8")
    assert "(#s-theorem4-stability-printed) | **refuted** | exact | 4.7 |" in page
    assert "(#s-sharp-stability) | **proved** | certificate, sampled | 0.375 |" in page
    assert "**holds** (sampled): Run 3." in page and "(sampled): Run 1." not in page


def test_every_link_and_image_of_the_markdown_has_a_target(drawn):
    page = MarkdownIt("commonmark").enable("table").render((drawn / "report.md").read_text("utf-8"))
    targets = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert {target[-4:] for target in targets} >= {".svg", ".pdf"}
    for target in targets:
        assert f'name="{target[1:]}"' in page if target[0] == "#" else (drawn / target).is_file()


def test_a_shared_curve_is_shown_twice_and_written_once(drawn):
    assert (drawn / "report.html").read_text("utf-8").count('alt="convex, n = 100: stab') == 2
    assert len(list(drawn.glob("figures/theorem3*.pdf"))) == 1


def test_two_curves_of_one_statement_get_a_file_each_inside_the_folder(results, tmp_path):
    curve = results["curves"][0] | {"statements": ["../../x", "sharp.stability"]}
    draw_report(results | {"curves": [curve, curve | {"mean": [1, 2, 3]}]}, tmp_path)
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
def test_the_tables_figures_and_formulas_compile(drawn, drawn_with_markup, results, tmp_path):
    tables = sorted(drawn.glob("tables/*.tex"))
    assert len(tables) == 6
    packages = re.search(r"\\usepackage.*", tables[0].read_text())[0]

    def compile_log(parts):
        start = [r"\documentclass{article}", packages, r"\usepackage{graphicx}\begin{document}"]
        (tmp_path / "paper.tex").write_text("\n".join([*start, *parts, r"\end{document}"]))
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
        return done.stdout

    figures = [rf"\includegraphics[width=8cm]{{{p}}}\par" for p in drawn.glob("figures/*.pdf")]
    assert b"Overfull" not in compile_log([*(table.read_text() for table in tables), *figures])
    formulas = [rf"\[{f}\]" for s in results["statements"] for f in (s["formula"], *s["where"])]
    compile_log([*formulas, *(p.read_text() for p in drawn_with_markup.glob("tables/*.tex"))])
