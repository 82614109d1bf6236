"""The long trials of `boundkit check`. The exit status is 1 if any of them fails.

    python verify/check_acceptance.py mutants    each refuted mutant, from its text alone
    python verify/check_acceptance.py true       no sound statement is refuted
    python verify/check_acceptance.py printed    the printed (14) is refuted by search

With --cold, the search does not start from the known near-worst problems.
"""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

from joblib import Parallel, delayed

from boundkit.api.papers import BUILT_IN
from boundkit.checks.exact.checks import mutation_rows
from boundkit.checks.exact.trial import unsupported
from boundkit.checks.search.claim import parse_claim
from boundkit.checks.search.run import BUDGET, SearchOutcome, search


def claims(trial: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A label, and the arguments of `check`."""
    for name, statement in BUILT_IN.statements.items():
        if trial == "mutants":
            for row in mutation_rows(statement, BUILT_IN):
                if row.verdict == "refuted" and row.check:
                    yield f"{name} {row.mutation}", row.check.model_dump()
        elif not unsupported(statement) and statement.sound == (trial == "true"):
            yield name, {"claim": name}


def attempt(
    arguments: dict[str, Any], seed: int, budget: int, cold: bool
) -> tuple[bool, SearchOutcome]:
    options = {key: value for key, value in arguments.items() if key != "claim"}
    outcome = search(
        parse_claim(arguments["claim"], **options, library=BUILT_IN),
        seed,
        budget,
        known_starts=not cold,
    )
    # The problems and their balls stay in this process.
    counts = SearchOutcome(outcome.evaluations, 0, {}, outcome.unconfirmed, ratio=outcome.ratio)
    return outcome.witness is not None, counts


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trial", choices=["mutants", "true", "printed"])
    parser.add_argument("--seeds", type=int, help="default: 1 for mutants, else 20")
    parser.add_argument("--budget", type=int, default=BUDGET)
    parser.add_argument("--only", default="", help="the start of the ids to try")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.seeds or (1 if options.trial == "mutants" else 20))
    chosen = [claim for claim in claims(options.trial) if claim[0].startswith(options.only)]
    runs = Parallel(options.workers, return_as="generator")(
        delayed(attempt)(arguments, seed, options.budget, options.cold)
        for _, arguments in chosen
        for seed in seeds
    )
    failures = 0
    for label, _ in chosen:
        refuted, outcomes = zip(*(next(runs) for _ in seeds), strict=True)
        failures += refuted.count(options.trial == "true")
        ratios = [x.ratio for x in outcomes if x.ratio is not None]
        print(
            f"{label}: refuted for {sum(refuted)} of {len(seeds)} seeds, "
            f"in at most {max(x.evaluations for x in outcomes)} evaluations; "
            f"{sum(x.unconfirmed for x in outcomes)} alarms that balls did not confirm"
            + (f"; closest {max(ratios):.4g}" if ratios else ""),
            flush=True,
        )
    print(f"{failures} of {len(chosen) * len(seeds)} searches failed")
    return int(failures > 0 or not chosen)


if __name__ == "__main__":
    sys.exit(main())
