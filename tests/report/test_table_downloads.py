"""What a table's CSV file holds."""

import pandas as pd
from bs4 import BeautifulSoup

from helpers.activations import Activation

FORMULAS = ["abs(x)/2", "-x^2 + 1", " + ".join(["leaky_relu(x)"] * 5)]
PAGE = f"""# Page

```{{compute}}
import pandas as pd
from helpers.activations import Activation
from helpers.activations.expressions.algebra import latex
from helpers.report import Myst
cells = [Myst.formula(text, latex(Activation.parse(text))) for text in {FORMULAS!r}]
```

:::{{show-table}} pd.DataFrame({{"Formula": cells}}, dtype=object)
Caption.
:::
"""


def test_a_formula_is_typeset_on_the_page_and_can_be_typed_from_the_download(render_pages):
    html = render_pages({"page": PAGE})
    page = BeautifulSoup((html / "page.html").read_text(), "html.parser")
    assert len(page.select("td .math")) == 2
    saved = pd.read_csv(html / page.select_one(".table-download a")["href"])
    assert [*map(Activation.parse, saved["Formula"])] == [*map(Activation.parse, FORMULAS)]
