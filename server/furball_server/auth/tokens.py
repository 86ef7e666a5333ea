"""Access tokens, in a SQLite file that commands change while servers read it. It holds only their digests."""

import hashlib
import hmac
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from furball.sqlite_files import SqliteFormat, open_sqlite, read_sqlite, stored_version
from furball_server.auth.hashing import digest, new_token
from furball_server.auth.names import check_name, skeleton
from furball_server.journal.damage import DamageReport, check_types
from furball_server.settings import ServerError

TOKEN_PREFIX = "furball_"  # so that a token is recognised on sight, and is never taken for a flag
DIGEST_BYTES = hashlib.sha256().digest_size
# Not in WAL mode, so the file is complete by itself and can be copied to other machines.
ACCESS_FORMAT = SqliteFormat(
    description="a file of access tokens",
    application_id=int.from_bytes(b"FurA"),
    version=1,
    schema=[
        """CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB,  -- SHA-256; null once revoked, and the name stays taken
    fleet INTEGER NOT NULL,
    added TEXT NOT NULL
)"""
    ],
    error_type=ServerError,
)


class AccessToken(NamedTuple):
    """What is stored of one access token."""

    name: str
    digest: bytes | None  # None once revoked
    fleet: bool  # no limit on its rate, or on its address's connections
    added: str


class AccessFile:
    """The file of access tokens. Each call opens it anew, and waits up to `wait_seconds` for a lock."""

    def __init__(self, path: Path, wait_seconds: float = 5.0) -> None:
        self.path = path
        self._wait_seconds = wait_seconds

    def tokens(self, damage: DamageReport | None = None) -> list[AccessToken]:
        """Return every token, revoked ones too, by name. A missing or empty file has none.

        A damaged row is left out, and added to `damage`. It must not pass for revoked, which ends matches.
        """
        with self._as_server_errors():
            if not self.path.exists():
                return []
            with read_sqlite(self.path, self._wait_seconds) as database:
                version = stored_version(database, self.path, ACCESS_FORMAT)
                return _read_tokens(database, damage or DamageReport()) if version else []

    def add(self, name: str, *, fleet: bool = False, replace: bool = False) -> str:
        """Make a token for a name and return it. Only its digest is stored, so it cannot be shown again.

        With `replace`, any token that the name has stops working.
        """
        check_name(name)
        token = TOKEN_PREFIX + new_token()
        added = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction() as database:
            for old in _read_tokens(database, DamageReport()):
                if old.name == name and old.digest and not replace:
                    raise ServerError(f"{name!r} already has a token: revoke it first")
                if old.name != name and skeleton(old.name) == skeleton(name):
                    raise ServerError(f"{name!r} looks too like {old.name!r}, which is taken")
            database.execute("REPLACE INTO tokens VALUES (?, ?, ?, ?)", (name, digest(token), fleet, added))
        return token

    def revoke(self, name: str) -> None:
        if name not in [token.name for token in self.tokens()]:
            raise ServerError(f"{self.path} has no token named {name!r}")
        with self._transaction() as database:
            database.execute("UPDATE tokens SET digest = NULL WHERE name = ?", (name,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._as_server_errors():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = open_sqlite(self.path, ACCESS_FORMAT, self._wait_seconds)
            with closing(database), database:
                database.execute("BEGIN IMMEDIATE")
                yield database

    @contextmanager
    def _as_server_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            why = getattr(error, "strerror", None) or error
            raise ServerError(f"cannot use the access tokens in {self.path}: {why}") from error


def find_token(offered: str, tokens: list[AccessToken]) -> AccessToken | None:
    """Find the token that a client offered. It takes the same time whichever matches, and however nearly."""
    offered_digest = digest(offered.strip())
    found = [token for token in tokens if hmac.compare_digest(offered_digest, token.digest or b"")]
    return found[0] if found else None


def _read_tokens(database: sqlite3.Connection, damage: DamageReport) -> list[AccessToken]:
    tokens = []
    rows = database.execute("SELECT name, digest, fleet, added FROM tokens ORDER BY name")
    for name, hashed, fleet, added in rows:
        with damage.checking("tokens", name):
            check_types((name, added), name=str, added=str)
            if hashed is not None and (type(hashed) is not bytes or len(hashed) != DIGEST_BYTES):
                raise ValueError("its `digest` is not a SHA-256 digest")
            if fleet not in (0, 1):
                raise ValueError("its `fleet` is neither 0 nor 1")
            tokens.append(AccessToken(name, hashed, bool(fleet), added))
    return tokens
