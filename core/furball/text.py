"""Text that people typed: comparing it, suggesting a correction, and printing it safely."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]+")
MAX_COMPARED_CHARACTERS = 50  # of a typed word, when looking for the nearest known one


def printable(text: str) -> str:
    """Replace every character that a terminal would obey instead of showing."""
    return "".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in text)


def normalize(text: str) -> str:
    """Collapse spaces, and put each accent in its composed form (NFC)."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def spelling_key(text: str) -> str:
    """Return a key that is equal for spellings which differ only in case, separators or accent encoding."""
    return SEPARATORS.sub("", unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold()))


def suggest(word: object, known: Iterable[str]) -> str:
    """Return advice for an unknown word: the nearest known one, or else a list of them all."""
    choices = {spelling_key(choice): choice for choice in known}
    typed = spelling_key(word[:MAX_COMPARED_CHARACTERS]) if isinstance(word, str) else ""
    near = difflib.get_close_matches(typed, choices, n=1)
    near += [choice for choice in choices if typed and (choice.startswith(typed) or typed.startswith(choice))]
    return f"did you mean {choices[near[0]]!r}?" if near else f"the choices are {', '.join(choices.values())}"
