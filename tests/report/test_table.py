import csv
import html
import re
import subprocess
import sys
from decimal import Decimal

import pytest
from cmarkgfm import github_flavored_markdown_to_html as github
from hypothesis import example, given
from hypothesis import strategies as st

from boundkit.report.table import Math, Table
from boundkit.report.text import Badge, latex, markdown, number

TABLE = Table(["bound", "value"], [["S4", "0.096"], [Math(r"\|w\|", "|w|"), "1e-12"]], "Bounds")
PUNCTUATED = st.text("ab1 \\`*_[]()<>|&#~$!-+.:;@\"'=", min_size=1).filter(lambda s: s == s.strip())


def test_text_aligns_numbers_on_the_right():
    assert TABLE.text() == "Bounds\nbound  value\n-----  -----\nS4     0.096\n|w|    1e-12"


def test_a_formula_is_typeset_in_each_format_that_can():
    assert r"| $`\Vert w\Vert `$ | 1e-12 |" in TABLE.markdown()
    assert r"$\|w\|$ & 1e-12 \\" in TABLE.latex()
    assert "<mi>w</mi>" in TABLE.html()
    assert TABLE.csv() == "bound,value\nS4,0.096\n|w|,1e-12"


@given(PUNCTUATED)
@example("a@b.co")
@example("@a mailto:a@b.co xmpp:a@b.co/c www.b.co https://b.co")
def test_githubs_parser_reads_text_back_as_text(words):
    for source, tag in ((Table(["h"], [[words]]).markdown(), "td"), (markdown(words), "p")):
        inner = re.fullmatch(rf"(?s).*<{tag}(?: [^>]*)?>(.*)</{tag}>.*", github(source))[1]
        inner = inner.replace("<!-- raw HTML omitted -->", "")
        assert "<" not in inner and html.unescape(inner) == words


def test_a_spreadsheet_would_run_no_cell():
    cells = ["=1+1", "@SUM(A1)", "-2+3", " =1", "-1.5e-3", 'a,"b"']
    (read,) = csv.reader([Table(cells, []).csv()])
    assert read == ["'=1+1", "'@SUM(A1)", "'-2+3", "' =1", "-1.5e-3", 'a,"b"']


def test_no_control_character_reaches_a_terminal():
    assert Table(["a\x1b[2J\nb"], []).text().splitlines()[0] == "a [2J b"


def test_a_verdict_stands_apart_from_its_marks_in_latex():
    assert latex((Badge("proved"), " erratum")) == r"\emph{proved} erratum"


def test_latex_is_ascii():
    assert latex(r"\input{x} 5% η é 中") == r"\textbackslash{}input\{x\} 5\% $\eta$ \'{e} (U+4E2D)"


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.09591, "0.0959"), (9.1587e-5, "9.16e-5"), (1359, "1359"), (120.0, "120"), (2e7, "2e7")],
)
def test_numbers(value, shown):
    assert number(value) == shown


@given(st.floats(1e-300, 1e300))
def test_a_guarantee_is_rounded_up_and_only_just(value):
    assert value <= float(Decimal(number(value, up=True))) <= value * 1.0101


def test_importing_the_table_loads_no_heavy_library():
    code = "import sys, boundkit.report.table; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "latex2mathml", "sympy", "joblib"} & set(loaded.stdout.split())
