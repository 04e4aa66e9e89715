"""The directives through which pages compute."""

import re
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

USERS_TEXT = "=<b>*a*</b> $x$ {eval}`1/0` [l](y) \\ & :::"
PAGE = f"""
# Page

```{{compute}}
import pandas as pd
from helpers.report import Estimate, Myst, key, panel
from helpers.report.judging import Cell, Claim, Factor, Part, above
from helpers.report.judging.wording import scorecard
text = {USERS_TEXT!r}
axes = panel(text, "y", xscale="log")
axes.plot([1, 1000], [1, 2], label=text)
table = pd.DataFrame({{text: [text], "Score": [Estimate(-0.123456, -1, 1)]}})
factor, cell = Factor("f", text, text, {{1: text}}), Cell(Estimate(-2, -3, -1))
claims = [Claim("X1", text, text, text, (Part(text, text, above(0), (factor,), {{(1,): cell}}),))]
```

Said {{eval}}`text` and {{eval}}`Myst("**bold**")` and {{eval}}`12345`.

:::{{when}} False
:otherwise: Left out.
{{eval}}`1 / 0`
:::

:::{{show-figure}} [key(axes), axes]
:alt: A line.
Caption.
:::

:::{{show-table}} table
:name: scores
:format: .2f
Caption.
:::

```{{show-claims}} claims
```

:::{{show-table}} scorecard(claims)
Caption.
:::
"""


@pytest.fixture(scope="module")
def built(render_pages):
    html = render_pages({"page": PAGE})
    return html, BeautifulSoup((html / "page.html").read_text(), "html.parser").article


def test_users_text_stays_text_everywhere(built):
    html, page = built
    assert f"Said {USERS_TEXT} and bold and 12,345." in page.text
    assert [cell.text for cell in page.select("#scores :is(th, td)")] == [
        *(USERS_TEXT, "Score"),
        *(USERS_TEXT, "-0.12 [-1.00, 1.00]"),
    ]
    assert page.select_one("#claim-x1").text.count(USERS_TEXT) == 7
    assert not page.select("b, .math")
    assert "$x$" in (html / page.select("figure img")[1]["src"]).read_text()


def test_a_false_condition_runs_nothing(built):
    assert "Left out." in built[1].text


def test_a_download_is_exact_and_safe_in_a_spreadsheet(built):
    html, page = built
    scores, _, card = (pd.read_csv(html / a["href"]) for a in page.select(".table-download a"))
    assert list(scores) == [f"'{USERS_TEXT}", "Score", "Score low", "Score high"]
    assert list(scores.iloc[0]) == [f"'{USERS_TEXT}", -0.123456, -1, 1]
    assert list(card.iloc[0])[:2] == [f"X1 {USERS_TEXT}", "does not hold"]
    assert page.select_one("td a")["href"] == "#claim-x1"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{eval}`missing`", "page.md:3.*NameError"),
        (":::{show-figure} 1\nText.\n:::", "needs :alt:"),
    ],
)
def test_a_faulty_page_fails_the_build(render_pages, body, message):
    with pytest.raises(Exception, match=f"(?s){message}"):
        render_pages({"page": f"# Page\n\n{body}\n"})


def test_the_manuals_claim_holds():
    page = (Path(__file__).parents[2] / "docs/pages.md").read_text("utf-8")
    names = {}
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1], names)
    assert names["claim"].verdict == "holds"
