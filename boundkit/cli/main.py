"""The `boundkit` program: finds the command, and turns bad input into one line and status 2."""

import io
import os
import re
import sys
from importlib import import_module

import click

from boundkit.terms import InputError

COMMANDS = ("rate", "solve", "show", "verify", "check", "experiment", "report")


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
        except BrokenPipeError:
            # The reader has left. click would exit with 1, which here means that a claim failed.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="boundkit")
def program() -> None:
    """Compute and verify stability and excess-risk bounds for pairwise learning.

    Exit status: 0 done, 1 a claim failed or a target is out of reach, 2 bad input.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command, which returns its exit status (None for 0)."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack Greek, or a user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = program.main(arguments, prog_name="boundkit", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 0
    except click.ClickException as error:
        click.echo(f"boundkit: {' '.join(error.format_message().split())}", err=True)
        status = 2
    except OSError as error:
        click.echo(f"boundkit: {error}", err=True)
        status = 2
    except click.Abort:
        click.echo("boundkit: interrupted", err=True)
        status = 130
    sys.exit(status or 0)
