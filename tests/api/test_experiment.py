import json
import re
from dataclasses import asdict

import numpy as np
import pytest

from boundkit.api.data import data_constants
from boundkit.api.experiment import experiment
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.experiment.study import Study
from boundkit.cli.experiment import command
from boundkit.report import figures
from boundkit.report.experiment import compose

rng = np.random.default_rng(0)
Y = np.arange(60) % 3
X = rng.normal(size=(60, 4)) + Y[:, None]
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
    assert results["stopping"][1]["rules"][-1]["T"] == bound("sharp", setting).T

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
    assert any(getattr(block, "label", "") == "Diverged" for block in compose(found.results).blocks)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "labels are 0, 1, 2 (label in column 5): name the positive ones with --positive"),
        (("--repeats", 1), "--repeats must be at least 2"),
        (("--etas", "1,fast"), "--etas must be numbers"),
        (("--etas", "nan"), "--etas must be finite"),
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
    for name, default in asdict(Study()).items():
        shown = re.search(r"\[default: (.*)\]", options[name].help)
        values = default if isinstance(default, tuple) else [default]
        words = [value if isinstance(value, str) else f"{value:g}" for value in values]
        assert (shown[1] if shown else options[name].default) == ",".join(words)
