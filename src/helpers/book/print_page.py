"""The rendered pages joined into one, for printing.

Sphinx's own single page lets ids of different pages collide, so that links go astray.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader

_SCREEN_ONLY = ".headerlink, .table-download, figcaption a.download, .tag_hide-input"


class PrintPage:
    """The pages in the folder `html`, in the order of the table of contents `toc`."""

    def __init__(self, html: Path, toc: Mapping[str, Any]) -> None:
        self._root = f"{html.as_uri()}/"
        self._parts = [
            (part.get("caption") or "", [*_listed(html, part["chapters"])]) for part in toc["parts"]
        ]
        self._names = [toc["root"], *(name for _, pages in self._parts for name, _ in pages)]
        self._styles: dict[str, None] = {}
        self._titles: dict[str, str] = {}
        self._articles = [self._article(html, name) for name in self._names]

    def text(self, page_numbers: Mapping[str, int]) -> str:
        """Return the HTML. The contents give the number that `page_numbers` has for an id."""
        contents = [
            (caption, [(self._id(name), self._titles[name], depth) for name, depth in pages])
            for caption, pages in self._parts
        ]
        templates = Environment(loader=PackageLoader(__package__, "assets"), autoescape=True)
        return templates.get_template("print.html").render(
            root=self._root,
            styles=self._styles,
            title=self._titles[self._names[0]],
            contents=contents,
            page_numbers=page_numbers,
            articles=self._articles,
        )

    def _id(self, name: str, fragment: str = "") -> str:
        """An id that is unique in the whole book."""
        return f"page{self._names.index(name)}" + (f"-{fragment}" if fragment else "")

    def _article(self, html: Path, name: str) -> Tag:
        page = BeautifulSoup((html / f"{name}.html").read_bytes(), "html.parser")
        address = f"{self._root}{name}.html"
        for style in page.select("link[rel=stylesheet]"):
            self._styles[urljoin(address, str(style["href"]))] = None
        (article,) = page.select("article.bd-article")
        for tag in article.select(_SCREEN_ONLY):
            tag.extract()
        for tag in article.select("details"):
            tag["open"] = ""
        for tag in article.select("[src]"):
            tag["src"] = urljoin(address, str(tag["src"]))
        for tag in article.select("[id]"):
            tag["id"] = self._id(name, str(tag["id"]))
        for link in article.select("a[href]"):
            self._redirect(link, address)
        article["id"] = self._id(name)
        self._titles[name] = article.select("h1")[0].text
        return article

    def _redirect(self, link: Tag, address: str) -> None:
        """Point a link within the book at the joined page. One to any other file becomes text."""
        target = urljoin(address, str(link["href"]))
        if target.startswith("file:"):
            place = urlsplit(target.removeprefix(self._root))
            if (name := unquote(place.path).removesuffix(".html")) in self._names:
                link["href"] = f"#{self._id(name, place.fragment)}"
            else:
                link.unwrap()


def _listed(html: Path, entries: list[dict[str, Any]], depth: int = 0) -> Iterator[tuple[str, int]]:
    """The name and the depth of each page that `entries` of the table of contents name."""
    for entry in entries:
        if "file" in entry:
            yield entry["file"].removesuffix(".md").removesuffix(".ipynb"), depth
        elif "glob" in entry:
            for file in sorted(html.glob(f"{entry['glob']}.html")):
                yield file.relative_to(html).with_suffix("").as_posix(), depth
        yield from _listed(html, entry.get("sections", []), depth + 1)
