"""Finding the proxy for a server, and making HTTP requests through one."""

from functools import partial
from http.client import HTTP_PORT, HTTPS_PORT, HTTPConnection, HTTPResponse
from ssl import SSLContext, create_default_context
from typing import Any
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request, build_opener

import python_socks.sync
from python_socks import ProxyType
from websockets.exceptions import InvalidProxy
from websockets.proxy import Proxy, get_proxy, parse_proxy
from websockets.uri import parse_uri

from furball_clients.address import is_loopback

# By scheme: the protocol, and whether the proxy looks up the server's name.
SOCKS_SCHEMES = {
    "socks4": (ProxyType.SOCKS4, False),
    "socks4a": (ProxyType.SOCKS4, True),
    "socks5": (ProxyType.SOCKS5, False),
    "socks5h": (ProxyType.SOCKS5, True),
}


def find_proxy(websocket_url: str) -> Proxy | None:
    """Return the proxy that the user's settings give for a server. Raise ValueError if it is malformed."""
    if is_loopback(websocket_url) or (setting := get_proxy(parse_uri(websocket_url))) is None:
        return None
    try:
        return parse_proxy(setting)
    except InvalidProxy as error:  # whose own message would show the proxy's password
        raise ValueError(f"the proxy setting is not a URL such as socks5h://host:1080: {error.msg}") from None


def describe_route(proxy: Proxy | None) -> str:
    return f" through the proxy {proxy.scheme}://{proxy.host}:{proxy.port}" if proxy else ""


def http_opener(websocket_url: str, tls: SSLContext | None) -> OpenerDirector:
    """Make an opener for a server's HTTP requests. If its websocket uses a SOCKS proxy, so do they."""
    if (proxy := find_proxy(websocket_url)) and proxy.scheme in SOCKS_SCHEMES:
        return build_opener(ProxyHandler({}), SocksHandler(proxy, tls))
    return build_opener(ProxyHandler({} if is_loopback(websocket_url) else None), HTTPSHandler(context=tls))


class SocksHandler(HTTPHandler, HTTPSHandler):
    """Sends urllib's requests through a SOCKS proxy, which urllib cannot do by itself."""

    def __init__(self, proxy: Proxy, tls: SSLContext | None) -> None:
        super().__init__()
        self._proxy, self._tls = proxy, tls

    def http_open(self, req: Request) -> HTTPResponse:
        return self.do_open(partial(SocksConnection, self._proxy, None), req)

    def https_open(self, req: Request) -> HTTPResponse:
        return self.do_open(partial(SocksConnection, self._proxy, self._tls or create_default_context()), req)


class SocksConnection(HTTPConnection):
    def __init__(self, proxy: Proxy, tls: SSLContext | None, host: str, **options: Any) -> None:
        self.default_port = HTTPS_PORT if tls else HTTP_PORT
        super().__init__(host, **options)
        self._proxy, self._tls = proxy, tls

    def connect(self) -> None:
        proxy, (kind, remote_lookup) = self._proxy, SOCKS_SCHEMES[self._proxy.scheme]
        socks = python_socks.sync.Proxy(
            kind, proxy.host, proxy.port, proxy.username, proxy.password, remote_lookup
        )
        try:
            self.sock = socks.connect(self.host, self.port, self.timeout)
        except python_socks.ProxyError as error:
            raise ConnectionError(f"the SOCKS proxy refused: {error}") from error
        if self._tls:
            self.sock = self._tls.wrap_socket(self.sock, server_hostname=self.host)
