import re
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from boundkit.api.papers import BUILT_IN

STATEMENTS, RATES = BUILT_IN.statements, BUILT_IN.rates

generate = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "docs/generate.py")))
THEORY, ERRATA, LIBRARY = (path.read_text(encoding="utf-8") for path in generate.PAGES)
EVERYTHING = STATEMENTS | RATES


@pytest.mark.parametrize("page", [THEORY, ERRATA, LIBRARY], ids=["theory", "errata", "library"])
def test_the_page_is_fresh(page):
    assert generate.refreshed(page) == page, "run python docs/generate.py"


def test_a_changed_statement_makes_its_pages_stale(monkeypatch):
    old = STATEMENTS["lemma4"]
    monkeypatch.setitem(STATEMENTS, old.id, replace(old, right=old.right / 2, erratum="New."))
    assert generate.refreshed(THEORY) != THEORY
    assert generate.refreshed(ERRATA) != ERRATA


def test_no_statement_or_erratum_is_left_out():
    def named(page):
        return set(re.findall(r"[\w.]+", page))

    false = {name for name, statement in STATEMENTS.items() if not statement.sound}
    assert EVERYTHING.keys() - false <= named(THEORY + LIBRARY)
    assert {name for name, x in EVERYTHING.items() if x.erratum} <= named(ERRATA)
