"""Rules for names, which keep guests from impersonating the holders of access tokens, and pilots."""

import unicodedata
from collections.abc import Iterable

from furball.text import printable
from furball_server.settings import ServerError

MAX_NAME_CHARACTERS = 40
GUEST = "guest"
GUEST_SUFFIX = f" ({GUEST})"
LOOK_ALIKES = str.maketrans("01i", "oll")
LETTER_LIKE_SYMBOLS = str.maketrans("|!@$53", "llasse")
BLANK = "\N{BRAILLE PATTERN BLANK}"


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


def guest_name(asked: str, token_skeletons: Iterable[str], pilot_skeletons: Iterable[str] = ()) -> str:
    """Return the name that a guest asked for, marked as a guest's if it looks like a token's or a pilot's."""
    name = printable(asked)
    readings = {skeleton(name), _with_symbols(name, LETTER_LIKE_SYMBOLS), _with_symbols(name, {})}
    # Or every name in another alphabet that is as long as a pilot's would be marked.
    taken = [*token_skeletons, *(pilot_skeletons if any(map(str.isascii, skeleton(name))) else ())]
    if not any(_can_read_as(reading, other) for reading in readings for other in taken):
        return name
    # Blanks could push the mark out of sight.
    shown = " ".join("".join(" " if _is_blank(character) else character for character in name).split())
    return shown[: MAX_NAME_CHARACTERS - len(GUEST_SUFFIX)] + GUEST_SUFFIX


def _with_symbols(name: str, as_letters: dict[int, int]) -> str:
    """Return a skeleton that keeps the symbols outside ASCII, since many of them look like letters."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(as_letters)
    kept = [it for it in letters if _is_visible(it) or (_is_symbol(it) and not it.isascii())]
    return "".join(kept[: 2 * MAX_NAME_CHARACTERS]).translate(LOOK_ALIKES).replace("rn", "m")


def _can_read_as(reading: str, taken: str) -> bool:
    """Compare two skeletons. A character outside ASCII can look like any letter within it.

    Among ASCII letters it can also look like nothing much, such as a dot.
    """
    may_vanish = any(map(str.isascii, reading))
    matched = {0}  # how much of `taken` the characters so far can look like
    for mine in reading:
        rest = {count: taken[count] for count in matched if count < len(taken)}
        longer = {
            count + 1
            for count, theirs in rest.items()
            if mine == theirs or mine.isascii() != theirs.isascii()
        }
        matched = longer | matched if may_vanish and not mine.isascii() else longer
        if not matched:
            return False
    return len(taken) in matched


def _is_visible(character: str) -> bool:
    return character.isalnum() and not _is_blank(character)


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character)[0] in "SP" and not _is_blank(character)


def _is_blank(character: str) -> bool:
    # Hangul's fillers count as letters.
    return character == BLANK or "FILLER" in unicodedata.name(character, "")
