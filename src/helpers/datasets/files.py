"""Open a user's file, and name it in whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .limits import MAX_TEXT_BYTES


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn any failure to read or accept the file into a ValueError that starts with its path."""
    try:
        yield
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def check_file_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if size == 0:
        raise ValueError("The file is empty.")
    if size > limit:
        raise ValueError(
            f"The file has {size / 1e6:,.0f} MB, and the limit for its format is "
            f"{limit / 1e6:,.0f} MB."
        )


def read_text(path: Path) -> str:
    """The file's text, in any of the encodings that Excel and Notepad save by default."""
    from bs4.dammit import UnicodeDammit

    check_file_size(path, MAX_TEXT_BYTES)
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
