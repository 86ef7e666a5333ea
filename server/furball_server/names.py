"""Keeps guests from passing for the holders of access tokens."""

import unicodedata
from collections.abc import Iterable

from furball.text import printable
from furball_server.settings import ServerError

MAX_NAME_CHARACTERS = 40
GUEST = "guest"
GUEST_MARK = f" ({GUEST})"
LOOK_ALIKES = str.maketrans("01i", "oll")


def likeness(name: str) -> str:
    """What is left of a name at a glance: no case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(_is_seen, letters)).translate(LOOK_ALIKES).replace("rn", "m")


def check_name(name: str) -> None:
    plain = name.isprintable() and name == name.strip() and likeness(name)
    if not plain or len(name) > MAX_NAME_CHARACTERS:
        rule = f"up to {MAX_NAME_CHARACTERS} printable characters, with a letter or digit and no outer spaces"
        raise ServerError(f"{name[:80]!r} cannot be a name: give {rule}")
    if likeness(name) == GUEST or name.endswith(GUEST_MARK):
        raise ServerError(f"{name!r} cannot be a name: it marks those without a token")


def guest_name(asked: str, taken_likenesses: Iterable[str]) -> str:
    name = printable(asked)
    seen = likeness(name)
    if any(_could_pass(seen, taken) for taken in taken_likenesses):
        return name[: MAX_NAME_CHARACTERS - len(GUEST_MARK)] + GUEST_MARK
    return name


def _could_pass(one: str, other: str) -> bool:
    """Other alphabets have twins of most Latin letters, so their letters stand for any of those."""
    return len(one) == len(other) and all(
        mine == theirs or mine.isascii() != theirs.isascii() for mine, theirs in zip(one, other, strict=True)
    )


def _is_seen(character: str) -> bool:
    """Hangul's fillers count as letters, and are blank."""
    return character.isalnum() and "FILLER" not in unicodedata.name(character, "")
