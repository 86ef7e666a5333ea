"""Routes every HTTP request to the server's port, the websocket's handshake among them."""

from dataclasses import replace
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_LATEST
from websockets import Request, Response

from furball.protocol.replies import REPLAYS_PATH
from furball_server.http.metrics import ServerMetrics
from furball_server.http.replays import serve_replay
from furball_server.http.responses import response, retry_after, text_response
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


class HttpRouter:
    """Answers HTTP requests, and decides which websocket handshakes may go on."""

    def __init__(self, sessions: SessionHandler, static_files: StaticFiles) -> None:
        self._sessions = sessions
        self._settings = sessions.settings
        self._runtime = sessions.runtime
        self._static_files = static_files
        self._metrics = ServerMetrics(sessions)

    async def route(self, socket: ClientSocket, request: Request) -> Response | None:
        """Return the response to a request, or None to open a websocket."""
        address = client_address(socket.remote_address, request.headers, self._settings)
        path = request.path.partition("?")[0]
        if self._sessions.inbox.closed:
            return text_response(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping", retry_after(1))
        if problem := origin_error(address, request.headers, self._settings, websocket=path == "/ws"):
            return self._refuse("origin", HTTPStatus.FORBIDDEN, problem)
        if path == "/ws":
            return self._check_connection_limits(address)
        if request.method not in ("GET", "HEAD"):
            return text_response(HTTPStatus.METHOD_NOT_ALLOWED, "use GET", {"Allow": "GET, HEAD"})
        answer = await self._get(path, request, address)
        return replace(answer, body=b"") if request.method == "HEAD" else answer

    async def _get(self, path: str, request: Request, address: ClientAddress) -> Response:
        if path == "/healthz":
            return self._health()
        if path == "/metrics":
            return self._metrics_page(address)
        if f"{path}/".startswith(REPLAYS_PATH):
            return await self._replay(path.removeprefix(REPLAYS_PATH), request, address)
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

    async def _replay(self, match_id: str, request: Request, address: ClientAddress) -> Response:
        wrong_passwords = self._sessions.address_limits.usage(address.key).wrong_passwords
        answer = await serve_replay(self._runtime, match_id, request, wrong_passwords)
        if is_listed_origin(header_value(request.headers, "Origin"), self._settings):
            answer.headers.update({"Access-Control-Allow-Origin": "*", "Vary": "Origin"})
        return answer
