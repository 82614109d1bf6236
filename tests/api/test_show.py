import math

import pytest

import boundkit
from boundkit.api.display import FORMATS
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import inputs

STATEMENTS, RATES = BUILT_IN.statements, BUILT_IN.rates


@pytest.mark.parametrize("id", [*STATEMENTS, *RATES])
def test_every_statement_prints_and_evaluates(id):
    needed = inputs(STATEMENTS[id]) if id in STATEMENTS else {"C", "G"}
    values = dict.fromkeys(needed, 0.3) | {"n": 10**6, "d": 3, "T": 20, "L": 1}
    shown = boundkit.show(id, **values | {"sigma": 0.2})
    assert 0 <= shown.value < math.inf
    assert all(id.split("_")[0] in shown.format(kind) for kind in FORMATS)


def test_lemma_1c_beats_the_trivial_bound_from_8505_on():
    before, at = (
        boundkit.show("lemma1c", n=n, delta=0.05, epsilon=0, loss_max=1).value for n in (8504, 8505)
    )
    assert at < 1 < before
    assert boundkit.show("lemma1c", n=9, delta=0.5, epsilon=0, loss_max=1).value is None


def test_gamma_is_the_best_one_unless_given():
    values = {"L": 2, "risk": 0.25, "stability": 0.01}
    assert boundkit.show("lemma1b", **values).value == pytest.approx(0.2 + 0.04)
    assert boundkit.show("lemma1b", **values, gamma=1).value == pytest.approx(0.5 + 0.06)


@pytest.mark.parametrize("id", ["theorem3.stability", "theorem4.stability"])
@pytest.mark.parametrize("schedule", ["constant", "decay"])
def test_risks_that_are_not_given_stand_at_the_start(id, schedule):
    values = {"n": 50, "sigma": 0.3, "T": 7, "risk_start": 2, "schedule": schedule}
    most = boundkit.show(id, **values).value
    assert boundkit.show(id, **values, risks=[2] * 7).value == pytest.approx(most, rel=1e-5)
    assert boundkit.show(id, **values, risks=[1] * 7).value == pytest.approx(most / 2, rel=1e-5)


def test_every_row_of_table_1_is_derived():
    rows = boundkit.show("table1").to_dict()["rows"]
    assert [bool(row["derived"]) for row in rows] == [True] * 12
