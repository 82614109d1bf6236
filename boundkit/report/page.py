"""A Document as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from importlib import resources

from boundkit.report import document as d
from boundkit.report.formula import mathml
from boundkit.report.table import Table
from boundkit.report.text import Badge, Code, Link, Strong, html, plain, printable, slug

Pictures = Mapping[str, Sequence[bytes]]  # by figure, an SVG file for each of its panels

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="{signature}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>body {{ margin: 0; background: white; }}</style>
</head>
<body>
{body}
</body>
</html>
"""


def page(document: d.Document, pictures: Pictures, signature: str) -> str:
    body = fragment(document, pictures)
    return _PAGE.format(signature=signature, title=html(document.title), body=body)


def fragment(document: d.Document, pictures: Pictures) -> str:
    """The report with a style that reaches nothing around it, so that a notebook can hold it."""
    style = resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    sections = [b for b in document.blocks if isinstance(b, d.Heading) and b.level == 2]
    links = "".join(html(Link(plain(section.text), _anchor(section))) for section in sections)
    return "\n".join(
        [
            f'<style>\n{style}</style>\n<main class="boundkit">',
            f"<h1>{html(document.title)}</h1>",
            f"<nav>{links}</nav>" if len(sections) > 2 else "",
            *(_block(block, pictures) for block in document.blocks),
            "</main>",
        ]
    )


def _anchor(heading: d.Heading) -> str:
    return slug(heading.anchor or plain(heading.text))


def _block(block: d.Block, pictures: Pictures) -> str:
    match block:
        case d.Heading():
            return f'<h{block.level} id="{_anchor(block)}">{html(block.text)}</h{block.level}>'
        case d.Paragraph():
            return ('<p class="aside">' if block.aside else "<p>") + f"{html(block.text)}</p>"
        case d.Bullets():
            return f"<ul>{''.join(f'<li>{html(item)}</li>' for item in block.items)}</ul>"
        case d.Formula():
            typeset = mathml(block.latex, display=True) or html(Code(block.text or block.latex))
            return f'<div class="formula">{typeset}</div>'
        case d.Listing():
            lines = "\n".join(escape(printable(line)) for line in block.text.splitlines())
            return f"<pre>{lines}</pre>"
        case d.Finding():
            label = f"{html(Badge(block.verdict))} <em>{html(block.evidence)}</em>"
            return f'<div class="finding"><div>{label}</div><div>{html(block.text)}</div></div>'
        case d.Note():
            return f'<p class="note">{html(Strong(block.label + "."))} {html(block.text)}</p>'
        case d.Cards():
            cards = "".join(
                f'<p class="{slug(card.verdict)}"><b>{html(card.value)}</b> {html(card.text)}</p>'
                for card in block.cards
            )
            return f'<div class="cards">{cards}</div>'
        case Table():
            # A caption inside the table would scroll sideways with it.
            caption = f'<p class="aside caption">{html(block.caption)}</p>' if block.caption else ""
            return f'{caption}<div class="table">{replace(block, caption="").html()}</div>'
        case d.Figure():
            images = "".join(map(_image, block.panels, pictures[block.name]))
            caption = f"<figcaption>{html(block.caption)}</figcaption>"
            return f"<figure>{images}{caption}</figure>" if block.caption else images
        case d.Beside():
            left, right = (
                "\n".join(
                    _block(b, pictures) for b in block.blocks if isinstance(b, d.Figure) == side
                )
                for side in (False, True)
            )
            return f'<div class="beside"><div>{left}</div><div>{right}</div></div>'
        case d.Details():
            inner = "\n".join(_block(part, pictures) for part in block.blocks)
            return f"<details><summary>{html(block.summary)}</summary>\n{inner}\n</details>"


def _image(panel: d.Panel, svg: bytes) -> str:
    """Each panel is its own image, so that a phone stacks them at a size that can be read."""
    source = b64encode(svg).decode()
    return f'<img alt="{html(panel.description)}" src="data:image/svg+xml;base64,{source}">'
