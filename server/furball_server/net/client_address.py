"""Where a request comes from: the client's address behind any proxy, and the check of a browser's origin."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from websockets import Headers

from furball_server.settings import Settings

IPV6_SUBSCRIBER_BITS = 64  # one subscriber has every address under such a prefix
LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".home.arpa", ".internal")  # no public DNS has these
PROXY_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")


class ClientAddress(NamedTuple):
    """A client's address, and how far the server trusts it."""

    key: str  # what the limits for one address count by: an IPv4 address or an IPv6 prefix
    loopback: bool  # on this machine, and through no proxy
    private: bool  # on this machine or a private network, and through no proxy
    trusted: bool  # the server is for this machine only, so the client needs no access token
    rebound: bool = False  # a page on the server's own network, from a name that any site could have

    @property
    def client(self) -> str:
        """The client that a request with no access token counts as."""
        return f"address {self.key}"


def client_address(socket_address: str, headers: Headers, settings: Settings) -> ClientAddress:
    """Find a request's client. A proxy on this machine is noticed even without `--behind-proxy`."""
    direct = _parse(socket_address)
    is_forwarded = any(name in headers for name in PROXY_HEADERS)
    # Only the last entry comes from the proxy; the client may have written the others.
    forwarded = _parse(_without_port(header_value(headers, "X-Forwarded-For").rpartition(",")[2].strip()))
    address = forwarded if forwarded and may_be_proxy(socket_address, settings) else direct
    loopback = bool(direct and direct.is_loopback) and not is_forwarded
    private = bool(direct and direct.is_private) and not is_forwarded
    return ClientAddress(
        key=_key(address),
        loopback=loopback,
        private=private,
        trusted=loopback and is_local_only(settings),
        rebound=private and _is_page_of_public_name(headers, settings),
    )


def header_value(headers: Headers, name: str) -> str:
    """Return all of a header's values joined by commas, or "" if it is absent."""
    return ",".join(headers.get_all(name))


def may_be_proxy(socket_address: str, settings: Settings) -> bool:
    """Whether the server believes `X-Forwarded-For` from this address."""
    address = _parse(socket_address)
    return bool(address and (address.is_loopback or (settings.behind_proxy and not address.is_global)))


def address_key(socket_address: str) -> str:
    """Return `ClientAddress.key` for a socket that has sent no headers yet."""
    return _key(_parse(socket_address))


def is_local_only(settings: Settings) -> bool:
    """Whether only this machine can reach the server."""
    return _is_loopback(settings.host) and not settings.behind_proxy


def origin_error(
    address: ClientAddress, headers: Headers, settings: Settings, *, websocket: bool
) -> str | None:
    """Return why the page that made this request is refused, or None if it is allowed.

    Browsers name the page in `Origin` on every websocket. Other clients send none, or the server's own.
    """
    origin = header_value(headers, "Origin").lower()
    host = header_value(headers, "Host").lower()
    if is_listed_origin(origin, settings) or (websocket and not origin):
        return None
    # DNS rebinding: any site can point its own name at 127.0.0.1, and its pages are then of the same origin.
    if address.trusted and host and not _is_loopback(_hostname(host)):
        return "this server is for its own machine: call it localhost, or start it with --behind-proxy"
    if websocket and _without_default_port(origin.partition("://")[2]) != _without_default_port(host):
        return "pages of another origin may not connect, unless the server's --origins lists it"
    return None


def is_listed_origin(origin: str, settings: Settings) -> bool:
    listed = [allowed.lower().rstrip("/") for allowed in settings.origins]
    return bool(origin) and ("*" in listed or origin.lower() in listed)


def _is_page_of_public_name(headers: Headers, settings: Settings) -> bool:
    """Whether a page may be from a site that has pointed its own name at this server (DNS rebinding)."""
    origin = header_value(headers, "Origin")
    if not origin or settings.tls_cert or settings.behind_proxy or is_listed_origin(origin, settings):
        return False
    name = _hostname(header_value(headers, "Host"))
    return "." in name and not name.endswith(LOCAL_SUFFIXES) and _parse(name) is None


def _is_loopback(host: str) -> bool:
    address = _parse(host)
    return address.is_loopback if address else host.lower().rpartition(".")[2] == "localhost"


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _without_port(address: str) -> str:
    """Strip the port that some proxies add, as in `192.0.2.1:4711` or `[2001:db8::1]:4711`."""
    if address.startswith("["):
        return address[1:].partition("]")[0]
    return address.partition(":")[0] if address.count(":") == 1 else address


def _without_default_port(host: str) -> str:
    return host.removesuffix(":80").removesuffix(":443")


@lru_cache(maxsize=1024)
def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _key(address: IPv4Address | IPv6Address | None) -> str:
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), IPV6_SUBSCRIBER_BITS), strict=False))
    return str(address)
