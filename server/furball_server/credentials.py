"""Tokens and passwords are held only as digests."""

import hashlib
import hmac
import secrets

TOKEN_BYTES = 18


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def fits(text: str | None, expected: bytes | None) -> bool:
    return text is not None and expected is not None and hmac.compare_digest(digest(text), expected)
