from pathlib import Path
from typing import Any

import click

from boundkit.cli.options import paper_option, run_options


@click.command("verify")
@click.argument("study", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--seed", type=int, help="Replaces the study's seed.")
@click.option("--format", "kind", type=click.Choice(["table", "json"]), default="table")
@paper_option
@run_options
def command(study: Path | None, kind: str, **options: Any) -> int:
    """Check every statement by certificates, exact and sampled runs, and property tests.

    STUDY is a TOML file; the default one takes about a minute. With --paper, only that paper is
    verified, unless STUDY lists its statements. Exit status 1 means that a sound statement or a
    claim was refuted, a certificate failed, or a known-false statement escaped.
    """
    from boundkit.api.verify import verify
    from boundkit.checks.results import to_json

    found = verify(study, progress=True, **options)
    click.echo(to_json(found.results) if kind == "json" else f"{found}\n\nReport: {found.report}")
    return 0 if found.passed else 1
