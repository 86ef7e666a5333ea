"""Tokens and passwords are held only as digests."""

import hashlib
import hmac
import secrets

TOKEN_BYTES = 18
SALT_BYTES = 16
PASSWORD_ROUNDS = 2_000  # about a millisecond, since it runs on the event loop; part of the standing's format


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def fits(text: str | None, expected: bytes | None) -> bool:
    return text is not None and expected is not None and hmac.compare_digest(digest(text), expected)


def hash_password(password: str, salt: bytes | None = None) -> bytes:
    """The salt, then the hash."""
    salt = salt or secrets.token_bytes(SALT_BYTES)
    return salt + hashlib.pbkdf2_hmac("sha256", password.encode(), salt, PASSWORD_ROUNDS)


def password_fits(password: str, expected: bytes) -> bool:
    return hmac.compare_digest(hash_password(password, expected[:SALT_BYTES]), expected)
