"""Parsing a server's address, and the URLs of its nodes."""

from ipaddress import ip_address
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit, urlunsplit

from furball import FurballError

DEFAULT_PORT = 8765
SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}


def websocket_url(address: str) -> str:
    """Return the websocket's URL for `host`, `host:port`, or an http(s) or ws(s) URL with or without /ws."""
    typed = address.strip()
    bare = "://" not in typed
    try:
        parts = urlsplit(f"ws://{typed}" if bare else typed)
        port = parts.port
    except ValueError as error:
        raise _not_an_address(address) from error
    if parts.scheme not in SCHEMES or not parts.hostname:
        raise _not_an_address(address)
    host = f"{parts.netloc}:{DEFAULT_PORT}" if bare and port is None else parts.netloc
    path = parts.path.rstrip("/").removesuffix("/ws") + "/ws"
    return urlunsplit((SCHEMES[parts.scheme], host, path, parts.query, ""))


def invited_match(address: str) -> str | None:
    """Return the match id in an invite link such as `https://host/#match=ID`, if the address is one."""
    return _link_field(address, "match")


def watched_match(address: str) -> str | None:
    """Return the match id in the address of a spectator's screen or of a replay, if the address is one."""
    return _link_field(address, "watch") or _link_field(address, "replay")


def linked_player(address: str) -> dict[str, str]:
    """Return the fields by which a link signs a browser in: a `token`, or a `guest` key and its `name`."""
    return {field: value for field in ("token", "guest", "name") if (value := _link_field(address, field))}


def node_of(match: str) -> str:
    """Return the node that a match id names."""
    return match.rpartition("-")[0]


def on_node(url: str, node: str) -> str:
    """Add the query by which a proxy routes a URL to one node."""
    parts = urlsplit(url)
    return parts._replace(query=urlencode(parse_qs(parts.query) | {"node": [node]}, doseq=True)).geturl()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _link_field(address: str, name: str) -> str | None:
    return dict(parse_qsl(address.strip().partition("#")[2])).get(name)


def _not_an_address(address: str) -> FurballError:
    shown = address.partition("#")[0]  # the rest may hold a token
    return FurballError(f"{shown!r} is not a server's address: give host:port, or an http or ws URL")
