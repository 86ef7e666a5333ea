"""Makes tokens, and hashes tokens and passwords. The server stores only the hashes."""

import hashlib
import hmac
import secrets

TOKEN_BYTES = 18
SALT_BYTES = 16
PASSWORD_ROUNDS = 2_000  # about a millisecond, as it runs on the event loop; part of the stored format


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def token_matches(token: str | None, expected: bytes | None) -> bool:
    """Compare a token with a stored digest in constant time. False if either is missing."""
    return token is not None and expected is not None and hmac.compare_digest(digest(token), expected)


def hash_password(password: str, salt: bytes | None = None) -> bytes:
    """Return the salt followed by the PBKDF2 hash."""
    salt = salt or secrets.token_bytes(SALT_BYTES)
    return salt + hashlib.pbkdf2_hmac("sha256", password.encode(), salt, PASSWORD_ROUNDS)


def password_matches(password: str, expected: bytes) -> bool:
    return hmac.compare_digest(hash_password(password, expected[:SALT_BYTES]), expected)
