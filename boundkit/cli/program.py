"""The `boundkit` program: finds the command, and turns bad input into one line."""

import errno
import re
from importlib import import_module

import click

from boundkit.cli import BAD_INPUT, BROKEN_PIPE, CRASHED
from boundkit.terms import InputError, WorkerCrash

COMMANDS = ("rate", "solve", "show", "verify", "check", "experiment", "fit", "report")


class _Commands(click.Group):
    """Each command is `command` in the module of its name, imported only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"boundkit.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            options = [p for p in command.params if isinstance(p, click.Option)] if command else []
            flags = {option.name: option.opts[0] for option in options}
            message = re.sub(r"`(\w+)`", lambda name: flags.get(name[1], name[1]), str(error))
            raise click.UsageError(message) from error
        except (SystemExit, EOFError) as error:  # they would pass for a verdict, and for Ctrl-C
            raise RuntimeError("the command was cut short") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="boundkit")
def program() -> None:
    """Compute and verify stability and excess-risk bounds for pairwise learning.

    Exit status: 0 done, 1 a claim failed or a target is out of reach, 2 bad input, 70 a crash.
    """


def run(arguments: list[str] | None) -> tuple[int, str]:
    """The exit status, which a command returns (None for 0), and a line for standard error."""
    try:
        return program.main(arguments, prog_name="boundkit", standalone_mode=False) or 0, ""
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0, ""
    except click.ClickException as error:
        status = CRASHED if isinstance(error.__cause__, WorkerCrash) else BAD_INPUT
        return status, " ".join(error.format_message().split())
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except SystemExit as error:  # click's own: after shell completion, or 1 for a broken pipe
        return BROKEN_PIPE if error.code else 0, ""
    except OSError as error:
        if error.errno in (None, errno.EPIPE):  # None is a library's, such as one that cannot load
            raise
        return BAD_INPUT, str(error)
