import io
import math
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import matplotlib.figure
import pytest
from pypdf import PdfReader

from boundkit.report.document import Figure, Mark, Panel, Series
from boundkit.report.figures import files, plot, svg
from boundkit.terms import InputError


def figure(y, label="curve", **options):
    series = Series(label, list(range(1, len(y) + 1)), y, [0.0] * len(y), y)
    return Figure("f", [Panel("across", "up", [series], **options)])


def texts(figure):
    root = ElementTree.fromstring(svg(figure))
    return [text.text for text in root.findall(".//{*}text")]


def test_axes_are_labelled_and_logarithmic_where_values_span_decades():
    assert {"across", "up", "curve", "10⁻⁶", "10⁻⁴"} <= set(texts(figure([1e-6, 1e-5, 1e-3])))
    assert "10⁻⁴" in texts(figure([0, 1e-6, 1e-2]))
    assert {"0", "5", "10"} <= set(texts(figure([2, 5, 11])))


def test_a_value_below_zero_is_not_hidden_by_a_log_scale():
    assert "−50" in texts(figure([-60, 1e-6, 100]))


def test_names_stay_text():
    name = r'_$\x$ <b> d="1.23456" 中'
    assert name in texts(figure([1, 2], name))


@pytest.mark.parametrize("y", [[], [None, None], [0, 0], [3], [1e-300, 1e300], [1, math.inf]])
@pytest.mark.filterwarnings("error")
def test_degenerate_curves_draw_without_a_warning(y):
    assert "up" in texts(figure(y, y_scale="log", marks=[Mark("best", x=1)]))


def test_the_bytes_repeat_whatever_the_users_settings():
    first = files([figure([1, 2])], "me")
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert files([figure([1, 2])], "me") == first
    assert b"Type3" not in first["f.pdf"] and b"/FontFile2" in first["f.pdf"]


def test_each_pdf_has_its_own_figure_alone():
    drawn = files([replace(figure([1, 2], f"the η of {x}"), name=x) for x in "ab"], "me")
    for own, other in "ab", "ba":
        (page,) = PdfReader(io.BytesIO(drawn[f"{own}.pdf"])).pages
        assert f"the η of {own}" in page.extract_text() and f"of {other}" not in page.extract_text()


def test_saving_to_one_file(tmp_path):
    plot(figure([1, 2]), tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="must end in"):
        plot(figure([1, 2]), tmp_path / "a.doc")
    with pytest.raises(InputError, match="cannot be written"):
        plot(figure([1, 2]), tmp_path / "absent" / "a.svg")


def test_a_plot_needs_no_path_and_shows_itself_in_a_notebook():
    before = matplotlib.rcParams.copy()
    canvas = plot(figure([1, 2]))
    assert list(canvas.axes[0].lines[0].get_ydata()) == [1, 2]
    assert canvas._repr_png_().startswith(b"\x89PNG")
    assert canvas.canvas.manager is None  # pyplot does not hold it
    assert dict.__eq__(matplotlib.rcParams, before)


def test_a_plot_on_its_own_has_its_caption():
    canvas = plot(Figure("f", figure([1, 2]).panels, "It holds only if L is right. " * 9))
    (caption,) = canvas.texts
    canvas.draw_without_rendering()
    box = caption.get_window_extent()
    assert caption.get_text().split() == ("It holds only if L is right. " * 9).split()
    assert box.x1 < canvas.bbox.x1 and box.y1 < canvas.axes[0].get_legend().get_window_extent().y0


def test_a_plot_goes_on_a_users_axes(tmp_path):
    panels = [figure(y, r"_$\x$").panels[0] for y in ([1, 2], [3, 4], [5, 6])]
    both = Figure("f", panels[:2], summary=panels[2])
    own = matplotlib.figure.Figure()
    axes = own.subplots(1, 3)
    assert plot(both, ax=axes[:2]) is plot(both, tmp_path / "a.svg", ax=axes[2]) is own
    assert [list(x.lines[0].get_ydata()) for x in axes] == [[1, 2], [3, 4], [5, 6]]
    assert (tmp_path / "a.svg").read_text().count(r"_$\x$") == 3
    for wrong in (axes, "left", []):
        with pytest.raises(InputError, match=r"`ax` must be one .* each panel \(2\)"):
            plot(both, ax=wrong)


@pytest.mark.parametrize(("backend", "kept"), [("not-installed", None), ("svg", "svg")])
def test_a_backend_is_left_to_the_user_and_need_not_be_installed(backend, kept):
    program = f"""
import os, sys
from boundkit.report.document import Figure, Panel
from boundkit.report.figures import matplotlib, plot
plot(Figure("f", [Panel("x", "y", [])]))._repr_png_()
assert matplotlib.get_backend(auto_select=False) == {kept!r}
assert os.environ["MPLBACKEND"] == {backend!r} and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"MPLBACKEND": backend}, check=True
    )
