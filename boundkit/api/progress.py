"""Progress and the time left, on standard error."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from boundkit.checks.jobs import Progress

_LOG_EVERY = 15.0  # seconds between lines, where there is no terminal to redraw


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A function to call with the work done and the work in all."""
    from rich import console, progress

    stderr, left, logged = console.Console(stderr=True), progress.TimeRemainingColumn(), 0.0
    live = stderr.is_interactive or stderr.is_jupyter
    bar = progress.Progress(
        *(label, progress.BarColumn(), progress.TaskProgressColumn(), left, "left"),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
        speed_estimate_period=math.inf,
        get_time=time.monotonic,
    )
    bar.add_task(label, total=None)
    (task,) = bar.tasks

    def update(done: float, total: float) -> None:
        nonlocal logged
        state = ""
        if total != task.total or done < task.completed:  # what is resumed does not set the pace
            bar.reset(task.id, total=total, completed=done)  # type: ignore[arg-type]
            state, logged = "resumed" if done else "", time.monotonic()
        bar.update(task.id, completed=done)
        if time.monotonic() - logged >= _LOG_EVERY:
            state, logged = f"{left.render(task)} left", time.monotonic()
        if state and not live:
            print(f"{label}: {task.percentage:.0f}%, {state}", file=sys.stderr, flush=True)

    with bar if live else nullcontext():
        yield update
