"""report.html in headless Chromium."""

import io
import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from boundkit import draw_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is absent")
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the file away from its folder, and afterwards finds no request and no complaint."""
    events = []
    page = browser.new_context(offline=True).new_page()
    page.on("request", lambda sent: sent.url.startswith("data:") or events.append(sent.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    alone = tmp_path / "alone.html"

    def open_report(folder, width, height=800):
        shutil.copy(folder / "report.html", alone)
        page.set_viewport_size({"width": width, "height": height})
        page.goto(alone.as_uri())
        return page

    yield open_report
    page.context.close()
    assert events == [alone.as_uri()]


def each(page, selector, expression):
    values = page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")
    assert values
    return values


def test_the_first_screen_holds_the_summary_and_everything_is_drawn(visit, drawn):
    page = visit(drawn, 1280)
    assert each(page, "#this-project-s-own-results", "e.offsetTop")[0] < 800
    assert page.evaluate("document.fonts.ready.then(all => [...all][0].status)") == "loaded"
    assert all(each(page, "img", "e.naturalWidth > 0 && e.alt"))
    assert all(each(page, "a", "!!document.getElementById(e.hash.slice(1))"))
    stacked = (
        "e.children[0].getBoundingClientRect().bottom <= e.children[1].getBoundingClientRect().top"
    )
    assert all(each(page, "mfrac", stacked))


def test_a_phone_needs_no_zoom_and_no_sideways_scroll(visit, drawn):
    page = visit(drawn, 360)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert min(each(page, "p, td, li", "parseFloat(getComputedStyle(e).fontSize)")) >= 13
    assert min(each(page, "img", "e.width")) >= 320
    assert "Rests on" in " ".join(each(page, "td", "getComputedStyle(e, '::before').content"))
    assert max(each(page, ".formula, .table, p, pre", "e.scrollWidth - e.clientWidth")) <= 1


def test_print_cuts_nothing_off_and_unfolds_everything(visit, drawn):
    page = visit(drawn, 700)  # A4 within its margins
    page.emulate_media(media="print")
    assert max(each(page, ".formula, .table, pre", "e.scrollWidth - e.clientWidth")) <= 1
    assert all(each(page, "details table", "e.checkVisibility()"))


def test_printed_the_findings_on_the_paper_take_two_pages(visit, tmp_path):
    results = json.loads((Path(__file__).parents[2] / "reports/verify/results.json").read_text())
    kept = {*results["parts"][0]["statements"], "sharp.stability"}
    results["statements"] = [x for x in results["statements"] if x["id"] in kept]
    for check in results["checks"]:
        check["steps"] = (check.get("steps") or [])[-1:]
    results |= {"curves": [], "mutants": [], "exponents": []}
    page = visit(draw_report(results, tmp_path / "out").parent, 700)
    _, second, third = PdfReader(io.BytesIO(page.pdf(format="A4", page_ranges="1-3"))).pages
    assert "Counterexample to" in second.extract_text()
    assert third.extract_text().startswith("Other verdicts")
    page.emulate_media(media="print")
    assert each(page, "#appendix-the-proofs", "getComputedStyle(e).breakBefore") == ["page"]
    assert not any(each(page, ".screen", "e.checkVisibility()"))


def test_markup_in_the_results_stays_text(visit, drawn_with_markup, markup):
    page = visit(drawn_with_markup, 1280)
    assert page.locator("script, img:not([src^='data:']), math b").count() == 0
    assert page.text_content("h1") == markup.replace("\n", " ")
    assert all(each(page, "img", "e.naturalWidth > 0"))
