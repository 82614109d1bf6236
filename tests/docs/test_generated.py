import re
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from boundkit.api.papers import BUILT_IN

STATEMENTS, RATES = BUILT_IN.statements, BUILT_IN.rates

ROOT = Path(__file__).parents[2]
generate = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/generate.py")))
PAGES = {path.stem: path.read_text(encoding="utf-8") for path in generate.PAGES}
EVERYTHING = STATEMENTS | RATES


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_fresh(name):
    assert generate.refreshed(PAGES[name]) == PAGES[name], "run python docs/generate.py"


@pytest.mark.parametrize(("name", "id"), [("theory", "sharp.estimation"), ("errata", "lemma4")])
def test_a_changed_statement_makes_its_page_stale(monkeypatch, name, id):
    old = STATEMENTS[id]
    monkeypatch.setitem(STATEMENTS, id, replace(old, right=old.right / 2, erratum="New."))
    assert generate.refreshed(PAGES[name]) != PAGES[name]


def test_no_statement_or_erratum_is_left_out():
    def named(page):
        return set(re.findall(r"[\w.]+", page))

    report = (ROOT / "reports/verify/report.md").read_text(encoding="utf-8")
    assert EVERYTHING.keys() <= named(report), "run make reports"
    assert {name for name, x in EVERYTHING.items() if x.erratum} <= named(PAGES["errata"])
