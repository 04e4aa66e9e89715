"""Open a user's file, and name it in whatever goes wrong."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from .limits import MAX_TEXT_BYTES

_GZIP_START = b"\x1f\x8b"
_UTF16_STARTS = (b"\xff\xfe", b"\xfe\xff")
# Control codes and padding. UTF-16 has zero bytes, but not four in a row.
_NOT_TEXT = re.compile(rb"[\x01-\x08\x0e-\x19]|\0{4}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn any failure to read or accept the file into a ValueError that starts with its path."""
    try:
        yield
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise ValueError(f"{path}: The compressed file is damaged or truncated.") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def unzipped_name(path: Path) -> Path:
    """The path without a final `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_bytes(path: Path) -> BufferedIOBase:
    """Open the file, through gzip if it is compressed."""
    with path.open("rb") as file:
        is_compressed = file.read(2) == _GZIP_START
    return gzip.open(path) if is_compressed else path.open("rb")


def check_file_size(size: int, limit: int) -> None:
    if size == 0:
        raise ValueError("The file is empty.")
    if size > limit:
        raise ValueError(
            f"The file holds at least {size / 1e6:,.0f} MB, and the limit for its format is "
            f"{limit / 1e6:,.0f} MB."
        )


def read_bytes(path: Path, limit: int) -> bytes:
    check_file_size(path.stat().st_size, limit)
    with open_bytes(path) as file:
        content = file.read(limit + 1)
    check_file_size(len(content), limit)
    return content


def read_text(path: Path) -> str:
    """The file's text, in any of the encodings that Excel and Notepad save by default."""
    from bs4.dammit import UnicodeDammit

    content = read_bytes(path, MAX_TEXT_BYTES)
    head = content[:65_536].rstrip(b"\0")
    if not head.startswith(_UTF16_STARTS) and len(_NOT_TEXT.findall(head)) > len(head) / 100:
        raise ValueError(
            "The file is not text. Unpack it if it is an archive, give a workbook or a Parquet "
            "file its usual ending, or save the data as CSV."
        )
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
