"""What a study covers, once its names are looked up in the papers."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from boundkit.algorithms import BUILT_IN, Algorithm
from boundkit.checks.search.claim import parse_claim
from boundkit.checks.verify.study import Grid, GridPoint, VerifyStudy
from boundkit.engine.objective import COMPILED
from boundkit.problems.problem import Task
from boundkit.terms import Assumption, InputError, suggestion
from boundkit.theory.library import Library, unproved
from boundkit.theory.orders import Order
from boundkit.theory.statement import Statement

MOST_WORK = 10**12
_INTERPRETED = 10**4  # a step with no compiled kernel costs as much as visits to so many rows


@dataclass(frozen=True)
class Scope:
    study: VerifyStudy
    library: Library
    claims: list[Statement]
    selected: list[Statement]  # of the papers
    rates: list[Order]

    @property
    def statements(self) -> list[Statement]:
        return [*self.claims, *self.selected]

    @cached_property
    def own(self) -> list[Statement]:
        """The user's: its claims, and whatever is not built in."""
        return [*self.claims, *(x for x in self.selected if not self.library.is_built_in(x))]

    def trusts(self, statement: Statement) -> bool:
        return self.library.is_built_in(statement) or not unproved(statement)

    @cached_property
    def problems(self) -> list[GridPoint]:
        points = (x for grid in self.study.sampled for x in grid.points(self.library.algorithms))
        return list(dict.fromkeys(points))


def scope_of(study: VerifyStudy, library: Library) -> Scope:
    """Refuses a study that names what the papers lack, or that would not end."""
    if study.include:
        raise InputError("include can only stand in a study file")
    ids = _matching(study.statements, [*library.statements, *library.rates])
    selected = [x for x in library.statements.values() if x.id in ids]
    claims = _claims(study, library)
    if not (ids or claims):
        raise InputError("the study has no statements and no claim")
    if "sampled" not in study.model_fields_set:
        grids = [*study.sampled, *_more_grids([*claims, *selected])]
        study = study.model_copy(update={"sampled": grids})
    for record in study.outside:
        if record.statement not in library.statements:
            hint = suggestion(record.statement, library.statements)
            raise InputError(
                f"outside.statement has {record.statement!r:.60}, which is no id{hint}"
            )
    scope = Scope(
        study, library, claims, selected, [x for x in library.rates.values() if x.id in ids]
    )
    for problem in scope.problems:
        _require_feasible(problem)
    return scope


def _matching(patterns: list[str], known: list[str]) -> set[str]:
    found: set[str] = set()
    for pattern in patterns:
        if not (ids := {id for id in known if fnmatchcase(id, pattern)}):
            hint = suggestion(pattern, known)
            raise InputError(f"statements has {pattern!r:.60}, which matches no id{hint}")
        found |= ids
    return found


def _claims(study: VerifyStudy, library: Library) -> list[Statement]:
    if study.claim and not {"exact", "sampled", "search"} & {*study.evidence}:
        raise InputError("a claim needs exact, sampled or search among the evidence")
    names = [x.name or f"claim{place}" for place, x in enumerate(study.claim, start=1)]
    if len({*names} - {*library.statements, *library.rates}) < len(names):
        raise InputError("each claim.name must differ from the others and from the papers' ids")
    return [
        parse_claim(x.claim, x.assume, x.where, x.algorithm, name, options=x, library=library)
        for name, x in zip(names, study.claim, strict=True)
    ]


def _more_grids(statements: list[Statement]) -> list[Grid]:
    """A small grid for each algorithm, or pointwise use of one, that the default grids lack."""
    points = [x for grid in VerifyStudy().sampled for x in grid.points(BUILT_IN)]
    covered = {(x.algorithm, x.task is Task.POINTWISE) for x in points}
    wanted = dict.fromkeys(
        (algorithm, algorithm.pointwise or Assumption.POINTWISE in x.assumptions)
        for x in statements
        for algorithm in x.algorithms
    )
    return [_small_grid(*use) for use in wanted if use not in covered]


def _small_grid(algorithm: Algorithm, pointwise: bool) -> Grid:
    task = Task.POINTWISE if pointwise else Task.AUC
    return Grid(
        task=[task], algorithm=[str(algorithm)], n=[30], d=[3], eta=[0.1, 0.5], T=50, trials=100
    )


def support(features: int) -> int:
    """The rows of a synthetic family: each of its points has two labels."""
    return 2 * (2 * features + 4)


def _require_feasible(problem: GridPoint) -> None:
    if problem.algorithm.pointwise and problem.task is not Task.POINTWISE:
        raise InputError(f"sampled.algorithm {problem.algorithm} needs the task pointwise")
    # A step visits each of the support's rows, or for a metric each pair of them.
    rows = support(problem.d) ** (2 if problem.task is Task.METRIC else 1)
    rows += _INTERPRETED * (problem.algorithm not in COMPILED)
    runs = problem.trials * (1 + min(problem.neighbours, problem.n))
    if runs * (problem.T * rows + problem.n) > MOST_WORK:
        raise InputError("sampled asks for hours on one problem: lower its T, trials or d")
