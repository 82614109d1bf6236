"""What every answer of the calculator can do: become JSON, text, Markdown, LaTeX, CSV or HTML."""

import json
from typing import Any

from boundkit.report.document import Document
from boundkit.report.formats import write
from boundkit.terms import choice

FORMATS = ("text", "table", "json", "csv", "markdown", "latex")


class Displayed:
    def to_dict(self) -> dict[str, Any]:
        """The answer as `--format json` prints it."""
        raise NotImplementedError

    def _document(self) -> Document:
        raise NotImplementedError

    def format(self, kind: str = "table") -> str:
        """The answer as text (or table, which is the same), json, csv, markdown or latex."""
        if choice("format", kind, FORMATS) == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        return write(self._document(), "text" if kind == "table" else kind)

    def __str__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        return write(self._document(), "html")
