"""Rewrite the generated parts of the manual: `python docs/generate.py`.

A part lies between `<!-- generated: NAME ARGUMENTS -->` and `<!-- end -->`.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from boundkit.api.papers import BUILT_IN
from boundkit.report.formulas.latex import for_github
from boundkit.report.table import Table
from boundkit.report.text import Code, Math, Strong, joined, markdown
from boundkit.theory import printing
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.rules import Rule

STATEMENTS, RATES = BUILT_IN.statements, BUILT_IN.rates

FOLDER = Path(__file__).parent
PAGES = [FOLDER / f"{name}.md" for name in ("theory", "errata", "library", "proofs")]
PART = re.compile(r"(<!-- generated: (\w+)(.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _record(name: str) -> dict[str, Any]:
    return printing.rate_record(RATES[name]) if name in RATES else printing.record(STATEMENTS[name])


def _math(*lines: str) -> str:
    rows = " \\\\\n& ".join(lines)
    body = rows if len(lines) == 1 else f"\\begin{{aligned}}\n& {rows}\n\\end{{aligned}}"
    return f"```math\n{for_github(body)}\n```"


def _setting(name: str) -> list[Any]:
    statement = STATEMENTS[name]
    steps = printing.assumptions(statement)[len(statement.assumptions) :]
    conditions = map(Math, _record(name)["conditions"])
    return [*joined([*map(str, statement.assumptions), *steps, *conditions], "; ")]


def _source(record: dict[str, Any]) -> str:
    return record["source"] + (", repaired" if record["edition"] == "repaired" else "")


def _notes(names: Iterable[str]) -> list[str]:
    """Each once. That a result is restated, library.md says itself."""
    records = [x for x in map(_record, names) if x["edition"] != "restated"]
    return list(dict.fromkeys(markdown(x["note"]) for x in records if "note" in x))


def statements(*names: str, known: Collection[str] = ()) -> list[str]:
    blocks = []
    for name in names:
        record = _record(name)
        title = (Strong(_source(record)), f": {record['title']} (", Code(name), "). Setting: ")
        where = [line for line in record["where"] if line not in known]
        blocks += [markdown((*title, *_setting(name), ".")), _math(record["formula"], *where)]
    return blocks + _notes(names)


def beyond(earlier: str, *names: str) -> list[str]:
    """Without the definitions of the `earlier` statements, whose ids are joined by commas."""
    known = [line for name in earlier.split(",") for line in _record(name)["where"]]
    return statements(*names, known=known)


def table(*names: str) -> list[str]:
    """Statements that are short enough for a row each."""
    rows = []
    for record in map(_record, names):
        name, formulas = record["id"], map(Math, [record["formula"], *record["where"]])
        head = (f"{_source(record)} (", Code(name), ")")
        rows.append((head, tuple(joined([*formulas], ", ")), tuple(_setting(name))))
    return [Table(("statement", "bound", "setting"), rows).markdown(), *_notes(names)]


def errata(*names: str) -> list[str]:
    blocks = []
    for record in map(_record, names):
        heading = (Strong(record["source"]), " (", Code(record["id"]), f"). {record['erratum']}")
        blocks.append(markdown(heading))
        if flaw := getattr(STATEMENTS.get(record["id"]), "faulty_step", None):
            blocks += [_math(record["formula"]), markdown(flaw.explain())]
    return blocks


def symbols(*names: str) -> list[str]:
    rows = [(Math(sym.LATEX[getattr(sym, x)]), Code(x), sym.MEANING[x]) for x in names]
    return [Table(("symbol", "name", "meaning"), rows).markdown()]


def cited() -> list[str]:
    rows = [(str(rule), Code(rule.formula)) for rule in Rule]
    return [Table(("rule", "formula"), rows).markdown()]


_WRITERS: dict[str, Any] = {
    writer.__name__: writer for writer in (statements, beyond, table, errata, symbols, cited)
}


def refreshed(page: str) -> str:
    def write(part: re.Match[str]) -> str:
        blocks = _WRITERS[part[2]](*part[3].split())
        return "\n\n".join([part[1].rstrip(), *blocks, part[4]])

    return PART.sub(write, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
