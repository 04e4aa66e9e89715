"""The Sphinx extension through which a page computes its text, figures and tables from runs.

A page's code runs inside the build, in a namespace of its own: a kernel would take longer to start
than the page takes to render. docs/pages.md describes the markup.
"""

import hashlib
import io
import os
import re
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import matplotlib
import pandas as pd
from docutils import nodes
from docutils.parsers.rst import directives
from PIL import Image
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective, SphinxRole

from helpers.plots.theme import KEY, STYLE, as_svg
from helpers.report.judging import figures, wording
from helpers.report.myst import Myst
from helpers.runs.storage.folder import FIGURE_DPI, figure_file

from .table_cells import as_csv, cell_text, flatten, holds_numbers


class PageError(SphinxError):
    category = "A page's code failed"


def _run(markup: SphinxDirective | SphinxRole, code: str, mode: str = "eval") -> Any:
    """Run a page's own code. Nothing from a run folder is ever passed as `code`."""
    namespace = markup.env.temp_data.setdefault("evobook", {})
    try:
        with matplotlib.rc_context(STYLE):
            return eval(compile(code, "<page>", mode), namespace)
    except Exception as error:
        raise PageError(f"{markup.get_location()}: {code}\n{error!r}") from error


def _store(env: BuildEnvironment, name: str, content: bytes) -> str:
    """Keep a computed file with the build, and return the path by which a page refers to it."""
    path = Path(env.doctreedir, "computed", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return "/" + Path(os.path.relpath(path, env.srcdir)).as_posix()


class Eval(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        value = _run(self, self.text)
        if isinstance(value, Myst):
            return self.inliner.parse(value, self.lineno, None, self.inliner.parent)
        return [nodes.Text(cell_text(value))], []


class Compute(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        _run(self, "\n".join(self.content), "exec")
        return []


class _OfExpression(SphinxDirective):
    """A directive whose argument is a Python expression."""

    required_arguments = 1
    final_argument_whitespace = True

    def evaluate(self) -> Any:
        return _run(self, self.arguments[0])

    def inline(self, text: str) -> list[nodes.Node]:
        return self.parse_inline(text)[0] if isinstance(text, Myst) else [nodes.Text(text)]

    def caption(self) -> list[nodes.Node]:
        self.assert_has_content()
        return self.inline(Myst("\n".join(self.content)))

    def file_stem(self) -> str:
        page = self.env.docname.rpartition("/")[2]
        name = self.options.get("name") or f"{page}-{self.env.new_serialno(self.name) + 1}"
        return re.sub(r"[^\w-]+", "-", name)


class When(_OfExpression):
    has_content = True
    option_spec: ClassVar = {"otherwise": directives.unchanged_required}

    def run(self) -> list[nodes.Node]:
        if self.evaluate():
            return self.parse_content_to_nodes()
        return self.parse_text_to_nodes(self.options.get("otherwise", ""))


_CLAIM_FIGURE = """
:::{{show-figure}} _claim_views["{id}"][0]()
:name: fig-{label}
:alt: The estimate and its interval under each setting, for each part of claim {id}.
Claim {id} under each setting that was run, with 95% intervals. The claim is true in the shaded
range. Green confirms it, red rejects it, and grey does neither or does not count. The reference
cell is in bold, and a dotted line marks the source's own figure.
:::
"""
_CLAIM_TABLE = """
::::{{dropdown}} Every cell of claim {id}
:::{{show-table}} _claim_views["{id}"][1]()
:name: cells-{label}
The parts of claim {id} under each setting.
:::
::::
"""


class ShowClaims(_OfExpression):
    """Each claim's box, its figure, and a table of its cells."""

    def run(self) -> list[nodes.Node]:
        views = _run(self, "globals()").setdefault("_claim_views", {})
        blocks: list[str] = []
        for claim in self.evaluate():
            views[claim.id] = [partial(f, claim) for f in (figures.by_setting, wording.every_cell)]
            shown = _CLAIM_FIGURE + _CLAIM_TABLE if figures.is_drawn(claim) else ""
            blocks += [wording.box(claim), shown.format(id=claim.id, label=wording.label(claim))]
        return self.parse_text_to_nodes("\n\n".join(blocks))


class ShowFigure(_OfExpression):
    has_content = True
    option_spec: ClassVar = {"alt": directives.unchanged_required, "name": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        if "alt" not in self.options:
            raise self.error("A figure needs :alt: text.")
        drawn = self.evaluate()
        drawn = drawn if isinstance(drawn, list) else [drawn]
        keys = [drawing for drawing in drawn if drawing.get_label() == KEY]
        panels = [drawing for drawing in drawn if drawing not in keys]
        figure, stem = nodes.figure(), self.file_stem()
        for drawings, alt in ((keys, "The key to the colours."), (panels, self.options["alt"])):
            row = nodes.container(classes=["panels"])
            for position, drawing in enumerate(drawings, 1):
                svg = as_svg(drawing)
                uri = _store(self.env, f"{stem}-{hashlib.sha256(svg).hexdigest()[:8]}.svg", svg)
                place = f"Panel {position} of {len(drawings)}. " if len(drawings) > 1 else ""
                row += nodes.image(uri=uri, alt=place + alt)
            figure += [row] if drawings else []
        figure += nodes.caption("", "", *self.caption())
        self.set_source_info(figure)
        self.add_name(figure)
        return [figure]


class ShowStoredFigures(_OfExpression):
    """The figures in a run's folder, each with its caption and its PDF."""

    def run(self) -> list[nodes.Node]:
        run, shown = self.evaluate(), []
        for name, caption in run.figures.items():
            png, pdf = (run.read(figure_file(name, kind)) for kind in ("png", "pdf"))
            folder = hashlib.sha256(png).hexdigest()[:8]
            width = 1.15 * 96 * Image.open(io.BytesIO(png)).width / FIGURE_DPI
            uri = _store(self.env, f"{name}-{folder}.png", png)
            image = nodes.image(uri=uri, alt=caption, width=f"{width:.0f}px")
            target = _store(self.env, f"{folder}/{name}.pdf", pdf)
            link = addnodes.download_reference("", f"{name}.pdf", reftarget=target)
            figure = nodes.figure("", nodes.container("", image, classes=["panels"]))
            figure += nodes.caption("", "", nodes.Text(f"{caption} "), link)
            self.set_source_info(figure)
            shown.append(figure)
        return [*shown]


class ShowTable(_OfExpression):
    """`:format:` gives the numbers' format. `frame.attrs["formats"]` gives one for each column."""

    has_content = True
    option_spec: ClassVar = {
        "name": directives.unchanged,
        "format": directives.unchanged_required,
        "class": directives.class_option,
    }

    def run(self) -> list[nodes.Node]:
        frames = self.evaluate()
        frames = frames if isinstance(frames, list) else [frames]
        return [node for frame in frames for node in self._table(flatten(frame))]

    def _table(self, frame: pd.DataFrame) -> list[nodes.Node]:
        table = nodes.table(classes=["computed", *self.options.get("class", [])])
        table += [nodes.title("", "", *self.caption()), self._cells(frame)]
        csv = as_csv(frame, self._plain)
        target = _store(self.env, f"{self.env.docname}/{self.file_stem()}.csv", csv)
        link = addnodes.download_reference("", "Download as CSV", reftarget=target)
        self.set_source_info(table)
        self.add_name(table)
        return [table, nodes.paragraph("", "", link, classes=["table-download"])]

    def _plain(self, text: str) -> str:
        if isinstance(text, Myst) and text.plain is not None:
            return text.plain
        return "".join(node.astext() for node in self.inline(text))

    def _cells(self, frame: pd.DataFrame) -> nodes.tgroup:
        formats = frame.attrs.get("formats", {})
        specs = [formats.get(name, self.options.get("format", "")) for name in frame.columns]
        kinds = ["number" if holds_numbers(column) else "words" for _, column in frame.items()]

        def row(values: Any, specs: list[str]) -> nodes.row:
            texts = [cell_text(value, spec) for value, spec in zip(values, specs, strict=True)]
            entries = [
                nodes.entry("", nodes.paragraph("", "", *self.inline(text)), classes=[kind])
                for text, kind in zip(texts, kinds, strict=True)
            ]
            return nodes.row("", *entries)

        group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in kinds), cols=len(kinds))
        group += nodes.thead("", row(frame.columns, [""] * len(kinds)))
        group += nodes.tbody("", *(row(values, specs) for values in frame.itertuples(index=False)))
        return group


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """Remove the theme's scripts for live code, which raise an error on every page."""
    for files in ("script_files", "css_files"):
        kept = [f for f in context.get(files, []) if "thebe" not in f"{f.filename}{f.attributes}"]
        context[files] = kept


def setup(app: Sphinx) -> dict[str, bool]:
    matplotlib.use("agg")  # a page opens no window
    app.setup_extension("myst_nb")
    app.setup_extension("helpers.book.search")
    app.add_role("eval", Eval(), override=True)
    app.add_directive("compute", Compute)
    app.add_directive("when", When)
    app.add_directive("show-claims", ShowClaims)
    app.add_directive("show-figure", ShowFigure)
    app.add_directive("show-stored-figures", ShowStoredFigures)
    app.add_directive("show-table", ShowTable)
    app.connect("html-page-context", _drop_thebe, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
