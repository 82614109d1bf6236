"""Names and parameters, draws against their outcomes, and what is worked out from a step."""

import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import cloudpickle
import numpy as np
import pytest

from boundkit.algorithms import (
    BUILT_IN,
    GD,
    RCD,
    SGD,
    Algorithm,
    Coordinate,
    Pairs,
    PointwiseSGD,
    among,
    named,
)
from boundkit.terms import InputError


@dataclass(frozen=True)
class Doubly(Algorithm):
    name = "doubly"
    picks = (Pairs(), Coordinate())

    label: str

    def step(self, state, draw, gradient, eta):
        return (state[0] - eta * gradient(state[0], on=draw[0], along=draw[1]),)


VARIANTS = [
    GD(momentum=0.9),
    RCD(output="average"),
    SGD(batch=2, output="last"),
    PointwiseSGD(batch=3),
    Doubly('a, "b") = 1'),
]


@pytest.mark.parametrize("algorithm", [*BUILT_IN, *VARIANTS], ids=str)
def test_an_algorithm_is_read_back_from_its_spelling(algorithm):
    assert named(str(algorithm), [*BUILT_IN, Doubly("")]) == algorithm
    assert pickle.loads(pickle.dumps(algorithm)) == algorithm


def test_defaults_are_not_spelt():
    assert list(map(str, BUILT_IN)) == ["rcd", "gd", "sgd", "pointwise-sgd"]
    assert str(SGD(batch=1.0, output="average")) == "sgd"
    assert str(named("sgd(output=last,batch=8)")) == 'sgd(batch=8, output="last")'
    assert GD(momentum=0.5).title == "gradient descent (momentum = 0.5)"
    assert len({*BUILT_IN, *VARIANTS}) == 9


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("adam", "one of rcd, gd"),
        (3, "one of rcd, gd"),
        ("gd(batch=2)", "momentum=..."),
        ("gd(0.9)", "momentum=..."),
        ("gd(momentum=1.5)", "`momentum` must be at most 1"),
        ("gd(momentum=NaN)", "`momentum` must be finite"),
        ("sgd(batch=0)", "`batch` must be at least 1"),
        ("rcd(output=best)", "`output` must be one of last, average"),
        ("doubly", "label"),
        ("doubly(label=[1])", "`label` of doubly must be a number"),
    ],
)
def test_a_bad_spelling_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        named(text, [*BUILT_IN, Doubly("")])


@pytest.mark.parametrize("other", ["gd(momentum=0.5)", GD(momentum=0.5), SGD()])
def test_among_takes_no_other_parameters(other):
    assert among("gd", [RCD(), GD()]) == GD()
    with pytest.raises(InputError, match="one of rcd, gd"):
        among(other, [RCD(), GD()])


def test_an_algorithm_of_ones_own_reaches_another_process():
    class Heavy(GD):
        name = "heavy"

    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).title, end='')"
    sent = cloudpickle.dumps(Heavy(momentum=0.5))
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=sent)
        == b"heavy (momentum = 0.5)"
    )


def test_a_subclass_inherits_neither_a_name_nor_a_promise():
    class Nameless(GD):
        pass

    with pytest.raises(InputError, match="`name` of its own"):
        Nameless()

    class Ascent(GD):
        name = "ascent"

        def step(self, state, draw, gradient, eta):
            return (state[0] + eta * gradient(state[0]),)

    assert Ascent() != GD()
    assert Ascent().title == "ascent"
    assert [a.descends for a in (*BUILT_IN, GD(0.5), Ascent())] == [True] * 2 + [False] * 4


@pytest.mark.parametrize("algorithm", [*BUILT_IN, *VARIANTS], ids=str)
def test_draws_follow_the_outcomes(algorithm):
    rows = algorithm.draws(np.random.default_rng(1), (20, 500), 3, 2)
    seen = Counter(tuple(row) for trial in rows.tolist() for row in trial)
    chances = {row: chance for chance, row in algorithm.outcomes(3, 2)}
    assert set(seen) == set(chances)
    assert sum(chances.values()) == pytest.approx(1)
    assert all(abs(seen[row] - 1e4 * p) < 4.5 * (1e4 * p) ** 0.5 for row, p in chances.items())


def test_costs_count_the_gradients_of_an_update():
    algorithms = (*BUILT_IN, SGD(batch=4), Doubly(""))
    assert [a.cost(10, 5) for a in algorithms] == [18, 90, 1, 1, 4, 0.2]
    assert [a.reads(10, 5) for a in algorithms] == [10, 50, 10, 5, 40, 2]
