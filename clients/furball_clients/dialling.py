"""Opening a socket to a server."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path

from websockets import InvalidStatus, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from furball import FurballError
from furball.protocol import Codec, Hello
from furball.text import printable
from furball_clients.address import is_loopback
from furball_clients.errors import Dropped

CLOSE_SECONDS = 2
MAX_EXCUSE_BYTES = 200


@dataclass(frozen=True, kw_only=True)
class Manner:
    """How every socket of one client is opened."""

    codec: Codec
    hello: Hello
    tls: ssl.SSLContext | None
    reconnect_seconds: float


def tls_context(url: str, ca: str | Path | None) -> ssl.SSLContext | None:
    """Without `ca`, OpenSSL trusts the system's authorities, or those in SSL_CERT_FILE."""
    if not url.startswith("wss:"):
        return None
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise FurballError(printable(f"cannot read certificates from {ca}: {error.strerror}")) from error


async def open_socket(url: str, manner: Manner) -> ClientConnection:
    try:
        return await connect(
            url,
            subprotocols=[Subprotocol(manner.codec.subprotocol)],
            compression=None,
            proxy=None if is_loopback(url) else True,
            ssl=manner.tls,
            close_timeout=CLOSE_SECONDS,
        )
    except (OSError, ValueError, WebSocketException) as error:
        raise Dropped(printable(f"cannot reach a Furball server at {url}: {_cause(error)}")) from error


def _cause(error: Exception) -> str:
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"{error.verify_message}; to trust a private authority, set SSL_CERT_FILE"
    if isinstance(error, InvalidStatus):
        excuse = error.response.body[:MAX_EXCUSE_BYTES].decode(errors="replace").partition("\n")[0]
        return f"HTTP {error.response.status_code} {excuse or error.response.reason_phrase}"
    return str(error) or type(error).__name__
