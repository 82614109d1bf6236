"""From results to the files of a report."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from boundkit.checks.results import Results, jsonable, to_json
from boundkit.report import figures, markdown, page
from boundkit.report.document import (
    Beside,
    Block,
    Bullets,
    Details,
    Document,
    Figure,
    Heading,
    Listing,
    Paragraph,
    walk,
)
from boundkit.report.folder import SIGNATURE
from boundkit.report.statements import settings
from boundkit.report.table import Table
from boundkit.report.text import Code, Strong, Text, slug

_TEX_HEAD = f"% {SIGNATURE}. Needs \\usepackage{{amsmath,amssymb,array,booktabs,longtable}}\n"


def report_files(results: Results) -> dict[str, bytes]:
    """Every file of the report by its relative path, results.json last."""
    document = compose(results)
    plots = _figures(document)
    drawn = figures.files(plots, SIGNATURE)
    pictures = {
        x.name: [drawn[f"{x.name}.svg"]] if len(x.panels) == 1 else _panels(x) for x in plots
    }
    files = {f"figures/{name}": content for name, content in drawn.items()}
    for block in walk(document.blocks):
        if isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.tex"] = f"{_TEX_HEAD}{block.latex()}\n".encode()
    return files | {
        "report.html": page.page(document, pictures, SIGNATURE).encode(),
        "report.md": markdown.page(document, SIGNATURE).encode(),
        "results.json": to_json(results).encode(),
    }


def notebook_html(results: Results) -> str:
    document = compose(results)
    return page.fragment(document, {x.name: _panels(x) for x in _figures(document)})


def compose(results: Results) -> Document:
    """The document of this kind of results, which ends with how to repeat them."""
    document: Document = import_module(f"boundkit.report.{results.kind}").compose(results)
    blocks = [*document.blocks, *_provenance(results), *document.appendix]
    return replace(document, blocks=_named(blocks, {}), appendix=())


def _figures(document: Document) -> list[Figure]:
    """Each once, though it may be shown twice."""
    return list({x.name: x for x in walk(document.blocks) if isinstance(x, Figure)}.values())


def _panels(figure: Figure) -> list[bytes]:
    return [figures.svg(replace(figure, panels=[panel])) for panel in figure.panels]


def _named(blocks: Sequence[Block], taken: dict[tuple[type, str], str]) -> list[Block]:
    """The blocks, with names that are safe as file names, and shared only by equal blocks."""
    named: list[Block] = []
    for block in blocks:
        if isinstance(block, Details | Beside):
            block = replace(block, blocks=_named(block.blocks, taken))
        elif isinstance(block, Figure) or (isinstance(block, Table) and block.name):
            name, count = slug(block.name), 1
            while taken.setdefault((type(block), name), repr(block)) != repr(block):
                count += 1
                name = f"{slug(block.name)}_{count}"
            block = replace(block, name=name)
        named.append(block)
    return named


def _provenance(results: Results) -> list[Block]:
    flags = "".join(f" --data {shlex.quote(x.name)}" for x in results.data if not x.bundled)
    flags += "".join(f" --paper {shlex.quote(x.file or 'FILE.py')}" for x in results.papers)
    checksums: list[list[Text]] = [[x.name, Code(x.sha256)] for x in results.data]
    installed = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    version = results.versions.get("boundkit", "")
    steps: list[Text] = [
        (
            Strong(f"Get boundkit {version}"),
            " from whoever made this report, as a clone or a wheel. With Python 3.11 or later, "
            "install it by ",
            Code("python -m pip install PATH"),
            ", where PATH is the clone's folder or the wheel's file.",
        ),
        (Strong("Go to the folder"), " that holds this report and its results.json."),
    ]
    if files := [x.name for x in results.data if not x.bundled]:
        where = (
            f": {', '.join(files)}. They are not part of boundkit. A clone's docs/experiment.md "
            "names the sources of those that the project uses; ask the report's maker for any "
            "other. Each must have the SHA-256 below."
        )
        steps.append((Strong("Put the data there"), where))
    if papers := [x.file or f"a FILE.py that defines {x.id}" for x in results.papers]:
        why = (
            f": {', '.join(papers)}, from the report's maker. It is Python code, so read it first."
        )
        steps.append((Strong("Put the paper there"), why))
    steps.append(
        (Strong("Run this."), " It repeats the study, and says whether the numbers agree.")
    )
    return [
        Heading("Replay"),
        Paragraph("This report is drawn from results.json alone. To compute it again:"),
        Bullets(steps),
        Listing(f"boundkit report results.json --replay --out replayed{flags}"),
        *([Table(["Data", "SHA-256"], checksums)] if checksums else []),
        Details("Settings and seeds", [Listing(settings(jsonable(results.study)))]),
        Paragraph(f"Computed with {installed}.", aside=True),
    ]
