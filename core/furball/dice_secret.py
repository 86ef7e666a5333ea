"""The 128-bit secret from which all of a match's dice follow."""

import hashlib
import operator
import secrets
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

SECRET_BYTES = 16
TURN_BYTES = 4  # of a turn's number in a commitment


class EarlierDice(Struct, frozen=True, kw_only=True):
    """The dice of some opening turns, in a match that is flown again from another's position."""

    secret: Annotated[str, Meta(pattern=f"^[0-9a-f]{{{2 * SECRET_BYTES}}}$")]
    last_turn: Annotated[int, Meta(ge=0, lt=256**TURN_BYTES)]  # the set-up is turn 0


def secret_from_seed(seed: int | None) -> bytes:
    """Derive a secret from a seed, the same on every machine. None gives one that nobody can guess."""
    if seed is None:
        return secrets.token_bytes(SECRET_BYTES)
    return hashlib.sha256(b"furball seed %d" % operator.index(seed)).digest()[:SECRET_BYTES]


def commitment(secret: bytes, earlier_dice: Sequence[EarlierDice] = ()) -> str:
    """Return the hash that is published before play, to prove afterwards that the dice were fixed.

    It covers the earlier dice too, or a replay could claim any dice at all as another match's.
    """
    earlier = (bytes.fromhex(dice.secret) + dice.last_turn.to_bytes(TURN_BYTES) for dice in earlier_dice)
    return hashlib.sha256(secret + b"".join(earlier)).hexdigest()
