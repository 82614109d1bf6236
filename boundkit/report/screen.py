"""A short answer: some lines and tables, in any format. Quick to import."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from boundkit.report import text as spans
from boundkit.report.table import Table
from boundkit.report.text import Text

_WIDTH = 88


@dataclass(frozen=True)
class Screen:
    """Each part is a table, or a list of lines that stand together.

    `flat` is the CSV form. `narrow` replaces parts too wide for a terminal or a printed page.
    """

    parts: Sequence[Table | list[Text]]
    flat: Table
    narrow: Sequence[list[Text]] = ()

    def format(self, kind: str) -> str:
        if kind == "csv":
            return self.flat.csv()
        parts = self.narrow if self.narrow and kind in ("table", "latex") else self.parts
        return "\n\n".join(_write(part, kind) for part in parts if part)


def _write(part: Table | list[Text], kind: str) -> str:
    if isinstance(part, Table):
        return str(getattr(part, "text" if kind == "table" else kind)())
    if kind == "table":
        wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        return "\n".join(wrapper.fill(spans.plain(line)) for line in part)
    if kind == "html":
        return "".join(f"<p>{spans.html(line)}</p>" for line in part)
    return "\n\n".join(map(getattr(spans, kind), part))
