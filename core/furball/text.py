"""Text that people typed: comparing it, suggesting a correction, and printing it safely."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from heapq import nlargest

SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]+")
MAX_COMPARED_CHARACTERS = 50  # of a typed word, when looking for the nearest known one
MAX_COMPARED_CHOICES = 5  # comparing two words takes up to the cube of their length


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
    near = _nearest(typed, choices)
    near += [choice for choice in choices if typed and (choice.startswith(typed) or typed.startswith(choice))]
    return f"did you mean {choices[near[0]]!r}?" if near else f"the choices are {', '.join(choices.values())}"


def _nearest(typed: str, choices: Iterable[str]) -> list[str]:
    """Return the nearest choice, if any is near. Only those with the most letters in common are compared."""
    start = typed[:MAX_COMPARED_CHARACTERS]
    starts = {choice[:MAX_COMPARED_CHARACTERS]: choice for choice in choices}
    likely = nlargest(
        MAX_COMPARED_CHOICES, starts, key=lambda it: difflib.SequenceMatcher(None, it, start).quick_ratio()
    )
    return [starts[found] for found in difflib.get_close_matches(start, likely, n=1)]
