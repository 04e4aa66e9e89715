"""Fetch the large data sets once, and check them at every use."""

import os
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from helpers.runs.digests import file_digest


class DownloadError(ValueError):
    """A data file is neither on disk nor to be had from its mirrors."""


def data_folder() -> Path:
    """The folder of downloaded data: `EVOBOOK_DATA`, or else one in the user's cache folder."""
    chosen = os.environ.get("EVOBOOK_DATA")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("evobook") / "data"


def is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and file_digest(path) == sha256


def fetch(path: Path, sha256: str, mirrors: Sequence[str]) -> Path:
    """Return `path`, after downloading it from the first mirror that works unless it is intact.

    Each mirror is the address of a folder that holds a file of the same name. A download grows in
    a `.part` file, from which a later call resumes, and replaces what is on disk only once its
    checksum is right.
    """
    if is_intact(path, sha256):
        return path

    from .transfer import download

    partial = path.with_name(f"{path.name}.part")
    failures = []
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if is_intact(path, sha256):  # another process has just fetched it
                return path
            for url in (mirror + path.name for mirror in mirrors):
                if failure := download(url, partial, sha256):
                    failures.append(f"{url} ({failure})")
                else:
                    return partial.replace(path)
    except OSError as error:
        raise DownloadError(
            f"Cannot save {path}: {error.strerror}. "
            "Set EVOBOOK_DATA to a writable folder with room for it."
        ) from error
    raise DownloadError(
        f"{path.name} is {'damaged' if path.exists() else 'missing'} and could not be downloaded "
        f"from {' or '.join(failures)}. The same command tries again, and resumes. "
        f"Or get the file another way and save it as {path}, or set "
        f"EVOBOOK_DATA to a folder that holds {path.parent.name}/{path.name}. "
        f"Its SHA-256 is {sha256}."
    )


def fetch_members(
    archive: Path, sha256: str, mirrors: Sequence[str], members: Mapping[str, str]
) -> list[Path]:
    """Return the paths of a tar archive's `members` (name to SHA-256), unpacked beside it.

    The archive is needed only while a member is missing or damaged.
    """
    paths = {name: archive.parent / name for name in members}
    if not all(is_intact(paths[name], members[name]) for name in members):
        fetch(archive, sha256, mirrors)
        with FileLock(f"{archive}.lock"), tarfile.open(archive) as tar:
            for member in tar:
                path = paths.get(member.name)
                if path and not is_intact(path, members[member.name]):
                    tar.extract(member, archive.parent, set_attrs=False, filter="data")
    return list(paths.values())
