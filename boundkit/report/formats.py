"""A short answer in each `--format`. Quick to import."""

import textwrap
from dataclasses import replace
from functools import partial

from boundkit.report import markdown, page
from boundkit.report.document import Block, Document, Listing
from boundkit.report.table import Table
from boundkit.report.text import Code, latex, plain

_WRAPPER = textwrap.TextWrapper(88, subsequent_indent="  ", break_on_hyphens=False)


def write(document: Document, kind: str) -> str:
    if kind == "csv":
        return document.flat.csv()
    writers = {"text": _text, "latex": _latex, "markdown": markdown.block, "html": _html}
    own = {"text": document.narrow, "latex": document.paper or document.narrow}.get(kind)
    return "\n\n".join(writers[kind](block) for block in own or document.blocks if block)


def _text(block: Block) -> str:
    if isinstance(block, Listing):
        return "\n".join(f"    {plain(line)}" for line in block.text.splitlines())
    if isinstance(block, list):
        return "\n".join(_WRAPPER.fill(plain(line)) for line in block)
    return _table(block).text()


def _latex(block: Block) -> str:
    from boundkit.report.typography import prose

    typeset = partial(prose, letters=True)
    if isinstance(block, Listing):
        block = [Code(line) for line in block.text.splitlines()]
    if isinstance(block, list):
        return "\n\n".join(latex(typeset(line)) for line in block)
    table = _table(block)
    headers, *rows = (list(map(typeset, line)) for line in (table.headers, *table.rows))
    caption, notes = (x and typeset(x) for x in (table.caption, table.notes))
    return replace(table, headers=headers, rows=rows, caption=caption, notes=notes).latex()


def _html(block: Block) -> str:
    return page.block(block, pictures={})


def _table(block: Block) -> Table:
    if not isinstance(block, Table):
        raise TypeError(f"a {type(block).__name__} can be written only as HTML or Markdown")
    return block
