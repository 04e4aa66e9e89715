"""The evaluation cache, from which an interrupted run replays."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import platformdirs

from helpers.runs.digests import value_digest

from .provenance import library_versions
from .serializing import decode, encode

# SQLite also says the last of a writable file with a damaged header.
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_READONLY,
}


def cache_folder() -> Path:
    """Return the folder of cached evaluations and compiled code, which `EVOBOOK_CACHE` names."""
    default = platformdirs.user_cache_path("evobook") / "evaluations"
    return Path(os.environ.get("EVOBOOK_CACHE") or default).expanduser().absolute()


class Cache:
    """Values on disk under text keys, shared safely between processes.

    `ingredients` are all that affects a value besides its key, such as the digests of the data
    and of the code. The numerical libraries' versions are added to them. A damaged value is a
    miss, and a damaged file starts again empty.
    """

    def __init__(self, name: str, *ingredients: Any) -> None:
        digest = value_digest(ingredients, library_versions())
        self.path = cache_folder() / f"{name}-{digest[:32]}.sqlite"

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the stored values of those `keys` that have one."""
        query = "SELECT key, value FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        wanted = json.dumps(list(keys))
        found = {}
        for key, stored in self._transact(lambda db: db.execute(query, [wanted]).fetchall()):
            with suppress(zlib.error, TypeError):
                # A value carries its key, so that a damaged index cannot serve a neighbour's.
                own_key, value = decode(stored)
                if own_key == key:
                    found[key] = value
        return found

    def put_many(self, values: Mapping[str, Any]) -> None:
        """Store all of `values` or none."""
        rows = [(key, encode([key, value])) for key, value in values.items()]
        self._transact(lambda db: db.executemany("REPLACE INTO entries VALUES (?, ?)", rows))

    def _transact(self, action: Callable[[sqlite3.Connection], Any], heal: bool = True) -> Any:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as db, db:
                # A killed process loses nothing this way, and what a power cut damages heals.
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
                return action(db)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            places = [path for path in (self.path, self.path.parent) if path.exists()]
            writable = all(os.access(path, os.W_OK, effective_ids=True) for path in places)
            if heal and writable and code & 0xFF in _DAMAGE:
                if code != sqlite3.SQLITE_READONLY_DBMOVED:  # else another process has healed it
                    self.path.unlink(missing_ok=True)
                return self._transact(action, heal=False)
            remedy = "Free some space there" if writable else "Make it and its folder writable"
            raise OSError(
                f"Cannot use the cache file {self.path}: {error}. "
                f"{remedy}, or set EVOBOOK_CACHE to another folder."
            ) from error
