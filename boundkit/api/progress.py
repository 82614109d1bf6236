"""Progress and the time left, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from boundkit.checks.jobs import Progress

_LOG_EVERY = 15.0  # seconds between lines, where there is no terminal to redraw


class Clock:
    """The time left at this run's own pace: jobs resumed from disk took no time."""

    def __init__(self) -> None:
        self._total = self._done = self._first = self._start = 0.0

    def describe(self, done: float, total: float, now: float) -> str:
        if total != self._total or done < self._done:  # a new batch of jobs
            self._total, self._first, self._start = total, done, now
        self._done = done
        share = f"{done / total if total else 1:.0%}"
        if done <= self._first:
            return f"{share}, resumed" if done else share
        left = (now - self._start) * max(total - done, 0) / (done - self._first)
        return f"{share}, {timedelta(seconds=round(left))} left"


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A function to call with the work done and the work in all."""
    from rich import progress
    from rich.console import Console

    clock, console, logged = Clock(), Console(stderr=True), time.monotonic()
    live = console.is_interactive or console.is_jupyter
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[state]}"),
    )
    bar = progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2
    )
    task = bar.add_task(label, total=None, state="")

    def update(done: float, total: float) -> None:
        nonlocal logged
        now = time.monotonic()
        state = clock.describe(done, total, now)
        if live:
            bar.update(task, completed=done, total=total, state=state)
        elif now - logged >= _LOG_EVERY or state.endswith("resumed"):
            print(f"{label}: {state}", file=sys.stderr, flush=True)
            logged = now

    if live:
        bar.start()
    try:
        yield update
    finally:
        if live:
            bar.stop()
