"""Where an HTTP request comes from, and whether the page that made it may."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from websockets import Headers

from furball_server.settings import Settings

IPV6_SUBSCRIBER_BITS = 64  # one subscriber has every address under such a prefix
PROXY_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")


class Caller(NamedTuple):
    address: str  # what the limits for one address count by
    loopback: bool  # on this machine, and through no proxy
    inside: bool  # on this machine or a private network, and through no proxy
    trusted: bool  # as only this machine can be calling, it needs no access token


def identify(socket_address: str, headers: Headers, settings: Settings) -> Caller:
    """A proxy on this machine is noticed even if the operator forgot to declare it."""
    direct = _parse(socket_address)
    forwarded = any(name in headers for name in PROXY_HEADERS)
    # Only the last entry is the proxy's own word; the client may have written the others.
    told = _parse(",".join(headers.get_all("X-Forwarded-For")).rpartition(",")[2].strip())
    address = told if told and may_be_proxy(socket_address, settings) else direct
    loopback = bool(direct and direct.is_loopback) and not forwarded
    return Caller(
        address=_subscriber(address),
        loopback=loopback,
        inside=bool(direct and direct.is_private) and not forwarded,
        trusted=loopback and is_sheltered(settings),
    )


def may_be_proxy(socket_address: str, settings: Settings) -> bool:
    address = _parse(socket_address)
    return bool(address and (address.is_loopback or (settings.behind_proxy and not address.is_global)))


def subscriber(socket_address: str) -> str:
    return _subscriber(_parse(socket_address))


def is_sheltered(settings: Settings) -> bool:
    return is_loopback(settings.host) and not settings.behind_proxy


def is_loopback(host: str) -> bool:
    address = _parse(host)
    return address.is_loopback if address else host.lower().rpartition(".")[2] == "localhost"


def page_problem(caller: Caller, headers: Headers, settings: Settings, *, websocket: bool) -> str | None:
    """Browsers name the page in `Origin` on every websocket; other clients send none, or the server's own."""
    origin = ",".join(headers.get_all("Origin")).lower()
    host = ",".join(headers.get_all("Host")).lower()
    if is_listed(origin, settings) or (websocket and not origin):
        return None
    # Any site can point its own name at 127.0.0.1, and its pages are then of the same origin.
    if caller.trusted and host and not is_loopback(_hostname(host)):
        return "this server is for its own machine: call it localhost, or start it with --behind-proxy"
    if websocket and _without_default_port(origin.partition("://")[2]) != _without_default_port(host):
        return "pages of another origin may not connect, unless the server's --origins lists it"
    return None


def is_listed(origin: str, settings: Settings) -> bool:
    listed = [allowed.lower().rstrip("/") for allowed in settings.origins]
    return bool(origin) and ("*" in listed or origin.lower() in listed)


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _without_default_port(host: str) -> str:
    return host.removesuffix(":80").removesuffix(":443")


@lru_cache(maxsize=1024)
def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _subscriber(address: IPv4Address | IPv6Address | None) -> str:
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), IPV6_SUBSCRIBER_BITS), strict=False))
    return str(address)
