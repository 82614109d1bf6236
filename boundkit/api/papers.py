"""The built-in papers, and a user's own. Code runs only when the user has named its file."""

import hashlib
import os
import runpy
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from boundkit.calculator.evaluate import require_evaluable
from boundkit.papers.catalog import PAPERS
from boundkit.terms import InputError
from boundkit.theory.library import Library
from boundkit.theory.paper import Paper
from boundkit.theory.statement import Statement
from boundkit.theory.validity import require_valid

Source = Paper | Statement | str | os.PathLike[str]
Papers = Source | Sequence[Source] | None

BUILT_IN = Library(PAPERS)
_LARGEST_FILE = 2**24
_ONE_FILE = "; a module of your own needs its folder on PYTHONPATH"


def library(paper: Papers = None, *statements: object) -> Library:
    """The built-in papers and these: each a `Paper`, a `Statement` or the path of a .py file.

    Those of `statements` that are a `Statement` which no paper has become a paper too.
    """
    given = [] if paper is None else paper if isinstance(paper, list | tuple) else [paper]
    own = [_paper(x) for x in given if not isinstance(x, Statement)]
    known = {x for y in (*PAPERS, *own) for x in y.statements}
    loose = [x for x in (*given, *statements) if isinstance(x, Statement) and x not in known]
    if loose:
        own.append(_checked(Paper("statements", "Your statements", tuple(dict.fromkeys(loose)))))
    return Library(PAPERS, tuple(own)) if own else BUILT_IN


def _paper(source: object) -> Paper:
    if isinstance(source, Paper):
        return _checked(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"`paper` must be a Paper, a Statement or a path, got {source!r:.60}")
    path = Path(source)
    if path.suffix != ".py":
        raise InputError(f"`paper` must be a Python file that ends in .py, got {path}")
    try:
        with path.open("rb") as file:
            code = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"`paper` {path} cannot be read: {error.strerror}") from error
    if len(code) > _LARGEST_FILE:
        raise InputError(f"`paper` {path} is larger than {_LARGEST_FILE >> 20} MB")
    try:
        with redirect_stdout(sys.stderr):  # what it prints is no part of a command's answer
            paper = _checked(_defined_in(path))
    except (Exception, SystemExit) as error:
        lines = [
            x.lineno for x in traceback.extract_tb(error.__traceback__) if x.filename == str(path)
        ]
        place = f", line {lines[-1]}" if lines else ""
        cause = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        hint = _ONE_FILE if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"`paper` {path}{place}: {cause}{error}{hint}") from error
    return replace(paper, file=path.name, checksum=hashlib.sha256(code).hexdigest())


def _defined_in(path: Path) -> Paper:
    """The file's one `Paper`, or else a paper of its statements."""
    names: dict[str, Any] = runpy.run_path(str(path))
    papers = {x for x in names.values() if isinstance(x, Paper) and x not in PAPERS}
    if len(papers) > 1:
        raise InputError(f"it defines {len(papers)} papers; keep one to a file")
    statements = [x for x in names.values() if isinstance(x, Statement)]
    own = tuple(dict.fromkeys(x for x in statements if not BUILT_IN.is_built_in(x)))
    if not (papers or own):
        raise InputError("it defines no Paper and no Statement")
    return papers.pop() if papers else Paper(path.stem, path.stem, own)


def _checked(paper: Paper) -> Paper:
    require_valid(paper)
    for statement in paper.statements:
        require_evaluable(statement)
        _ = statement.certificate, statement.faulty_step  # if a function builds them, it fails here
    return paper
