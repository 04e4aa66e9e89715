"""Cached values as bytes: JSON, with arrays and tables embedded, and never a pickle."""

import base64
import io
import json
import zlib
from typing import Any


def encode(value: Any) -> bytes:
    """Serialize JSON values, arrays and DataFrames; zlib's checksum will expose any damage."""
    return zlib.compress(json.dumps(value, default=_embed).encode(), level=1)


def decode(stored: bytes) -> Any:
    """Invert `encode`. As in any JSON, tuples return as lists, and keys as text."""
    return json.loads(zlib.decompress(stored), object_hook=_extract)


def _embed(value: Any) -> Any:
    import numpy as np

    buffer = io.BytesIO()
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "columns"):
        import pyarrow as pa

        table = pa.Table.from_pandas(value, nthreads=1)
        with pa.ipc.new_stream(buffer, table.schema) as stream:
            stream.write_table(table)
        return {"__table__": base64.b64encode(buffer.getvalue()).decode()}
    if hasattr(value, "__array__"):
        np.save(buffer, np.asarray(value), allow_pickle=False)
        return {"__array__": base64.b64encode(buffer.getvalue()).decode()}
    raise TypeError(f"A {type(value).__name__} cannot be cached.")


def _extract(mapping: dict[str, Any]) -> Any:
    if "__table__" in mapping:
        import pyarrow as pa

        stream = pa.ipc.open_stream(base64.b64decode(mapping["__table__"]))
        return stream.read_pandas(use_threads=False)
    if "__array__" in mapping:
        import numpy as np

        return np.load(io.BytesIO(base64.b64decode(mapping["__array__"])), allow_pickle=False)
    return mapping
