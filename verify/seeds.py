"""Run the default study under many seeds: no sound statement may be refuted under any."""

import sys

import boundkit


def main(seeds: int) -> int:
    failed = 0
    for seed in range(seeds):
        found = boundkit.verify(seed=seed)
        print(f"seed {seed}: {'; '.join(found.results['failures']) or 'passed'}", flush=True)
        failed += not found.passed
    print(f"{seeds - failed} of {seeds} seeds passed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
