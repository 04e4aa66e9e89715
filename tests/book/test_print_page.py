from bs4 import BeautifulSoup

from helpers.book.print_page import PrintPage

PAGES = {
    "index": '<a href="more/b.html#id1">B</a> <a href="#id1">Own</a> <a href="x.csv">File</a>',
    "a": '<a href="https://example.org/#id1">Web</a>',
    "more/b": '<a href="../a.html">A</a>',
}
CHAPTERS = [{"file": "a.md", "sections": [{"glob": "more/*"}]}]


def test_links_keep_their_targets_though_pages_share_ids(tmp_path):
    html = tmp_path / "my étude #1"
    (html / "more").mkdir(parents=True)
    for name, links in PAGES.items():
        body = f'<h1>{name}</h1><p id="id1">In {name}</p>{links}'
        (html / f"{name}.html").write_text(f'<article class="bd-article">{body}</article>')
    page = PrintPage(html, {"root": "index", "parts": [{"chapters": CHAPTERS}]})
    joined = BeautifulSoup(page.text({}), "html.parser")

    links = {a.text: a["href"] for a in joined.select("article a")}
    assert links.pop("Web") == "https://example.org/#id1"
    reached = {text: joined.select_one(href).find(string=True) for text, href in links.items()}
    assert reached == {"B": "In more/b", "Own": "In index", "A": "a"}
    assert [a.text.strip() for a in joined.select("nav a")] == ["a", "more/b"]
