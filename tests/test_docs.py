"""The examples in the docs run, and their links lead somewhere."""

import re

import pytest

from mustwin.ewn import open_tables
from references import references
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", [p for p in PAGES if python_of(p)], ids=lambda page: page.name)
def test_the_python_examples_run(page, coarse_folder, monkeypatch):
    monkeypatch.setenv("EWN_TABLES", str(coarse_folder))
    names = {}
    exec(python_of(page), names)
    assert len(names) > 1


@pytest.mark.parametrize(("folder", "bits"), [("coarse_folder", 16), ("fine_folder", 32)])
def test_the_reader_in_the_format_page_reads_the_tables(folder, bits, request):
    source, names = python_of(ROOT / "docs" / "format.md"), {}
    assert set(re.findall(r"import (\w+)", source)) == {"h5py", "numpy"}
    exec(source, names)
    folder = request.getfixturevalue(folder)
    tables = open_tables(folder)
    for position, _, _ in references("2-to-5-stones", "small-boards")[::2]:
        found = names["value"](folder, position.to_array(), position.red_to_move, bits)
        assert found == tables.value(position)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
