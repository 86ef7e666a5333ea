"""Players' names in plain text, where only a character can mark the holder of an access token."""

from unicodedata import category

VERIFIED = "✓"


def shown_name(name: str, verified: bool) -> str:
    """Return a name to print. A guest's loses every symbol beyond ASCII, since many look like the mark."""
    if verified:
        return name
    return "".join("?" if category(it).startswith("S") and not it.isascii() else it for it in name)
