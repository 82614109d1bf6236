import json
from pathlib import Path

import pytest

import boundkit

NOTEBOOK = Path(__file__).parents[2] / "examples" / "optimal_stopping.ipynb"


def test_the_notebook_derives_the_T_that_rate_finds():
    names = {}
    for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec(compile("".join(cell["source"]), NOTEBOOK.name, "exec"), names)
    names["plt"].close("all")
    assert names["derived"] == pytest.approx(names["searched"], rel=1e-3)
    before = boundkit.rate(names["crossing"] // 2, sigma=0.1).bounds
    assert before["theorem3"].excess_risk < before["theorem4"].excess_risk
