"""A Document as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

from boundkit.report import document as d
from boundkit.report.font import font_face
from boundkit.report.formulas.mathml import mathml
from boundkit.report.table import Table
from boundkit.report.text import Badge, Code, Link, Strong, html, plain, printable, slug

Pictures = Mapping[str, Sequence[bytes]]  # by figure, an SVG file for each of its panels

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="{signature}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>body {{ margin: 0; background: white; }} @page {{ margin: 1cm; }}</style>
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
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    body = [block(part, pictures) for part in document.blocks]
    style += font_face() if any("<math" in part for part in body) else ""
    sections = [b for b in document.blocks[1:] if isinstance(b, d.Heading) and b.level == 2]
    links = "".join(html(Link(plain(section.text), _anchor(section))) for section in sections)
    return "\n".join(
        [
            f'<style>\n{style}</style>\n<main class="boundkit">',
            f"<h1>{html(document.title)}</h1>",
            f"<nav>{links}</nav>" if len(sections) > 2 else "",
            *body,
            "</main>",
        ]
    )


def _anchor(heading: d.Heading) -> str:
    return slug(heading.anchor or plain(heading.text))


def block(part: d.Block, pictures: Pictures) -> str:
    match part:
        case list():
            return "".join(f"<p>{html(line)}</p>" for line in part)
        case d.Heading():
            marks = f'id="{_anchor(part)}"' + ' class="new-page"' * part.new_page
            return f"<h{part.level} {marks}>{html(part.text)}</h{part.level}>"
        case d.Paragraph():
            return ('<p class="aside">' if part.aside else "<p>") + f"{html(part.text)}</p>"
        case d.Bullets():
            return f"<ul>{''.join(f'<li>{html(item)}</li>' for item in part.items)}</ul>"
        case d.Formula():
            typeset = mathml(part.latex, display=True) or html(Code(part.text or part.latex))
            return f'<div class="formula">{typeset}</div>'
        case d.Listing():
            lines = "\n".join(escape(printable(line)) for line in part.text.splitlines())
            return f"<pre>{lines}</pre>"
        case d.VerdictLine():
            label = f"{html(Badge(part.verdict))} <em>{html(part.evidence)}</em>"
            return f'<div class="finding"><div>{label}</div><div>{html(part.text)}</div></div>'
        case d.Note():
            return f'<p class="note">{html(Strong(part.label + "."))} {html(part.text)}</p>'
        case Table():
            # A caption inside the table would scroll sideways with it.
            caption = f'<p class="aside caption">{html(part.caption)}</p>' if part.caption else ""
            return f'{caption}<div class="table">{replace(part, caption="").html()}</div>'
        case d.Figure():
            images = "".join(map(_image, part.panels, pictures[part.name]))
            caption = f"<figcaption>{html(part.caption)}</figcaption>"
            return f"<figure>{images}{caption}</figure>" if part.caption else images
        case d.Beside():
            left, right = (
                "\n".join(
                    block(b, pictures) for b in part.blocks if isinstance(b, d.Figure) == side
                )
                for side in (False, True)
            )
            return f'<div class="beside"><div>{left}</div><div>{right}</div></div>'
        case d.Details():
            inner = "\n".join(block(b, pictures) for b in part.blocks)
            start = "<details>" if part.printed else '<details class="screen">'
            return f"{start}<summary>{html(part.summary)}</summary>\n{inner}\n</details>"


def _image(panel: d.Panel, svg: bytes) -> str:
    """Each panel is its own image, so that a phone stacks them at a size that can be read."""
    source = b64encode(svg).decode()
    return f'<img alt="{html(panel.description)}" src="data:image/svg+xml;base64,{source}">'
