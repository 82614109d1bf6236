"""What the toolkit asks of an algorithm."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Algorithm:
    """Two algorithms are the same when their classes and their parameters are."""

    name: ClassVar[str]  # as typed, and as stored
    title: ClassVar[str]  # within a sentence

    def __str__(self) -> str:
        return self.name
