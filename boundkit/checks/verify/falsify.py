"""Run hypothesis as a library: the same seed finds the same smallest failing input."""

import tempfile
from collections.abc import Callable
from random import Random
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

_Input = TypeVar("_Input")


def falsify(
    inputs: SearchStrategy[_Input], fails: Callable[[_Input], bool], examples: int, seed: int
) -> _Input | None:
    """The smallest input that `fails`, if one of so many does.

    Draw only whole numbers between -99 and 99: hypothesis mixes in other constants from whatever
    modules are loaded, which would make a result depend on the worker.
    """
    rules = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    # Left to itself it keeps a cache in the user's working folder.
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            return find(inputs, fails, settings=rules, random=Random(seed))
        except NoSuchExample:
            return None
        finally:
            set_hypothesis_home_dir(None)
