"""A Document as Markdown for GitHub."""

import html
import re

from boundkit.report import document as d
from boundkit.report.formulas.latex import for_github, is_safe
from boundkit.report.table import Table
from boundkit.report.text import Strong, markdown, printable, slug


def page(document: d.Document, signature: str) -> str:
    blocks = [d.Heading(document.title, 1), *document.blocks]
    return "\n\n".join([*map(block, blocks), f"<!-- {signature} -->\n"])


def block(part: d.Block) -> str:
    match part:
        case list():
            return "\n\n".join(map(markdown, part))
        case d.Heading():
            anchor = f'<a name="{slug(part.anchor)}"></a>' if part.anchor else ""
            return f"{'#' * part.level} {anchor}{markdown(part.text)}"
        case d.Paragraph():
            return markdown(part.text)
        case d.Bullets():
            return "\n".join(f"- {markdown(item)}" for item in part.items)
        case d.Formula() if is_safe(part.latex):
            return _fenced(for_github(part.latex), "math")
        case d.Formula():
            return _fenced(part.text or part.latex)
        case d.Listing():
            return _fenced(part.text)
        case d.VerdictLine():
            evidence = f" ({part.evidence})" if part.evidence else ""
            return f"- {markdown((Strong(part.verdict), evidence))}: {markdown(part.text)}"
        case d.Note():
            return f"> {markdown(Strong(part.label + '.'))} {markdown(part.text)}"
        case Table():
            return part.markdown()
        case d.Figure():
            image = f"![{markdown(part.panels[0].description)}](figures/{part.name}.svg)"
            linked = f"[{image}](figures/{part.name}.pdf)"
            return f"{linked}\n\n{markdown(part.caption)}" if part.caption else linked
        case d.Beside():
            return "\n\n".join(map(block, part.blocks))
        case d.Details():
            summary = f"<details><summary>{html.escape(printable(part.summary))}</summary>"
            return "\n\n".join([summary, *map(block, part.blocks), "</details>"])


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, *map(printable, text.splitlines()), fence])
