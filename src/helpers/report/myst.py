"""Text that a page reads as markup."""

from typing import Self

from helpers.text import escape_markdown

_LONGEST_TYPESET = 50  # characters; longer mathematics would not fit a phone, and code wraps


class Myst(str):
    """Text of ours that a page reads as MyST. Any other string stays literal text.

    A table's CSV file holds `plain`, or else the text as it is shown. A column of these needs
    `dtype=object`, or pandas makes plain strings of them.
    """

    plain: str | None
    escape = staticmethod(escape_markdown)

    def __new__(cls, markup: str, plain: str | None = None) -> Self:
        text = super().__new__(cls, markup)
        text.plain = plain
        return text

    @classmethod
    def formula(cls, typed: str, latex: str | None = None) -> Self:
        """A formula that is typeset on the page, and that `Activation.parse` reads from the CSV."""
        markup = f"${latex}$" if latex and len(typed) <= _LONGEST_TYPESET else f"`{typed}`"
        # A spreadsheet would run a cell that starts with a sign.
        return cls(markup, f"({typed})" if typed.startswith(("-", "+")) else typed)
