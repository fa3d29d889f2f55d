"""The manual, as the page offers it. It is installed with Vitae, so it needs no internet."""

import posixpath
from pathlib import Path

_FOLDER = Path(__file__).resolve().parents[2] / "docs"


def files() -> dict[str, Path]:
    """Return the manual's pages and pictures, by their URL paths."""
    found = (path for kind in ("*.md", "*.png") for path in _FOLDER.rglob(kind))
    return {f"/manual/{path.relative_to(_FOLDER).as_posix()}": path for path in found}


def as_html(address: str) -> str:
    """Render the manual's page at this URL path as HTML."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.anchors import anchors_plugin

    markdown, pages = MarkdownIt().enable("table").use(anchors_plugin, max_level=3), files()
    blocks = markdown.parse(pages[address].read_text(encoding="utf-8"))
    for link in (token for block in blocks for token in block.children or () if token.type == "link_open"):
        target = str(link.attrs["href"]).partition("#")[0]
        # The README and the changelog are not installed.
        if target.endswith(".md") and posixpath.normpath(f"{posixpath.dirname(address)}/{target}") not in pages:
            del link.attrs["href"]
    return str(markdown.renderer.render(blocks, markdown.options, {}))
