"""Access tokens, in a SQLite file that commands change while servers read it. It holds only their digests."""

import hmac
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from furball_server.credentials import digest, new_token
from furball_server.names import check_name, likeness
from furball_server.settings import ServerError

ACCESS_VERSION = 1
APPLICATION_ID = int.from_bytes(b"FurA")
TOKEN_PREFIX = "furball_"  # so that it is known on sight, and is never taken for a flag
SCHEMA = """CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB,  -- SHA-256; null once revoked, and the name stays taken
    fleet INTEGER NOT NULL,
    added TEXT NOT NULL
)"""


class Grant(NamedTuple):
    name: str
    digest: bytes | None  # none once revoked
    fleet: bool  # no limit on its rate, or on its address's connections
    added: str


class AccessFile:
    def __init__(self, path: Path, wait_seconds: float = 5.0) -> None:
        self.path = path
        self._wait_seconds = wait_seconds

    def grants(self) -> list[Grant]:
        with self._errors():
            if not self.path.exists():
                return []
            with self._open("ro") as database:
                return self._read(database)

    def add(self, name: str, *, fleet: bool = False) -> str:
        """The new token, which cannot be had again."""
        check_name(name)
        token = TOKEN_PREFIX + new_token()
        added = datetime.now(UTC).isoformat(timespec="seconds")
        with self._changing() as database:
            for grant in self._read(database):
                if grant.name == name and grant.digest:
                    raise ServerError(f"{name!r} already has a token: revoke it first")
                if grant.name != name and likeness(grant.name) == likeness(name):
                    raise ServerError(f"{name!r} looks too like {grant.name!r}, which is taken")
            database.execute("REPLACE INTO tokens VALUES (?, ?, ?, ?)", (name, digest(token), fleet, added))
        return token

    def revoke(self, name: str) -> None:
        if name not in [grant.name for grant in self.grants()]:
            raise ServerError(f"{self.path} has no token named {name!r}")
        with self._changing() as database:
            database.execute("UPDATE tokens SET digest = NULL WHERE name = ?", (name,))

    def _read(self, database: sqlite3.Connection) -> list[Grant]:
        if self._is_blank(database):
            return []
        rows = database.execute("SELECT name, digest, fleet, added FROM tokens ORDER BY name")
        return [Grant(name, hashed, bool(fleet), added) for name, hashed, fleet, added in rows]

    def _is_blank(self, database: sqlite3.Connection) -> bool:
        """Raises if the file is neither blank nor ours."""
        application, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise ServerError(f"{self.path} is not a file of access tokens")
        if version > ACCESS_VERSION:
            raise ServerError(f"{self.path} has format {version}, from a newer Furball; upgrade Furball")
        return not tables

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """Not in WAL mode, so the file is whole by itself and can be copied to other machines."""
        with self._errors():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._open("rwc") as database, database:
                database.execute("BEGIN IMMEDIATE")
                if self._is_blank(database):
                    database.execute(SCHEMA)
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute(f"PRAGMA user_version = {ACCESS_VERSION}")
                yield database

    def _open(self, mode: str) -> closing[sqlite3.Connection]:
        uri = f"{self.path.absolute().as_uri()}?mode={mode}"
        return closing(sqlite3.connect(uri, self._wait_seconds, uri=True, isolation_level=None))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            why = getattr(error, "strerror", None) or error
            raise ServerError(f"cannot use the access tokens in {self.path}: {why}") from error


def find_grant(token: str, grants: list[Grant]) -> Grant | None:
    """It takes the same time whichever one fits, and however nearly."""
    offered = digest(token.strip())
    found = [grant for grant in grants if hmac.compare_digest(offered, grant.digest or b"")]
    return found[0] if found else None
