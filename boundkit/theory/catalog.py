"""Every built-in statement, by id."""

from boundkit.papers.catalog import PAPERS
from boundkit.theory.library import Library

LIBRARY = Library(PAPERS)
STATEMENTS = LIBRARY.statements
