import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from boundkit.api.data import data_constants
from boundkit.api.experiment import experiment
from boundkit.api.papers import library
from boundkit.api.rate import rate
from boundkit.api.replay import replay
from boundkit.api.report import draw_report
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.results import parse
from boundkit.cli.experiment import command
from boundkit.experiments.results import ExperimentResults
from boundkit.experiments.study import ExperimentStudy
from boundkit.report import figures
from boundkit.report.experiment import compose, overview
from boundkit.terms import InputError

rng = np.random.default_rng(0)
Y = np.arange(60) % 3
X = rng.normal(size=(60, 4)) + Y[:, None]
STORED = Path(__file__).with_name("experiment_format_1.json")  # written by version 0.1.0
SMALL = {"repeats": 3, "extra_repeats": 0, "workers": 1}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "<b>grades.csv"
    np.savetxt(path, np.c_[X, Y], delimiter=",")
    return path


def test_a_run_its_report_and_its_replay(cli, table, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_lay_out", lambda *_: figures.Canvas())  # drawing is slow
    out, flags = tmp_path / "out", ("--workers", 1, "--data")
    outcome = cli(
        "experiment",
        "--positive",
        2,
        "--repeats",
        3,
        "--format",
        "json",
        "--out",
        out,
        *flags,
        table,
    )
    results = json.loads(outcome.out)
    assert outcome.status == 0
    assert "60 rows, 4 features" in outcome.err
    assert results == json.loads((out / "results.json").read_text())
    assert str(tmp_path) not in outcome.out
    page = (out / "report.html").read_text()
    assert "gisette" in page
    assert "<b>grades" not in page
    assert {"figure-1", "figure-e-1", "figure-e-2", "stopping"} < {
        path.stem for path in (out / "figures").iterdir()
    }

    # The T on trial is the one that the calculator recommends for a training set of this data.
    known = data_constants(table, ridge=0.1, scale="unit", positive=2)
    setting = make_setting(48, d=known.d, L=known.L, sigma=0.1, risk_start=known.risk_start)
    assert results["stopping"][1]["rules"][-1]["T"] == bound(library().bounds["sharp"], setting).T

    [estimated] = results["plug_in"]
    advised = rate(48, data=table, ridge=0.1, scale="unit", positive=2).to_dict()["data"]
    assert estimated["T"] == advised["plug_in_T"]
    assert estimated["excess_risk"]["mean"] < estimated["plug_in"]["mean"]
    assert all(words in page for words in ("plug-in bound beside the truth", "noise rule, GD"))

    renamed = table.rename(tmp_path / "other.csv")
    replayed = cli("report", out, "--replay", "--out", tmp_path / "again", *flags, renamed)
    assert replayed.status == 0
    assert "identical" in replayed.out


def test_the_seed_fixes_the_numbers_and_the_bundled_data_is_the_default():
    first, again, other = (experiment(seed=s, passes=0.2, **SMALL) for s in (1, 1, 2))
    assert first.results["curves"] == again.results["curves"] != other.results["curves"]
    assert first.results["data"][0]["bundled"]
    assert first.verdicts["experiment.step"] == "holds"


def test_several_data_sets_share_the_positive_labels():
    found = experiment([(X, Y), (X, Y > 0)], positive=[1, 2], **SMALL)
    assert [size["data"] for size in found.results["sizes"]] == ["data", "data (2)"]
    assert found.results["curves"][0]["mean"] == found.results["curves"][10]["mean"]
    with pytest.raises(ValueError, match="'7' is a label in none"):
        experiment([(X, Y), (X, Y > 0)], positive=[1, 7], **SMALL)


def test_a_diverged_run_is_named_and_has_no_mean():
    found = experiment((1e3 * X, Y > 0), losses="square", scale="none", **SMALL)
    assert all(curve["diverged"] and curve["mean"][-1] is None for curve in found.results["curves"])
    assert "holds" not in found.verdicts.values()
    assert "Diverged" in str(found)
    blocks = compose(parse(ExperimentResults, found.results)).blocks
    assert any(getattr(block, "label", "") == "Diverged" for block in blocks)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "labels are 0, 1, 2 (label in column 5): name the positive ones with --positive"),
        (("--repeats", 1), "--repeats must be at least 2"),
        (("--etas", "1,fast"), "--etas must be numbers"),
        (("--etas", "nan"), "--etas must be finite"),
        (("--extra-repeats", 1), "--extra-repeats must be at least 2"),
        (("--etas", ",".join(["1"] * 21)), "--etas must have at most 20 items"),
        (("--losses", "huber"), "--losses must be one of"),
        (("--positive", 2, "--split", 0.02), "too few for --split"),
        (("--positive", 2, "--passes", 1e-9), "--passes gives 0 updates"),
    ],
)
def test_bad_input(cli, table, tmp_path, flags, message):
    outcome = cli("experiment", "--data", table, "--out", tmp_path / "out", *flags)
    assert outcome.status == 2
    assert message in outcome.err


def test_every_setting_is_a_flag_whose_help_gives_its_default():
    options = {option.name: option for option in command.params}
    for name, default in (
        ExperimentStudy().model_dump(exclude={"label", "drop", "positive"}).items()
    ):
        shown = re.search(r"\[default: (.*)\]", options[name].help)
        values = default if isinstance(default, list) else [default]
        words = [value if isinstance(value, str) else f"{value:g}" for value in values]
        assert (shown[1] if shown else options[name].default) == ",".join(words)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"repeat": 3}, "unknown key 'repeat'; did you mean repeats"),
        ({"seed": True}, "`seed` must be a number"),
        ({"losses": []}, "`losses` must not be empty"),
        ({"data": []}, "`data` is an empty list"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        experiment(**SMALL | arguments)


def test_labels_of_any_type_are_recorded():
    found = experiment((X, Y), positive={np.int64(2)}, etas=np.array([1, 0.5, 1]), **SMALL)
    assert (found.results["study"]["positive"], found.results["study"]["etas"]) == ([2], [0.5, 1])


def test_the_function_is_not_hidden_by_a_package():
    code = "import boundkit.experiments.results, boundkit; assert callable(boundkit.experiment)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def stored():
    return json.loads(STORED.read_text())


def test_format_1_is_read_whole_drawn_and_replayed(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_lay_out", lambda *_: figures.Canvas())
    page = draw_report(STORED, tmp_path).read_text()
    assert json.loads((tmp_path / "results.json").read_text()) == stored
    assert all(re.search(rf">{auc} <span[^>]*>\[", page) for auc in ("0.941", "0.959", "0.986"))
    # Version 0.1.0 had a weaker sharp bound. Every number that does not follow from it is the same.
    sharp = (
        r"checks\[6\]\.share|population\[.\]\.bounds\.sharp|stopping\[(0.\.rules\[1|1.\.rules\[2)"
    )
    assert [x for x in replay(STORED, workers=1).differences if not re.match(sharp, x)] == []


def test_vacuous_means_the_same_in_every_table_and_its_level_is_shown(stored):
    truth = stored["population"][0]["inputs"]
    cost = truth["risk_start"] - truth["risk_best"]
    for rule, factor in zip(stored["stopping"][0]["rules"], (1.1, 0.9), strict=True):
        rule.update(guarantee=factor * cost, vacuous=False)
    blocks, marks = compose(parse(ExperimentResults, stored)).blocks, []
    for table in (x for x in blocks if "No training" in getattr(x, "headers", ())):
        for row in (dict(zip(table.headers, x, strict=True)) for x in table.rows):
            if row["Ridge"] == "0" and row["No training"] != "–":
                assert float(row["No training"]) == pytest.approx(cost, rel=0.01)
            for cell in (row.get(x, "–") for x in ("Guarantee", "Theorem 3", "Sharp")):
                if "–" not in (cell, row["No training"]):
                    marks.append("vacuous" in cell)
                    assert marks[-1] == (float(cell.split()[0]) >= float(row["No training"]))
    assert len(marks) == 9 and set(marks) == {True, False}


def test_the_summary_is_in_words_and_sgds_band_covers_no_curve(stored):
    results = parse(ExperimentResults, stored)
    text, document = " ".join(overview(results).split()), compose(results)
    assert "[" not in text and not re.search(r"\d, \d", text) and "t/T" not in repr(document)
    assert "from 75% of the run to 100%" in repr(document)
    every = next(x for x in document.blocks if getattr(x, "name", "") == "Figure 1")
    assert all((x.low is None) == ("SGD" in x.label) for x in every.panels[0].series)


def test_the_report_knows_no_bound_by_name(stored):
    renamed = json.dumps(stored).replace("sharp", "mine").replace("theorem3", "first")
    results = parse(ExperimentResults, json.loads(renamed))
    assert "the least bound (mine)" in " ".join(overview(results).split())
    assert "'Mine'" in repr(compose(results))


def test_the_summary_is_on_the_least_guarantee_if_there_is_one(stored):
    stored["stopping"][0]["rules"][0]["guarantee"] = 1e-9
    stored["stopping"][1]["rules"] = []
    text = " ".join(overview(parse(ExperimentResults, stored)).split())
    assert "no ridge. Against a holdout's, the test AUC with the least bound (Theorem 3)" in text
    assert "ridge 0.1. No bound applies." in text


def test_a_guarantee_on_unscaled_rows_says_what_it_rests_on(stored):
    unscaled = stored | {"study": stored["study"] | {"scale": "none"}}
    assert "largest L seen" in repr(compose(parse(ExperimentResults, unscaled)))
    assert "largest L seen" not in repr(compose(parse(ExperimentResults, stored)))


@pytest.mark.parametrize(
    ("part", "key"),
    [("curves", "deviation"), ("fair", "delta"), ("population", "T"), ("stopping", "T")],
)
def test_a_stored_curve_that_was_cut_short_is_named(stored, tmp_path, part, key):
    stored[part][1][key].pop()
    with pytest.raises(InputError, match=rf"damaged: {part}\[1\]: its lists"):
        draw_report(stored, tmp_path)


@pytest.mark.parametrize("part", ["data", "curves", "fair", "population", "stopping"])
def test_a_stored_part_that_was_emptied_is_refused(stored, tmp_path, part):
    with pytest.raises(InputError, match="damaged"):
        draw_report(stored | {part: []}, tmp_path)
