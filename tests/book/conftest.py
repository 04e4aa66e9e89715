"""What the tests of the book share."""

import pytest

from helpers.book.pdf import find_chromium


@pytest.fixture(scope="module")
def chromium():
    try:
        return find_chromium()
    except ValueError as error:
        pytest.skip(str(error))
