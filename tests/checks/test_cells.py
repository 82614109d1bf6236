import numpy as np
import pytest
from threadpoolctl import threadpool_info

from boundkit.api.progress import Clock
from boundkit.checks import workers
from boundkit.checks.cells import Cell, Runner, discard_cells, run_cells, seed_for

calls = []


def total(values, scale=1):
    calls.append(scale)
    return np.sum(values) * scale


def threads():
    return [library["num_threads"] for library in threadpool_info()]


@pytest.fixture
def runner(tmp_path):
    calls.clear()
    return Runner(tmp_path / "cells", workers=1)


def test_dear_cells_run_first_and_values_keep_the_given_order(runner):
    seen = []
    cells = [Cell(f"c{k}", total, {"values": [1, 2], "scale": k}, cost=k) for k in (1, 3, 2)]
    values = run_cells(cells, Runner(workers=1, progress=lambda *state: seen.append(state)))
    assert list(values.items()) == [("c1", 3), ("c3", 9), ("c2", 6)]
    assert calls == [3, 2, 1]
    assert seen == [(0, 6), (3, 6), (5, 6), (6, 6)]


def test_a_saved_cell_is_reused_only_for_the_same_work(runner, monkeypatch):
    def run(values, scale=1):
        return run_cells([Cell("a", total, {"values": values, "scale": scale})], runner)["a"]

    data = np.arange(5000.0)
    assert run(data) == run(data.copy()) and len(calls) == 1
    assert run(data, scale=2) == 2 * data.sum() and len(calls) == 2
    data[2500] = 0
    assert run(data) == data.sum() and len(calls) == 3
    monkeypatch.setattr(workers, "fingerprint", lambda: "another version")
    assert run(data) == data.sum() and len(calls) == 4


def test_the_fingerprint_covers_versions_and_the_studies_in_the_package(tmp_path):
    (tmp_path / "default.toml").write_text("trials = 1")
    seen = {workers.source_hash(tmp_path, {"numpy": version}) for version in ("2.0", "2.0", "2.1")}
    (tmp_path / "default.toml").write_text("trials = 2")
    assert len(seen | {workers.source_hash(tmp_path, {"numpy": "2.0"})}) == 3


@pytest.mark.parametrize("damage", ["", '{"value": 1', "[]"])
def test_a_damaged_cell_is_computed_again(runner, damage):
    cells = [Cell("a", total, {"values": [1, 2]})]
    run_cells(cells, runner)
    next(runner.folder.iterdir()).write_text(damage)
    assert run_cells(cells, runner) == {"a": 3}


def test_fresh_and_resumed_values_have_the_same_form(runner):
    cells = [Cell("a", dict, {"pair": (1, 0.1 + 0.2), "array": np.array([np.nan, 1e-320])})]
    wanted = {"a": {"pair": [1, 0.1 + 0.2], "array": [None, 1e-320]}}
    assert run_cells(cells, runner) == run_cells(cells, runner) == wanted


def test_a_failing_cell_raises_its_error_and_keeps_the_finished_ones(runner):
    cells = [Cell("a", total, {"values": [1]}), Cell("b", total, {"values": [None]})]
    with pytest.raises(TypeError):
        run_cells(cells, runner)
    assert run_cells(cells[:1], runner) == {"a": 1} and len(calls) == 2


def test_a_cell_has_one_blas_thread(runner):
    assert set(run_cells([Cell("a", threads)], runner)["a"]) == {1}


def test_discarding_spares_other_files(runner):
    run_cells([Cell("a", total, {"values": [1]})], runner)
    (runner.folder / "notes.txt").write_text("mine")
    discard_cells(runner.folder)
    assert [path.name for path in runner.folder.iterdir()] == ["notes.txt"]


def test_cells_need_distinct_names():
    with pytest.raises(ValueError, match="same name"):
        run_cells([Cell("a", dict), Cell("a", list)])


def test_seeds_depend_on_the_seed_and_the_name_alone():
    seeds = [seed_for(seed, name) for seed in (1, 11, 1) for name in ("1a", "a")]
    assert seeds[:2] == seeds[4:] and len(set(seeds)) == 4
    assert all(0 <= seed < 2**63 for seed in seeds)


def test_the_time_left_ignores_resumed_work():
    clock = Clock()
    assert clock.describe(50, 100, now=7) == "50%, resumed"
    assert clock.describe(60, 100, now=37) == "60%, 0:02:00 left"
    assert clock.describe(0, 10, now=200) == "0%"
    assert clock.describe(5, 10, now=203) == "50%, 0:00:03 left"
