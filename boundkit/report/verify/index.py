"""What the parts of the report of `boundkit verify` look up: names, links and papers."""

from collections.abc import Iterable
from functools import cached_property

from boundkit.checks.results import Finding
from boundkit.checks.verify.results import Counterexample, Part, VerifiedStatement, VerifyResults
from boundkit.report.proofs import on_trust
from boundkit.report.statements import EDITIONS, anchor
from boundkit.report.text import Link, Text, joined, plain
from boundkit.report.typography import meanings, prose
from boundkit.terms import Verdict

_BY_EDITION = {"claim": ("Your claims", "user"), "sharp": ("Sharper bounds", "own")}


class Index:
    def __init__(self, results: VerifyResults) -> None:
        self.results = results
        self.statements = {x.id: x for x in results.statements}

    @cached_property
    def parts(self) -> list[tuple[Part, list[VerifiedStatement]]]:
        """A statement that the results place in no paper is placed by its edition."""
        parts = [
            (part, [self.statements[id] for id in part.statements if id in self.statements])
            for part in self.results.parts
        ]
        placed = {x.id for _, own in parts for x in own}
        rest: dict[tuple[str, str], list[VerifiedStatement]] = {}
        for x in (x for x in self.statements.values() if x.id not in placed):
            usual = _BY_EDITION.get(x.edition, ("The paper", "source"))
            rest.setdefault((x.paper, "user") if x.paper else usual, []).append(x)
        for (title, origin), own in rest.items():
            content = {"title": title, "origin": origin, "statements": []}
            parts.append((Part.model_validate(content), own))
        return [(part, own) for part, own in parts if own]

    @staticmethod
    def is_reviewed(part: Part) -> bool:
        """Whether the report gives a verdict on this paper."""
        return part.origin in ("source", "user")

    @cached_property
    def reviewed(self) -> list[tuple[Part, list[VerifiedStatement]]]:
        return [(part, own) for part, own in self.parts if self.is_reviewed(part)]

    @cached_property
    def part_of(self) -> dict[str, Part]:
        return {x.id: part for part, own in self.parts for x in own}

    def checks(self, id: str) -> list[Finding]:
        return [x for x in self.results.checks if x.statement == id]

    def counterexamples(self, id: str) -> list[Counterexample]:
        return [x for x in self.results.counterexamples if x.statement == id and x.answer.problem]

    def symbols(self, statement: VerifiedStatement) -> Text:
        own = statement.symbols or ()
        return meanings((x.latex, x.meaning) for x in self.results.notation if x.latex in own)

    def proof(self, id: str) -> Finding | None:
        return next((x for x in self.checks(id) if x.verdict == Verdict.PROVED and x.steps), None)

    def trusted(self, id: str) -> int | None:
        """How many facts its proof takes on trust."""
        if not (proof := self.proof(id)) or self.statements[id].verdict != Verdict.PROVED:
            return None
        return sum(map(on_trust, proof.steps or ())) if proof.trusted is None else proof.trusted

    @cached_property
    def uses(self) -> dict[str, list[str]]:
        def used(x: VerifiedStatement) -> list[str]:
            cited = {line.cites for check in self.checks(x.id) for line in check.steps or ()}
            cited.update(x.uses or ())
            return [id for id in self.statements if id in cited]

        return {id: used(x) for id, x in self.statements.items()}

    def users(self, id: str) -> list[str]:
        return [user for user, used in self.uses.items() if id in used]

    def built_on(self, id: str) -> list[str]:
        """Its users, theirs, and so on."""
        found = [id]
        for used in found:
            found += [x for x in self.users(used) if x not in found]
        return found[1:]

    def name(self, id: str) -> str:
        """Its source, and where others share that, what tells it from them."""
        if not (statement := self.statements.get(id)) or not statement.source:
            return id
        alike = [x for x in self.statements.values() if x.source == statement.source]
        if len(alike) == 1:
            return statement.source
        if len({x.edition for x in alike}) == len(alike):
            return f"{statement.source}, {EDITIONS.get(statement.edition, statement.edition)}"
        shared = sum(x.title == statement.title for x in alike) > 1
        return f"{statement.source} ({id if shared else plain(prose(statement.title))})"

    def link(self, id: str, text: str = "") -> Text:
        """A link, if the report has a section on it."""
        return Link(text or self.name(id), anchor(id)) if id in self.statements else id

    def links(self, ids: Iterable[str]) -> Text:
        return joined(map(self.link, ids), "; ")
