"""Sign-in links. Each holds an access token after its `#`, a part that browsers send to no server."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from furball.sqlite_files import SqliteFormat, open_sqlite
from furball_server.auth.tokens import AccessFile, find_token
from furball_server.journal.data_folder import error_text, make_private
from furball_server.settings import ACCESS_FILE, ServerError

SITE_FILE = "site.sqlite"
ORGANISER = "organiser"
ENTRANT_PREFIX = "entrant-"
WAIT_SECONDS = 30  # for another process to make a whole class's tokens
SITE_FORMAT = SqliteFormat(
    description="the file of a contest's sign-in links",
    application_id=int.from_bytes(b"FurL"),
    version=1,
    schema=[
        "CREATE TABLE tokens (holder TEXT PRIMARY KEY, token TEXT NOT NULL)",
        "CREATE TABLE site (id INTEGER PRIMARY KEY CHECK (id = 1), url TEXT NOT NULL)",
    ],
    error_type=ServerError,
)


class SignInLinks:
    """The access tokens of a contest's organiser and entrants.

    The access file alone decides who is signed in, and holds only digests. The site's own file has a copy
    of each token, so that the organiser can get a link again.
    """

    def __init__(self, data: Path) -> None:
        self._access = AccessFile(data / ACCESS_FILE)
        self._path = data / SITE_FILE

    def holder(self, token: str) -> str | None:
        """Return the holder of a token, or None if it is unknown or was replaced."""
        found = find_token(token, self._access.tokens())
        return found.name if found else None

    def tokens(self, holders: Iterable[str]) -> list[str]:
        """Return these holders' tokens. One who has none, or whose copy is out of date, gets a new one."""
        with self._transaction() as database:
            copies = dict(database.execute("SELECT holder, token FROM tokens"))
            valid = {token.name: token for token in self._access.tokens()}
            return [
                copies[holder]
                if holder in valid and find_token(copies.get(holder, ""), [valid[holder]])
                else self._issue(database, holder)
                for holder in holders
            ]

    def replace(self, holder: str) -> str:
        """Give a holder a new token. Their old link stops working, on every device that it signed in."""
        with self._transaction() as database:
            return self._issue(database, holder)

    def last_url(self) -> str:
        """Return the address at which the site was last served."""
        with self._transaction() as database:
            return next((url for (url,) in database.execute("SELECT url FROM site")), "")

    def set_last_url(self, url: str) -> None:
        with self._transaction() as database:
            database.execute("REPLACE INTO site VALUES (1, ?)", (url,))

    def _issue(self, database: sqlite3.Connection, holder: str) -> str:
        token = self._access.add(holder, replace=True)
        database.execute("REPLACE INTO tokens VALUES (?, ?)", (holder, token))
        return token

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            make_private(self._path)
            with closing(open_sqlite(self._path, SITE_FORMAT, WAIT_SECONDS)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise ServerError(f"cannot use the sign-in links in {self._path}: {error_text(error)}") from error


def entrant_holder(entrant: int) -> str:
    return f"{ENTRANT_PREFIX}{entrant}"


def entrant_of(holder: str) -> int | None:
    """Return the id of the entrant that a holder is, if it is one."""
    number = holder.removeprefix(ENTRANT_PREFIX)
    return int(number) if number != holder and number.isdecimal() else None


def sign_in_link(site_url: str, token: str) -> str:
    return f"{site_url}/join#token={token}"


def token_in(typed: str) -> str:
    """Return the token in a pasted link. A token by itself is returned as it is."""
    return typed.rpartition("token=")[2].strip()
