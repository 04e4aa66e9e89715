"""A place for socket files, whose paths must be short."""

import os
import tempfile

# A socket's whole path takes 103 bytes on macOS and 107 on Linux, and Chromium adds 62 to this.
_LONGEST_TMPDIR = 40


def socket_folder() -> tempfile.TemporaryDirectory[str]:
    """Return a private temporary folder: in `TMPDIR` if its path is short, and else in /tmp."""
    is_short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TMPDIR
    fits = is_short or not os.access("/tmp", os.W_OK)
    return tempfile.TemporaryDirectory(prefix="evobook-", dir=None if fits else "/tmp")
