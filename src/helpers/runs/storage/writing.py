"""Writing a run folder: whole or not at all, and never over what evobook did not make."""

import fcntl
import itertools
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from helpers.runs.progress import say

from .folder import FORMAT_VERSION, INFO, RunFolder, checksum, info_checksum

# `evobook run` names a private folder here, and adds the executed notebook to what appears in it.
HANDOVER_VARIABLE = "EVOBOOK_HANDOVER"


def beside(destination: Path, purpose: str) -> Path:
    """Return a hidden path next to `destination`, from which a rename to it is atomic."""
    return destination.with_name(f".{destination.name}.evobook-{purpose}")


@contextmanager
def reserved(destination: Path) -> Iterator[None]:
    """Keep other runs away from `destination`, and undo what a killed one left half done."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with _locked(beside(destination, "lock"), destination.name):
        _tidy(destination)
        try:
            yield
        finally:
            _tidy(destination)


@contextmanager
def _locked(path: Path, subject: str) -> Iterator[None]:
    while True:
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"Waiting for another evobook that is writing {subject}.", file=sys.stderr)
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink:  # else its last holder has removed it
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return


def _tidy(destination: Path) -> None:
    if beside(destination, "old").exists() and not destination.exists():
        beside(destination, "old").rename(destination)
    for purpose in ("new", "old", "work"):
        shutil.rmtree(beside(destination, purpose), ignore_errors=True)


def occupant(destination: Path) -> RunFolder | None:
    """Return the run at `destination`, or None if the place is free; refuse anything else."""
    if not destination.exists() or (destination.is_dir() and not any(destination.iterdir())):
        return None
    try:
        return RunFolder(destination)
    except ValueError as error:
        raise ValueError(
            f"{error} So evobook leaves it alone. Choose another place, or move it."
        ) from None


def check_replaceable(destination: Path, identity: str | None) -> None:
    """Refuse `destination` unless it is free or holds a run, of this `identity` if one is given."""
    if Path.cwd().is_relative_to(destination):
        raise ValueError(f"A run cannot replace the current folder; name one inside {destination}.")
    earlier = occupant(destination)
    if earlier and identity and earlier.info["identity"] != identity:
        raise ValueError(
            f"{destination} holds a run with other parameters or input files. Choose another "
            "name or folder, or replace it with `evobook run --force`."
        )


def name_for_edited(path: Path) -> Path:
    """Return a free name beside `path`, under which to keep a user's version of it."""
    labels = itertools.chain(["edited"], (f"edited-{n}" for n in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.{label}{path.suffix}") for label in labels)
    return next(name for name in names if not os.path.lexists(name))


def store(destination: Path, info: Mapping[str, Any], files: Mapping[str, bytes]) -> RunFolder:
    """Write a run at a `reserved` destination, keeping what a user added or edited there."""
    info = {"evobook_format": FORMAT_VERSION, **info, "files": sorted(files)}
    sums = {name: checksum(files[name]) for name in info["files"]}
    info["checksums"] = sums | {INFO: info_checksum(info)}
    contents = {**files, INFO: (json.dumps(info, indent=2, ensure_ascii=False) + "\n").encode()}
    new, old = beside(destination, "new"), beside(destination, "old")
    kept = {}
    if earlier := occupant(destination):
        ours = {INFO, *earlier.info["files"]}
        if clashes := [n for n in contents if n not in ours and (destination / n).exists()]:
            raise ValueError(f"{destination / clashes[0]} is not evobook's to replace; move it.")
        shutil.copytree(
            destination,
            new,
            symlinks=True,
            ignore=lambda folder, names: [
                n for n in names if (Path(folder, n).relative_to(destination)).as_posix() in ours
            ],
        )
        for name in earlier.edited_files():
            kept[name] = name_for_edited(new / name)
            shutil.copy2(destination / name, kept[name])
    try:
        for name, content in contents.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            with (new / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise OSError(
            f"Cannot write {destination}: {error.strerror}. Free some space there; the same "
            "command then replays the run from the cache."
        ) from error
    if earlier:
        destination.rename(old)
    new.replace(destination)
    for name, copy in kept.items():
        say(f"{name} was changed after the earlier run, and is kept as {copy.name}.")
    return RunFolder(destination)
