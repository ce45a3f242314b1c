"""Runs the Python of the manual, a page at a time, and the examples."""

import re
import runpy

import pytest

from helpers import ROOT

pytestmark = pytest.mark.classic

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
}


@pytest.mark.parametrize("page", BLOCKS)
def test_page(spark, page, tmp_path, monkeypatch):
    if "import mlflow" in "".join(BLOCKS[page]):
        pytest.importorskip("mlflow")
    monkeypatch.chdir(tmp_path)
    names = {"spark": spark, "__name__": "__main__"}
    for block in BLOCKS[page]:
        # The JVM has a working directory of its own.
        exec(block.replace("/tmp/", f"{tmp_path}/"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own).replace(" ", "-") for own in headings]


def test_click_through_example(spark):
    assert runpy.run_path(str(ROOT / "examples/clicks.py"))["auc"] > 0.7


@pytest.mark.slow
def test_delays_example(spark):
    pytest.importorskip("lightgbm")
    assert runpy.run_path(str(ROOT / "examples/delays.py"))["auc"] > 0.7
