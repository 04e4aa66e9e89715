"""Text that a page reads as markup."""

from helpers.text import escape_markdown


class Myst(str):
    """Text of ours that a page reads as MyST. Any other string stays literal text."""

    escape = staticmethod(escape_markdown)
