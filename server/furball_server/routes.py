"""Every HTTP request to the server's port, the websocket's handshake among them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from http import HTTPStatus
from typing import NamedTuple

from prometheus_client import CONTENT_TYPE_LATEST
from websockets import Request, Response
from websockets.asyncio.server import ServerConnection

from furball.protocol.replies import REPLAYS_PATH
from furball_server.callers import Caller, identify, is_listed, page_problem
from furball_server.listener import address_of
from furball_server.reception import Reception
from furball_server.replays import serve_replay
from furball_server.responses import respond, retry_after, say
from furball_server.site import Site

RETRY_SECONDS = 5


class Call(NamedTuple):
    path: str  # without its query
    request: Request
    caller: Caller
    reception: Reception
    site: Site


Page = Callable[[Call], Awaitable[Response]]


async def route(
    reception: Reception, site: Site, socket: ServerConnection, request: Request
) -> Response | None:
    """None lets the handshake go on."""
    caller = identify(address_of(socket), request.headers, reception.settings)
    call = Call(request.path.partition("?")[0], request, caller, reception, site)
    if reception.tray.stopping:
        return say(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping", retry_after(1))
    if problem := page_problem(caller, request.headers, reception.settings, websocket=call.path == "/ws"):
        return _turn_away(call, "origin", HTTPStatus.FORBIDDEN, problem)
    if call.path == "/ws":
        return _handshake(call)
    if request.method not in ("GET", "HEAD"):
        return say(HTTPStatus.METHOD_NOT_ALLOWED, "use GET", {"Allow": "GET, HEAD"})
    folder = "/".join(call.path.split("/")[:2]) + "/"
    response = await (PAGES.get(call.path) or FOLDERS.get(folder, _file))(call)
    if is_listed(",".join(request.headers.get_all("Origin")), reception.settings) and folder == REPLAYS_PATH:
        response.headers.update({"Access-Control-Allow-Origin": "*", "Vary": "Origin"})
    return replace(response, body=b"") if request.method == "HEAD" else response


def _handshake(call: Call) -> Response | None:
    reception, settings = call.reception, call.reception.settings
    if len(reception.host.connections) >= settings.max_connections:
        problem = f"the server holds its limit of {settings.max_connections} connections"
        return _turn_away(call, "server-full", HTTPStatus.SERVICE_UNAVAILABLE, problem)
    if not call.caller.loopback and reception.visitors.is_full(call.caller.address):
        problem = f"your address holds its limit of {settings.max_connections_per_address} connections"
        return _turn_away(call, "address-full", HTTPStatus.TOO_MANY_REQUESTS, problem)
    return None


def _turn_away(call: Call, why: str, status: HTTPStatus, problem: str) -> Response:
    call.reception.tally.refusals[why] += 1
    return say(status, problem, None if status is HTTPStatus.FORBIDDEN else retry_after(RETRY_SECONDS))


async def _health(call: Call) -> Response:
    if call.reception.host.healthy:
        return say(HTTPStatus.OK, "ok")
    return say(HTTPStatus.SERVICE_UNAVAILABLE, "the journal cannot be written, so matches are paused")


async def _metrics(call: Call) -> Response:
    if not call.caller.inside:
        return say(HTTPStatus.FORBIDDEN, "metrics are for this machine and private networks, with no proxy")
    return respond(HTTPStatus.OK, call.reception.metrics.text(), CONTENT_TYPE_LATEST)


async def _replay(call: Call) -> Response:
    guesses = call.reception.visitors.at(call.caller.address).guesses
    match_id, now = call.path.removeprefix(REPLAYS_PATH), asyncio.get_running_loop().time()
    return await serve_replay(call.reception.host, match_id, call.request, guesses, now)


async def _file(call: Call) -> Response:
    found = call.site.answer(call.path, call.request)
    return found or say(HTTPStatus.NOT_FOUND, "no such page; Furball's websocket is at /ws")


PAGES: dict[str, Page] = {"/healthz": _health, "/metrics": _metrics}
FOLDERS: dict[str, Page] = {REPLAYS_PATH: _replay}
