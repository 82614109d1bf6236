"""The long trials of `boundkit check`. The exit status is 1 if any of them fails.

    python verify/check_acceptance.py false      each false claim of claims.toml is refuted
    python verify/check_acceptance.py true       no true one is
    python verify/check_acceptance.py slips      nine in ten of the false slips of slips.toml are
    python verify/check_acceptance.py mutants    each refuted mutant, from its text alone
    python verify/check_acceptance.py sound      no sound statement of the papers is refuted
    python verify/check_acceptance.py printed    the printed (14) is refuted

With --cold, the search does not start from the known near-worst problems.
"""

import argparse
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

from joblib import Parallel, delayed

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.checks.exact.checks import mutation_rows
from boundkit.checks.exact.needs import unsupported
from boundkit.checks.search import optimise
from boundkit.checks.search.budget import BUDGET

_MISSES = {"slips": 0.1}  # the part of the searches that may find nothing


class Case(NamedTuple):
    name: str
    holds: bool
    arguments: dict[str, Any]  # of `check`


def listed(file: str, kind: str) -> Iterator[Case]:
    for entry in tomllib.loads(Path(__file__).with_name(file).read_text())[kind]:
        yield Case(entry.pop("name"), kind == "true", entry)


def cases(trial: str) -> Iterator[Case]:
    if trial in ("true", "false"):
        yield from listed("claims.toml", trial)
    if trial == "slips":
        yield from (*listed("slips.toml", "false"), *listed("slips.toml", "true"))
    for name, statement in BUILT_IN.statements.items():
        if trial == "mutants":
            for row in mutation_rows(statement, BUILT_IN):
                if row.verdict == "refuted" and row.check:
                    yield Case(f"{name} {row.mutation}", False, row.check.model_dump())
        elif trial == ("sound" if statement.sound else "printed") and not unsupported(statement):
            yield Case(name, statement.sound, {"claim": name})


def attempt(case: Case, seed: int, budget: int, cold: bool) -> tuple[dict[str, Any], float]:
    """The answer, and the CPU time that it took."""
    start = time.process_time()
    with patch.object(optimise, "near_worst", return_value=[]) if cold else nullcontext():
        answer = boundkit.check(**case.arguments, seed=seed, budget=budget).to_dict()
    return answer, time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trial", choices=["false", "true", "slips", "mutants", "sound", "printed"])
    parser.add_argument("--seeds", type=int, help="default: 1 for slips and mutants, else 20")
    parser.add_argument("--budget", type=int, default=BUDGET)
    parser.add_argument("--only", default="", help="the start of the names to try")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.seeds or (1 if options.trial in ("slips", "mutants") else 20))
    chosen = [case for case in cases(options.trial) if case.name.startswith(options.only)]
    runs = Parallel(options.workers, return_as="generator")(
        delayed(attempt)(case, seed, options.budget, options.cold)
        for case in chosen
        for seed in seeds
    )
    wrong = missed = 0
    for case in chosen:
        answers, seconds = zip(*(next(runs) for _ in seeds), strict=True)
        refuted = sum(x["verdict"] == "refuted" for x in answers)
        wrong += refuted if case.holds else sum(x["verdict"] == "proved" for x in answers)
        missed += 0 if case.holds else len(seeds) - refuted
        ratios = [x["share"] for x in answers if x["share"] is not None]
        print(
            f"{case.name}: refuted for {refuted} of {len(seeds)} seeds, "
            f"typically in {median(seconds):.1f} s and at most {max(seconds):.1f} s; "
            f"{sum(x['search']['unconfirmed'] for x in answers if x['search'])} alarms "
            "that balls did not confirm" + (f"; ratio {max(ratios):.4g}" if ratios else ""),
            flush=True,
        )
    false = len(seeds) * sum(not case.holds for case in chosen)
    print(f"{wrong} wrong verdicts; {missed} of {false} searches of a false claim found nothing")
    return int(wrong > 0 or missed > _MISSES.get(options.trial, 0) * false or not chosen)


if __name__ == "__main__":
    sys.exit(main())
