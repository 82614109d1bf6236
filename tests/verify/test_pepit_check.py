import json
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from boundkit.algorithms import GD, SGD, Algorithm
from boundkit.api.papers import BUILT_IN
from boundkit.terms import InputError

pytest.importorskip("PEPit")
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

STATEMENTS = BUILT_IN.statements
FOLDER = Path(__file__).parents[2] / "verify"
pepit = SimpleNamespace(**runpy.run_path(str(FOLDER / "pepit_check.py")))


def test_the_worst_case_of_gradient_descent_is_a_constant_slope():
    """On a slope g the error is g (R - T eta g), which is R^2 / (4 T eta) at its largest."""
    worst = pepit.worst_error(STATEMENTS["gd.optimization"], GD(), pepit.Case(1, 3, 0.5, 8))
    assert worst == pytest.approx(1 / 6, rel=1e-4)


@pytest.mark.parametrize("name", pepit.CASES)
def test_a_bound_holds_and_its_quarter_does_not(name):
    cases = [x for x in pepit.CASES[name] if x.d <= 2 and x.T <= 2 and x.eta == 1]
    cases = [x for x in cases if x.risk_start == 0.5]
    statement = STATEMENTS[name]
    assert pepit.check(statement, cases)["verdict"] == "holds"
    assert pepit.check(replace(statement, right=statement.right / 4), cases)["verdict"] == "refuted"


class Halves(Algorithm):
    name = "halves"

    def step(self, state, draw, gradient, eta):
        halfway = state[0] - eta / 2 * gradient(state[0])
        return (halfway - eta / 2 * gradient(halfway),)


@pytest.mark.parametrize(
    ("algorithm", "moved"),
    [(Halves(), 1.5), (GD(momentum=0.1), 1.605), (GD(output="average"), 0.5)],
)
def test_pepit_runs_the_algorithms_own_step(algorithm, moved):
    """On a slope g the output moves by `moved` g, which makes the worst error R^2 / (4 moved)."""
    worst = pepit.worst_error(STATEMENTS["gd.optimization"], algorithm, pepit.Case(1, 3, 0.5, 80))
    assert worst == pytest.approx(1 / (4 * moved), rel=1e-4)


def test_what_pepit_does_not_model_is_refused():
    statement, cases = STATEMENTS["gd.optimization"], [pepit.Case(1, 1, 1, 1)]
    with pytest.raises(InputError, match="draws examples"):
        pepit.check(replace(statement, algorithms=(SGD(),)), cases)
    with pytest.raises(InputError, match="only convex"):
        pepit.check(replace(statement, assumptions=()), cases)


def test_the_stored_records_are_of_the_statements_as_they_stand():
    records = json.loads((FOLDER / "pepit.json").read_text(encoding="utf-8"))
    stored = {x["statement"]: (x["verdict"], x["fingerprint"]) for x in records}
    assert stored == {name: ("holds", STATEMENTS[name].fingerprint) for name in pepit.CASES}


def test_an_edited_bound_loses_its_record():
    statement, cases = STATEMENTS["gd.optimization"], [pepit.Case(1, 1, 1, 1)]
    edited = replace(statement, right=statement.right / 4)
    assert pepit.check(statement, cases)["fingerprint"] == statement.fingerprint
    assert pepit.check(edited, cases)["fingerprint"] == edited.fingerprint != statement.fingerprint
