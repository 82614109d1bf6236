"""Every built-in statement, by id."""

from boundkit.theory import functions, lemmas, sgd, sharp, theorems
from boundkit.theory.statement import Statement

STATEMENTS: dict[str, Statement] = {
    statement.id: statement
    for module in (functions, lemmas, theorems, sharp, sgd)
    for statement in module.STATEMENTS
}
