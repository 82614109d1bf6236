"""The entry point, which gives each way of ending its exit status."""

import atexit
import gc
import io
import os
import sys
import traceback

from boundkit.cli import BROKEN_PIPE, CRASHED, INTERRUPTED


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack Greek, or a user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # a process of its own, which need not keep collecting its imports
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    trace = ""
    try:
        from boundkit.cli.program import run  # here, as a broken library is a crash too

        status, message = run(arguments)
    except BrokenPipeError:  # the reader has left
        status, message = BROKEN_PIPE, ""
    except KeyboardInterrupt:
        status, message = INTERRUPTED, "interrupted"
    except BaseException:
        status, message, trace = CRASHED, "crashed, so there is no verdict", traceback.format_exc()
    for stream, text in (sys.stdout, ""), (sys.stderr, message and f"{trace}boundkit: {message}\n"):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:  # Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
