import re
from pathlib import Path

import pytest

from tests.manual import PAGES, ROOT, anchors, blocks
from tests.table import Table

WITH_EXAMPLES = [page for page in PAGES if any(info == "console" for info, _ in blocks(page))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_manuals_examples_print_what_it_shows(page):
    """A line of `...` stands for any lines."""
    table = Table("chronicle.vitae")
    for info, text in blocks(page):
        if named := re.search(r'title="(.+)"', info):
            Path(named[1]).write_text(text, encoding="utf-8")
        for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if info == "console" else ():
            line, *shown = example.splitlines()
            command, _, file = line.partition(" > ")
            printed = table.text(command)
            if file:
                Path(file).write_text(printed, encoding="utf-8")
                printed = ""
            pattern = "".join("(?:.*\n)*" if part == "..." else f"{re.escape(part)}\n" for part in shown)
            assert re.fullmatch(pattern, printed), f"$ {line}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []
