"""The Sphinx extension for the book's search page.

Sphinx's own ranks a page by its best single word, and fetches the excerpts, which a browser refuses
to do from disk. This one ships the text of every section as a script, for `assets/search.js`.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_ASSETS = Path(__file__).parent / "assets"
_UNREAD = (nodes.raw, nodes.comment, nodes.image, addnodes.download_reference)


def _has_heading(node: nodes.Node) -> bool:
    """The body of an exercise is a section too, but has none."""
    return isinstance(node, nodes.section) and isinstance(node.next_node(), nodes.title)


def _pieces(element: nodes.Element) -> Iterator[str]:
    """The text that a reader sees in `element`, without its subsections."""
    for child in element.children:
        if not isinstance(child, nodes.Element):
            yield child.astext()
        elif isinstance(child, nodes.math | nodes.math_block) and "\\" in child.astext():
            yield " … "
        elif isinstance(child, _UNREAD) or "toctree-wrapper" in child["classes"]:
            continue
        elif not _has_heading(child):
            yield from _pieces(child)
            yield "" if isinstance(child, nodes.Inline) else " "


def setup(app: Sphinx) -> dict[str, bool]:
    pages: dict[str, list[dict[str, str]]] = {}

    def read(app: Sphinx, document: nodes.document, page: str) -> None:
        pages[page] = []
        for section in filter(_has_heading, document.findall(nodes.section)):
            heading = "".join(_pieces(section[0]))
            text = " ".join("".join(_pieces(section)).removeprefix(heading).split())
            pages[page].append({"id": section["ids"][0], "heading": heading, "text": text})

    def write(app: Sphinx, error: Exception | None) -> None:
        if error is None:
            static = Path(app.outdir, "_static")
            shutil.copy(_ASSETS / "search.js", static)
            (static / "sections.js").write_text(f"const PAGES = {json.dumps(pages)};")

    app.connect("config-inited", lambda _, config: config.templates_path.append(str(_ASSETS)))
    app.connect("doctree-resolved", read)
    app.connect("build-finished", write)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
