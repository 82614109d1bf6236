import json
import math
import pickle
from pathlib import Path
from typing import Annotated

import numpy as np
import pydantic
import pytest

from boundkit.checks.results import (
    Finding,
    Model,
    PaperRecord,
    Results,
    Several,
    checked_by,
    jsonable,
    load,
    parse,
    parse_results,
    to_json,
)
from boundkit.terms import InputError, whole

REPORTS = Path(__file__).parents[2] / "reports"
KINDS = dict.fromkeys(("verify", "experiment"), Results)
FINDING = {"statement": "a", "method": "exact", "verdict": "holds", "summary": "Fine."}
EMPTY = {"format_version": 1, "kind": "verify", "title": "t", "study": {}, "versions": {}}
EMPTY |= {"data": [], "statements": [], "checks": []}


class Grid(Model):
    n: Several[Annotated[int, checked_by(whole, least=2)]] = pydantic.Field([10], min_length=1)
    name: str | None = None


class Plan(Model):
    rate: float = 0.5
    grids: tuple[Grid, ...] = ()


@pytest.mark.parametrize("kind", KINDS)
def test_stored_results_are_written_back_to_the_byte(kind):
    path = REPORTS / kind / "results.json"
    assert to_json(parse_results(load(path), "r", KINDS)) == path.read_text()


@pytest.mark.parametrize("more", [{}, {"share": None}, {"share": 0.5, "witness": {"w": [1, None]}}])
def test_absent_stays_absent_and_null_stays_null(more):
    finding = parse(Finding, FINDING | more)
    saved = Finding.model_validate_json(finding.model_dump_json())
    for copy in (finding, saved, pickle.loads(pickle.dumps(finding))):
        assert jsonable(copy) == FINDING | more


def test_defaults_are_written():
    assert jsonable(Grid()) == {"n": [10], "name": None}


@pytest.mark.parametrize("value", [math.nan, math.inf, np.float32("-inf")])
def test_no_file_holds_nan_or_infinity(value):
    finding = Finding(**FINDING, share=value, witness={"w": np.array([value, 1])})
    assert json.loads(to_json(finding)) == FINDING | {"share": None, "witness": {"w": [None, 1]}}
    with pytest.raises(InputError, match="`rate` must be a finite number"):
        parse(Plan, {"rate": value})


def test_papers_are_recorded_only_if_there_are_any():
    paper = PaperRecord(id="mine", file="mine.py", fingerprint="ab")
    assert jsonable(Results(**EMPTY, papers=[])) == EMPTY
    assert jsonable(Results(**EMPTY, papers=[paper]))["papers"] == [jsonable(paper)]


def test_stored_results_keep_keys_that_are_not_known():
    content = EMPTY | {"checks": [FINDING | {"note": 1}], "later": [2]}
    assert jsonable(parse_results(content, "r", KINDS)) == content


def test_a_name_that_is_not_unicode_survives():
    content = EMPTY | {"data": [{"name": "caf\udce9", "sha256": "0"}]}
    assert json.loads(to_json(parse_results(content, "r", KINDS))) == content


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ({"rat": 1}, "unknown key 'rat'; did you mean rate?"),
        ({"grids": [{}, {"nme": ""}]}, "grids[1]: unknown key 'nme'; did you mean name?"),
        ({"grids": [{"n": [5, 1]}]}, "grids[0].n[1] must be at least 2, got 1"),
        ({"grids": [{"n": True}]}, "grids[0].n[0] must be a number, got True"),
        ({"grids": [{"n": []}]}, "grids[0].n must not be empty"),
        ({"grids": [3]}, "grids[0] must be a table, got 3"),
        ({"rate": "x"}, "rate must be a valid number, got 'x'"),
        ([], "it must be a table, got []"),
    ],
)
def test_a_fault_is_one_line_that_names_its_place(content, line):
    with pytest.raises(InputError) as caught:
        parse(Plan, content, "plan.toml")
    assert str(caught.value) == f"plan.toml: {line}"


def test_an_argument_is_named_in_backticks():
    with pytest.raises(InputError, match=r"^`n` must be at least 2, got 1$"):
        parse(Grid, {"n": 1})


def test_a_damaged_record_is_named():
    with pytest.raises(InputError, match=r"^r is damaged: checks\[0\].method is missing$"):
        parse_results(EMPTY | {"checks": [{"statement": "a"}]}, "r", KINDS)


def test_a_file_past_its_limit_is_refused(tmp_path):
    (tmp_path / "big").write_text(" " * 2**20 + "1")
    with pytest.raises(InputError, match="larger than 1 MB"):
        load(tmp_path / "big", most_mb=1)
