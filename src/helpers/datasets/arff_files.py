"""Read the ARFF files of Weka and OpenML."""

import re

import pandas as pd

from .files import check_file_size
from .limits import MAX_ARFF_BYTES, check_table_size

_START = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.IGNORECASE)
_ATTRIBUTE = r"""(?im)^\s*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)\s*"""


def is_arff(text: str) -> bool:
    return _START.match(text) is not None


def read_arff(text: str) -> tuple[list[str], list[pd.Series]]:
    """Return the attributes' names and columns. A nominal attribute becomes categories."""
    import arff

    check_file_size(len(text), MAX_ARFF_BYTES)
    text = re.sub(r"\r\n?", "\n", text).replace("\t", " ")
    # The library has no dates, and cuts off the decimals that Weka allows in an `integer`.
    for declared, read_as in (("date", "string"), ("integer", "numeric")):
        text = re.sub(rf"{_ATTRIBUTE} {declared}\b.*", rf"@attribute \1 {read_as}", text)
    decoder = arff.ArffDecoder()
    try:
        content = decoder.decode(text, return_type=arff.DENSE_GEN)
        check_table_size(text.count("\n"), len(content["attributes"]))
        frame = pd.DataFrame(content["data"], columns=range(len(content["attributes"])))
    except arff.ArffException as error:
        raise ValueError(
            f"Line {decoder._current_line} is not valid ARFF ({type(error).__name__})."
        ) from None
    names, kinds = zip(*content["attributes"], strict=True)
    types = [
        "category" if isinstance(kind, list) else "string" if kind == "STRING" else float
        for kind in kinds
    ]
    return list(names), [frame[position].astype(kind) for position, kind in enumerate(types)]
