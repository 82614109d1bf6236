"""The manual's examples run, and the output that it shows is what they print."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def with_examples():
    return [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", with_examples(), ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, body in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(body, page.name, "exec"), names)
        elif kind == "toml":
            Path("study.toml").write_text(body, "utf-8")
            assert cli("verify", "study.toml", "--workers", 1).err.count("boundkit:") == 0
        for entry in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:] if kind == "console" else ():
            line, _, shown = entry.replace("\\\n", " ").partition("\n")
            capsys.readouterr()
            done = cli(*shlex.split(line.removeprefix("python -m "))[1:])
            assert done.status in ((0, 1) if " check " in line else (0,)), done.err
            for part in shown.split("...\n"):
                assert part.strip() in done.out


def anchors(page):
    """As GitHub names them."""
    text = BLOCK.sub("", page.read_text("utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    slugs = [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
    return {*slugs, *re.findall(r'<a name="(.*?)"', text)}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", BLOCK.sub("", page.read_text("utf-8")))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
