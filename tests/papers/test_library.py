import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit
from boundkit.api.papers import BUILT_IN, library
from boundkit.theory.proofs import why_unproved

FILES = sorted((Path(boundkit.__file__).parent / "papers/library").glob("[a-z]*.py"))
n, T, eta, L, G, risks = 50, 20, 0.25, 3, 2, 7


@pytest.mark.parametrize(
    ("id", "value"),
    [
        ("hardt.uniform_stability", 2 * G * eta * T / n),
        ("lei_ying.stability_l1", 2 * eta * math.sqrt(2 * L * T * risks) / n),
        ("lei_ying.stability", 8 * math.e * L * (1 + T / n) * eta**2 * risks / n),
        ("lei_liu_ying.stability", 16 * math.e * L * (1 + 2 * T / n) * eta**2 * risks / n),
        ("nikolakakis.stability", 8 * L * eta**2 * T * risks / n**2),
        ("bassily.uniform_stability", 4 * G * eta * (T / n + math.sqrt(T))),
    ],
)
def test_each_result_has_its_usual_constant(id, value):
    shown = boundkit.show(id, n=n, T=T, eta=eta, L=L, G=G, risk_sum=risks)
    assert shown.value == pytest.approx(value)
    assert "without the source" in " ".join(str(shown).split())
    assert not shown.statement.erratum


def test_one_point_pulls_half_as_hard_as_a_pair():
    values = {"n": n, "T": T, "eta": eta, "L": L, "sigma": 0.5}
    point, pair = (
        boundkit.show(f"{x}.stability", **values).value for x in ("wang_wu_lei", "sharp")
    )
    assert point / pair == pytest.approx((n - 2) / (2 * (n - 1)), rel=2e-3)


@pytest.mark.parametrize("file", FILES, ids=lambda x: x.stem)
def test_a_copy_is_a_users_paper_with_accepted_proofs(file, tmp_path):
    copy = Path(shutil.copy(file, tmp_path))
    copy.write_text(copy.read_text().replace(f'"{file.stem}"', '"mine"'))
    (paper,) = library(copy).own
    assert paper.id == "mine"
    for statement in paper.statements:
        assert statement.fingerprint == BUILT_IN.find(statement.id).fingerprint
        assert why_unproved(statement) is None


def test_rate_builds_no_proof():
    code = (
        "import boundkit, sys; boundkit.rate(100, algorithm='sgd', nonsmooth=True);"
        "print([x for x in sys.modules if 'proofs' in x and 'boundkit' in x])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
