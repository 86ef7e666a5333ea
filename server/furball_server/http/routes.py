"""Routes every HTTP request to the server's port, the websocket's handshake among them."""

from enum import Enum
from functools import partial
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_LATEST
from websockets import Request, Response

from furball.protocol.replies import DEBRIEFS_PATH, REPLAYS_PATH
from furball_server.http.debriefs import serve_debrief
from furball_server.http.metrics import ServerMetrics
from furball_server.http.replays import Download, ReplayDownloads
from furball_server.http.responses import respond, response, retry_after, text_response
from furball_server.http.static import StaticFiles
from furball_server.net.client_address import (
    ClientAddress,
    client_address,
    header_value,
    is_listed_origin,
    origin_error,
)
from furball_server.net.client_socket import ClientSocket
from furball_server.runtime.session_handler import SessionHandler

RETRY_SECONDS = 5
PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, HEAD",
    "Access-Control-Allow-Headers": "Authorization",
    "Access-Control-Max-Age": "600",
}


class Route(Enum):
    """Every kind of request that the port takes, with its path. One that ends in a slash is a prefix."""

    WEBSOCKET = "/ws"
    HEALTH = "/healthz"
    METRICS = "/metrics"
    REPLAY = REPLAYS_PATH
    DEBRIEF = DEBRIEFS_PATH
    FILE = "/"

    @classmethod
    def of(cls, path: str) -> "Route":
        for route in cls:
            if path == route.value or (route.value.endswith("/") and f"{path}/".startswith(route.value)):
                return route
        return cls.FILE


DOWNLOADS = (Route.REPLAY, Route.DEBRIEF)


class HttpRouter:
    """Answers HTTP requests, each in its address's turn, and decides which websocket handshakes may go on."""

    def __init__(self, sessions: SessionHandler, static_files: StaticFiles) -> None:
        self._sessions = sessions
        self._settings = sessions.settings
        self._runtime = sessions.runtime
        self._static_files = static_files
        self._metrics = ServerMetrics(sessions)
        self._replays = ReplayDownloads(sessions.runtime)

    async def serve(self, socket: ClientSocket) -> None:
        """Answer a socket's request, which may open a websocket."""
        runtime, request = self._runtime, socket.request
        address = client_address(socket.remote_address, request.headers, self._settings)
        account, path = runtime.accounts.of(address.client), request.path.partition("?")[0]
        runtime.scheduler.charge(account.requests, socket.head_seconds)
        if await runtime.run_in_turn(account, partial(self._respond_at_once, socket, path, address)):
            return
        wrong_passwords = self._sessions.address_limits.usage(address.key).wrong_passwords
        route = Route.of(path)
        serve = self._replays.serve if route is Route.REPLAY else partial(serve_debrief, runtime)
        download = Download(socket, account, path.removeprefix(route.value), wrong_passwords)
        await serve(download, self._cors_headers(request))

    def _respond_at_once(self, socket: ClientSocket, path: str, address: ClientAddress) -> bool:
        """Send the response, unless it is a replay or a debrief. Return whether it was sent."""
        answer = self._response(socket, path, address)
        if answer:
            respond(socket, answer)
        if socket.is_open:
            self._sessions.start(socket, address)
        return answer is not None

    def _response(self, socket: ClientSocket, path: str, address: ClientAddress) -> Response | None:
        request, route = socket.request, Route.of(path)
        if self._sessions.inbox.closed:
            return text_response(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping", retry_after(1))
        is_websocket = route is Route.WEBSOCKET
        if problem := origin_error(address, request.headers, self._settings, websocket=is_websocket):
            return self._refuse("origin", HTTPStatus.FORBIDDEN, problem)
        if is_websocket:
            return self._check_connection_limits(address) or socket.protocol.accept(request)
        if route in DOWNLOADS and request.method == "OPTIONS":
            return self._preflight(request)
        if request.method not in ("GET", "HEAD"):
            return text_response(HTTPStatus.METHOD_NOT_ALLOWED, "use GET", {"Allow": "GET, HEAD"})
        if route in DOWNLOADS:
            return None
        if route is Route.HEALTH:
            return self._health()
        if route is Route.METRICS:
            return self._metrics_page(address)
        file = self._static_files.get(path, request)
        return file or text_response(HTTPStatus.NOT_FOUND, "no such page; Furball's websocket is at /ws")

    def _check_connection_limits(self, address: ClientAddress) -> Response | None:
        settings = self._settings
        if len(self._runtime.connections) >= settings.max_connections:
            problem = f"the server holds its limit of {settings.max_connections} connections"
            return self._refuse("server-full", HTTPStatus.SERVICE_UNAVAILABLE, problem)
        if not address.loopback and self._sessions.address_limits.is_at_connection_limit(address.key):
            problem = f"your address holds its limit of {settings.max_connections_per_address} connections"
            return self._refuse("address-full", HTTPStatus.TOO_MANY_REQUESTS, problem)
        return None

    def _refuse(self, metric_label: str, status: HTTPStatus, problem: str) -> Response:
        self._sessions.inbox.refusals[metric_label] += 1
        headers = None if status is HTTPStatus.FORBIDDEN else retry_after(RETRY_SECONDS)
        return text_response(status, problem, headers)

    def _health(self) -> Response:
        if self._runtime.healthy:
            return text_response(HTTPStatus.OK, "ok")
        problem = "the journal cannot be written, so matches are paused"
        return text_response(HTTPStatus.SERVICE_UNAVAILABLE, problem)

    def _metrics_page(self, address: ClientAddress) -> Response:
        if not address.private:
            problem = "metrics are for this machine and private networks, with no proxy"
            return text_response(HTTPStatus.FORBIDDEN, problem)
        return response(HTTPStatus.OK, self._metrics.text(), CONTENT_TYPE_LATEST)

    def _preflight(self, request: Request) -> Response:
        """Tell a browser whether a page of another origin may send a replay's password."""
        if headers := self._cors_headers(request):
            return text_response(HTTPStatus.OK, "ok", headers | PREFLIGHT_HEADERS)
        problem = "pages of another origin may not read replays, unless the server's --origins lists it"
        return self._refuse("origin", HTTPStatus.FORBIDDEN, problem)

    def _cors_headers(self, request: Request) -> dict[str, str]:
        if is_listed_origin(header_value(request.headers, "Origin"), self._settings):
            return {"Access-Control-Allow-Origin": "*", "Vary": "Origin"}
        return {}
