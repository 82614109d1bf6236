from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.report.formulas.latex import for_github, is_safe
from boundkit.report.formulas.mathml import mathml
from boundkit.report.text import Math, html, latex, markdown


def parsed(formula):
    return ElementTree.fromstring(f"<p>{mathml(formula).replace('<wbr>', '')}</p>")


def test_every_built_in_formula_is_typeset(results):
    for statement in results["statements"]:
        for formula in (statement["formula"], *statement["where"], *statement["conditions"]):
            assert mathml(formula), formula
            assert "\\" not in "".join(parsed(formula).itertext()), formula


@pytest.mark.parametrize(
    "formula",
    [
        r"\input{notes}",
        r"\href{page}{x}",
        r"\style{color:red}{x}",
        r"\def\a{\a}\a",
        "^^5cinput{notes}",
        "x$ y $z",
        "x % y",
        "x`$ <b>",
        "x} {y",
        "x\n```",
        r"x \\ y & z",
        r"\end{tabular}",
        "x\\",
        "{" * 50 + "}" * 50,
    ],
)
def test_a_formula_that_could_do_more_than_typeset_is_shown_as_text(formula):
    assert not is_safe(formula)
    span = Math(formula, "plain")
    assert [html(span), markdown(span)] == ["<code>plain</code>", "`plain`"]
    assert latex(span) == r"\texttt{plain}"


def test_text_inside_a_formula_stays_text():
    assert [element.text for element in parsed(r"\text{<b>}").iter("mtext")] == ["<b>"]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"x^_{}()<'\" ", r"\frac", r"\left", r"\right", r"\sqrt", r"\text"]))
)
def test_a_malformed_formula_raises_nothing(tokens):
    formula = "".join(tokens)
    assert mathml(formula) is None or parsed(formula)[0].tag == "math"


def test_a_long_formula_wraps_at_its_outermost_operators():
    assert mathml(r"a \leq \frac{b + c}{d} + \left(e + f + g\right)").count("<wbr>") == 2
    assert "<wbr>" not in mathml("n = 1000")


@pytest.mark.parametrize(
    ("form", "read"),
    [
        (r"\sqrt{%s}", "(%s)1/2"),
        (r"\frac{%s}{2 n}", "(%s)/(2n)"),
        (r"\left(%s\right)^{2}", "(%s)2"),
        (r"\begin{cases} %s & x \\ 0 & y \end{cases}", "{%sx;0y}"),
    ],
)
def test_a_wide_bracket_is_opened_and_says_the_same(form, read):
    wide = "+".join("abcdefghijklm")
    assert "".join(parsed(form % wide).itertext()) == read % wide
    assert len(parsed(form % wide)) > 2


def test_brackets_stretch_only_around_what_is_tall():
    def stretched(formula):
        return [x.get("stretchy") for x in parsed(formula).iter("mo") if x.text in "()"]

    assert stretched(r"\left(1 - \beta\right)") == ["false", "false"]
    assert stretched(r"\left(\frac{a}{b}\right)") == ["true", "true"]
    assert stretched(rf"\left({'+'.join('abcdefghijklm')}\right)^{{2}}") == ["true", "true"]


def test_a_wide_matrix_stays_a_matrix():
    row = " & ".join(["0.123456"] * 6)
    assert len(parsed(rf"\begin{{pmatrix}} {row} \\ {row} \end{{pmatrix}}").findall(".//mtr")) == 2


def test_github_gets_no_command_that_it_refuses():
    assert for_github(r"\operatorname{f}(x)<1") == r"\mathrm{f}(x)\lt 1"
