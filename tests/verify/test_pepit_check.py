import json
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from boundkit.theory.catalog import STATEMENTS

pytest.importorskip("PEPit")
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

FOLDER = Path(__file__).parents[2] / "verify"
pepit = SimpleNamespace(**runpy.run_path(str(FOLDER / "pepit_check.py")))


def test_the_worst_case_of_gradient_descent_is_a_constant_slope():
    """On a slope g the error is g (R - T eta g), which is R^2 / (4 T eta) at its largest."""
    worst = pepit.worst_error(STATEMENTS["gd.optimization"], pepit.Case(1, 3, 0.5, 8))
    assert worst == pytest.approx(1 / 6, rel=1e-4)


@pytest.mark.parametrize("name", pepit.CASES)
def test_a_bound_holds_and_its_quarter_does_not(name):
    cases = [x for x in pepit.CASES[name] if x.d <= 2 and x.T <= 2 and x.eta == 1]
    cases = [x for x in cases if x.risk_start == 0.5]
    statement = STATEMENTS[name]
    assert pepit.check(statement, cases)["verdict"] == "holds"
    assert pepit.check(replace(statement, right=statement.right / 4), cases)["verdict"] == "refuted"


def test_the_stored_records_cover_every_statement():
    records = json.loads((FOLDER / "pepit.json").read_text(encoding="utf-8"))
    assert {x["statement"]: x["verdict"] for x in records} == dict.fromkeys(pepit.CASES, "holds")
