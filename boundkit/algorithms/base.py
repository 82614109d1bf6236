"""What an algorithm defines, and what the toolkit works out from that."""

import json
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import accumulate, pairwise, product
from typing import Any, ClassVar, Protocol

import numpy as np

from boundkit.algorithms.draws import Ints, Outcome, Pairs, Pick, Points
from boundkit.terms import InputError, choice

Vector = Any  # an array, a point of PEPit's, or a formal linear combination
State = tuple[Vector, ...]  # the iterate, then whatever else the algorithm remembers
Draw = tuple[Any, ...]  # one entry for each of `picks`


class Gradient(Protocol):
    def __call__(self, w: Vector, *, on: Any = None, along: Any = None) -> Vector:
        """The gradient of F_S at w, or of the mean loss `on` drawn pairs or points.

        `along` a drawn coordinate, every other entry is zero.
        """


@dataclass(frozen=True)
class Algorithm(ABC):
    """Subclass it as a frozen dataclass with a `name` and a `step`; the fields are its parameters.

    Two algorithms are the same when their classes and their parameters are.
    """

    name: ClassVar[str]  # as typed, and as stored
    words: ClassVar[str]  # the name within a sentence, if it differs; never inherited

    output: str = field(default="last", kw_only=True)  # w_{T+1}, or the "average" of w_1 .. w_T

    def __post_init__(self) -> None:
        # Not when the class is made: cloudpickle rebuilds a user's class from an empty one.
        if "name" not in vars(type(self)):
            raise InputError(f"the algorithm {type(self).__name__} needs a `name` of its own")
        choice("output", self.output, ("last", "average"))
        for key, value in self.parameters.items():
            if not isinstance(value, int | float | str | None):  # it could not be read back
                raise InputError(f"`{key}` of {self.name} must be a number, a boolean or text")

    @property
    def picks(self) -> tuple[Pick, ...]:
        """What each step draws. The picks are independent of one another."""
        return ()

    def start(self, w: Vector) -> State:
        return (w,)

    @abstractmethod
    def step(self, state: State, draw: Draw, gradient: Gradient, eta: Any) -> State:
        """The state after one update. It must not change `state` in place."""

    def draws(self, rng: np.random.Generator, shape: tuple[int, int], n: int, d: int) -> Ints:
        """Trials by steps by the numbers of all the picks, side by side."""
        parts = [pick.draws(rng, shape, n, d) for pick in self.picks]
        if len(parts) == 1:  # long runs have no room for a copy
            return parts[0]
        return np.concatenate([np.empty((*shape, 0), np.int64), *parts], axis=2)

    def outcomes(self, n: int, d: int) -> list[Outcome]:
        """Each row that `draws` can hold, with its probability."""
        return [
            (math.prod(chance for chance, _ in parts), sum((drawn for _, drawn in parts), ()))
            for parts in product(*(pick.outcomes(n, d) for pick in self.picks))
        ]

    def split(self, row: Any) -> Draw:
        """A row of `draws` or of `outcomes`, as `step` takes it."""
        edges = accumulate((pick.width for pick in self.picks), initial=0)
        return tuple(np.asarray(row)[..., low:high] for low, high in pairwise(edges))

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        own_first = sorted(fields(self), key=lambda item: item.name == "output")
        values = ((item, getattr(self, item.name)) for item in own_first)
        return {item.name: value for item, value in values if value != item.default}

    def __str__(self) -> str:
        """As it is typed and stored, such as sgd(batch=8, output="last")."""
        given = ", ".join(f"{key}={json.dumps(value)}" for key, value in self.parameters.items())
        return f"{self.name}({given})" if given else self.name

    @property
    def title(self) -> str:
        given = ", ".join(f"{key} = {value}" for key, value in self.parameters.items())
        words: str = vars(type(self)).get("words", self.name)
        return f"{words} ({given})" if given else words

    @property
    def averages(self) -> bool:
        return self.output == "average"

    @property
    def stochastic(self) -> bool:
        """Whether it draws examples."""
        return any(isinstance(pick, Pairs) for pick in self.picks)

    @property
    def pointwise(self) -> bool:
        """Whether it draws single examples, and so needs a loss of one point."""
        return any(isinstance(pick, Points) for pick in self.picks)

    @property
    def descends(self) -> bool:
        """Whether it is known that no update with eta <= 2 / L raises F_S."""
        return False

    def cost(self, n: float, d: float) -> float:
        """Gradients of one pair in an update. A partial derivative is 1 / d of one."""
        return sum((pairs or n * (n - 1)) / (d if along else 1) for pairs, along in _calls(self))

    def reads(self, n: int, d: int) -> int:
        """Entries of the n by d data that an update reads."""
        each = 1 if self.pointwise else 2
        return sum((each * pairs or n) * (1 if along else d) for pairs, along in _calls(self))


@cache
def _calls(algorithm: Algorithm) -> list[tuple[int, bool]]:
    """Of each gradient in a first update: its pairs (0 for all), and whether it is partial."""
    calls = []

    def gradient(w: Vector, *, on: Any = None, along: Any = None) -> Vector:
        calls.append((0 if on is None else len(on) // 2, along is not None))
        return np.ones(2)

    row = algorithm.draws(np.random.default_rng(0), (1, 1), 2, 2)[0, 0]
    algorithm.step(algorithm.start(np.ones(2)), algorithm.split(row), gradient, 0.5)
    return calls
