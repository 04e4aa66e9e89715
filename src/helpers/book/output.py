"""The rendered book on disk, where evobook replaces or removes only what it wrote, unchanged."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from helpers.runs import file_digest
from helpers.runs.storage.writing import name_for_edited

Entry = tuple[str, str]  # a path within the folder, and the checksum of what was written there


class Output:
    """The files in `folder`, with a record of those that evobook wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record = folder / "written.json"
        entries = json.loads(self._record.read_bytes()) if self._record.exists() else []
        self._written: set[Entry] = set(map(tuple, entries))

    def is_ours(self, name: str) -> bool:
        path = self.folder / name
        is_plain = path.is_file() and not path.is_symlink()
        return is_plain and (name, file_digest(path)) in self._written

    def adopt(self, subfolder: str, stamp: Path) -> None:
        """With no record, claim what has not changed since `stamp` marked the end of a render."""
        if self._record.exists() or not stamp.exists():
            return
        top, ended = self.folder / subfolder, stamp.stat().st_mtime
        for path in filter(Path.is_file, top.rglob("*")):
            inner = path.relative_to(top)
            # A folder that was moved in has changed, though its files have not.
            if all((top / p).lstat().st_ctime <= ended for p in (inner, *inner.parents[:-1])):
                self._written.add((f"{subfolder}/{inner}", file_digest(path)))
        self._save(self._written)

    def add(self, files: Mapping[str, Path]) -> set[Entry]:
        """Move `files` in under their new names; a user's file of such a name gets another."""
        entries = {(name, file_digest(source)) for name, source in files.items()}
        self._save(self._written | entries)  # first, so that a kill leaves no file unrecorded
        for name, source in files.items():
            path = self.folder / name
            if os.path.lexists(path) and not self.is_ours(name):
                kept = path.rename(name_for_edited(path))
                print(f"Your version of {name} is kept as {kept.name}.", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, path)
        return entries

    def replace(self, files: Mapping[str, Path]) -> None:
        """Move `files` in, and remove all others that evobook wrote and nobody has edited."""
        entries = self.add(files)
        for name in {name for name, _ in self._written} - files.keys():
            if self.is_ours(name):
                (self.folder / name).unlink()
            with suppress(OSError):  # stops at the first folder that holds something
                for parent in Path(name).parents[:-1]:
                    (self.folder / parent).rmdir()
        self._save(entries)

    def _save(self, entries: set[Entry]) -> None:
        self._written = entries
        if entries:
            draft = self._record.with_suffix(".draft")
            draft.write_text(json.dumps(sorted(entries)))
            draft.replace(self._record)
        else:
            self._record.unlink(missing_ok=True)
