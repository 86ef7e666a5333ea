"""Rules for names, which keep guests from impersonating the holders of access tokens."""

import unicodedata
from collections.abc import Iterable

from furball.text import printable
from furball_server.settings import ServerError

MAX_NAME_CHARACTERS = 40
GUEST = "guest"
GUEST_SUFFIX = f" ({GUEST})"
LOOK_ALIKES = str.maketrans("01i", "oll")


def skeleton(name: str) -> str:
    """Reduce a name to a form that look-alike names share: no case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(_is_visible, letters)).translate(LOOK_ALIKES).replace("rn", "m")


def check_name(name: str) -> None:
    """Raise `ServerError` unless an access token may have this name."""
    plain = name.isprintable() and name == name.strip() and skeleton(name)
    if not plain or len(name) > MAX_NAME_CHARACTERS:
        rule = f"up to {MAX_NAME_CHARACTERS} printable characters, with a letter or digit and no outer spaces"
        raise ServerError(f"{name[:80]!r} cannot be a name: give {rule}")
    if skeleton(name) == GUEST or name.endswith(GUEST_SUFFIX):
        raise ServerError(f"{name!r} cannot be a name: it marks those without a token")


def guest_name(asked: str, taken_skeletons: Iterable[str]) -> str:
    """Return the name that a guest asked for, marked as a guest's if it looks like one that is taken."""
    name = printable(asked)
    own_skeleton = skeleton(name)
    if any(_are_confusable(own_skeleton, taken) for taken in taken_skeletons):
        return name[: MAX_NAME_CHARACTERS - len(GUEST_SUFFIX)] + GUEST_SUFFIX
    return name


def _are_confusable(one: str, other: str) -> bool:
    """Compare two skeletons. A non-ASCII letter matches any ASCII one, since most have a look-alike."""
    return len(one) == len(other) and all(
        mine == theirs or mine.isascii() != theirs.isascii() for mine, theirs in zip(one, other, strict=True)
    )


def _is_visible(character: str) -> bool:
    # Hangul's fillers count as letters, but are blank.
    return character.isalnum() and "FILLER" not in unicodedata.name(character, "")
