from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from boundkit.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def short_search(monkeypatch):
    """For a `verify` in this process, whose search would spend its whole budget on a true claim."""
    from boundkit.checks.results import Finding
    from boundkit.checks.verify.search import search_checks

    def short(statement, seed) -> list[Finding]:
        return search_checks(statement, seed, budget=200)

    monkeypatch.setattr("boundkit.checks.verify.search.search_checks", short)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of third-party data sets, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are absent")
    return folder
