"""A Document as Markdown for GitHub."""

import html
import re

from boundkit.report import document as d
from boundkit.report.formula import for_github, is_safe
from boundkit.report.table import Table
from boundkit.report.text import Strong, markdown, printable, slug


def page(document: d.Document, signature: str) -> str:
    blocks = [d.Heading(document.title, 1), *document.blocks]
    return "\n\n".join([*map(_block, blocks), f"<!-- {signature} -->\n"])


def _block(block: d.Block) -> str:
    match block:
        case d.Heading():
            anchor = f'<a name="{slug(block.anchor)}"></a>' if block.anchor else ""
            return f"{'#' * block.level} {anchor}{markdown(block.text)}"
        case d.Paragraph():
            return markdown(block.text)
        case d.Bullets():
            return "\n".join(f"- {markdown(item)}" for item in block.items)
        case d.Formula() if is_safe(block.latex):
            return _fenced(for_github(block.latex), "math")
        case d.Formula():
            return _fenced(block.text or block.latex)
        case d.Listing():
            return _fenced(block.text)
        case d.Finding():
            evidence = f" ({block.evidence})" if block.evidence else ""
            return f"- {markdown((Strong(block.verdict), evidence))}: {markdown(block.text)}"
        case d.Note():
            return f"> {markdown(Strong(block.label + '.'))} {markdown(block.text)}"
        case d.Cards():
            cards = block.cards
            return "\n".join(f"- {markdown(Strong(c.value))} {markdown(c.text)}" for c in cards)
        case Table():
            return block.markdown()
        case d.Figure():
            image = f"![{markdown(block.panels[0].description)}](figures/{block.name}.svg)"
            linked = f"[{image}](figures/{block.name}.pdf)"
            return f"{linked}\n\n{markdown(block.caption)}" if block.caption else linked
        case d.Beside():
            return "\n\n".join(map(_block, block.blocks))
        case d.Details():
            summary = f"<details><summary>{html.escape(printable(block.summary))}</summary>"
            return "\n\n".join([summary, *map(_block, block.blocks), "</details>"])


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, *map(printable, text.splitlines()), fence])
