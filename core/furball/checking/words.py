"""Names as people type them."""

import re
import unicodedata

SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]+")


def tidy(text: str) -> str:
    """Without stray spaces, and with each accent in its one usual form."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def card_id(text: str) -> str:
    """The form in which a card's id is stored and sent."""
    return tidy(text.lower()).replace(" ", "-")


def squeezed(text: str) -> str:
    """Two spellings mean the same thing if they are equal in this form."""
    return SEPARATORS.sub("", unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold()))
