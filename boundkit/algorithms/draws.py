"""What an algorithm may draw at each step."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from boundkit.terms import InputError

Ints = NDArray[np.int64]
Outcome = tuple[float, tuple[int, ...]]  # a probability, and what is drawn with it


class Pick(ABC):
    """`width` whole numbers for each step, on n examples and d coordinates."""

    @property
    def width(self) -> int:
        return 1

    @abstractmethod
    def draws(self, rng: np.random.Generator, shape: tuple[int, int], n: int, d: int) -> Ints:
        """An array of trials by steps by `width`, where `shape` is (trials, steps)."""

    def outcomes(self, n: int, d: int) -> list[Outcome]:
        """Those of one step. Define them only if the steps draw independently and alike."""
        raise InputError(f"{type(self).__name__} does not list its outcomes")


@dataclass(frozen=True)
class Coordinate(Pick):
    """One coordinate, uniformly."""

    def draws(self, rng: np.random.Generator, shape: tuple[int, int], n: int, d: int) -> Ints:
        return rng.integers(d, size=(*shape, 1))

    def outcomes(self, n: int, d: int) -> list[Outcome]:
        return [(1 / d, (k,)) for k in range(d)]


@dataclass(frozen=True)
class Pairs(Pick):
    """The positions i != j of `batch` ordered pairs, each uniform and independent of the rest."""

    batch: int = 1

    @property
    def width(self) -> int:
        return 2 * self.batch

    def draws(self, rng: np.random.Generator, shape: tuple[int, int], n: int, d: int) -> Ints:
        first, second = np.divmod(rng.integers(n * (n - 1), size=(*shape, self.batch)), n - 1)
        return np.stack([first, second + (second >= first)], axis=-1).reshape(*shape, self.width)

    def outcomes(self, n: int, d: int) -> list[Outcome]:
        batches = list(product(self._pairs(n), repeat=self.batch))
        return [(1 / len(batches), sum(batch, ())) for batch in batches]

    def _pairs(self, n: int) -> list[tuple[int, ...]]:
        return list(permutations(range(n), 2))


class Points(Pairs):
    """`batch` examples, each paired with itself: f(w; z, z) is the loss of one point."""

    def draws(self, rng: np.random.Generator, shape: tuple[int, int], n: int, d: int) -> Ints:
        return rng.integers(n, size=(*shape, self.batch)).repeat(2, axis=2)

    def _pairs(self, n: int) -> list[tuple[int, ...]]:
        return [(i, i) for i in range(n)]
