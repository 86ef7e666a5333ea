"""The 128-bit secret from which all of a match's dice follow."""

import hashlib
import operator
import secrets
from typing import Annotated

from msgspec import Meta, Struct

SECRET_BYTES = 16


class EarlierDice(Struct, frozen=True, kw_only=True):
    """The dice of some opening turns, in a match that is flown again from another's position."""

    secret: Annotated[str, Meta(pattern=f"^[0-9a-f]{{{2 * SECRET_BYTES}}}$")]
    last_turn: int  # the set-up is turn 0


def secret_from_seed(seed: int | None) -> bytes:
    """Derive a secret from a seed, the same on every machine. None gives one that nobody can guess."""
    if seed is None:
        return secrets.token_bytes(SECRET_BYTES)
    return hashlib.sha256(b"furball seed %d" % operator.index(seed)).digest()[:SECRET_BYTES]


def commitment(secret: bytes) -> str:
    """Return the hash that is published before play, to prove afterwards that the dice were fixed."""
    return hashlib.sha256(secret).hexdigest()
