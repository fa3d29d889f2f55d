"""The fenced examples of the README and docs/."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    """The info string and text of each fenced block."""
    return re.findall(r"^```(.*?)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def python_example(name):
    """What the page's first Python block defines."""
    defined = {}
    exec(next(text for info, text in blocks(ROOT / "docs" / name) if info == "python"), defined)
    return defined
