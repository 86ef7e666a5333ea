"""The keys by which servers know a guest, stored on disk so that a later command is the same player."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from filelock import FileLock, Timeout

from furball import FurballError
from furball_cli.output import tell
from furball_cli.play.stored_seats import FOLDER_MODE, digest, state_folder, write_private
from furball_clients.address import websocket_url

KEY_FORMAT = 1
KEY_BYTES = 16


class StoredKey(msgspec.Struct, frozen=True, kw_only=True):
    """The file that holds one guest's key for one server."""

    format: int
    key: Annotated[str, msgspec.Meta(min_length=16, max_length=128)]


class Guest(NamedTuple):
    key: str | None  # None if it cannot be stored
    alone: bool  # no other command on this machine is playing on that server by that name


def key_path(url: str, name: str, place: int = 0) -> Path:
    """Return the key's file. Each server has its own, so that its operator cannot use it on another."""
    server = websocket_url(url).partition("?")[0].lower()
    return state_folder() / "keys" / f"{digest(server, name, place)}.json"


def read_key(path: Path) -> str | None:
    """Read a key. Return None for a file that is missing, damaged or of a later format."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        stored = msgspec.json.decode(path.read_bytes(), type=StoredKey)
        return stored.key if stored.format == KEY_FORMAT else None
    return None


@contextmanager
def lock_guest_key(url: str | None, name: str) -> Iterator[Guest]:
    """Yield a key that no running command uses: two that run at once are two players. No URL needs none."""
    guest = Guest(None, alone=True)
    with ExitStack() as stack:
        if url is not None:
            first = key_path(url, name)
            try:
                first.parent.mkdir(mode=FOLDER_MODE, parents=True, exist_ok=True)
                guest = _lock_first_free(url, name, stack)
            except (OSError, FurballError) as error:
                tell(f"A later command will not be the same player, since its key cannot be stored: {error}")
        yield guest


def _lock_first_free(url: str, name: str, stack: ExitStack) -> Guest:
    places = count()
    while True:
        path = key_path(url, name, place := next(places))
        with suppress(Timeout):
            stack.enter_context(FileLock(path.with_suffix(".lock"), blocking=False))
            if not path.exists():
                write_private(path, StoredKey(format=KEY_FORMAT, key=secrets.token_urlsafe(KEY_BYTES)))
            if key := read_key(path):  # one that cannot be read is left as it is
                return Guest(key, alone=place == 0)
