"""What every request passes before its handler: who sent it, from which site, and with how large a body."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from http import HTTPStatus
from inspect import iscoroutinefunction
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from furball import FurballError
from furball.text import printable
from furball_agents.contest import ContestError, NotFoundError, RefusalKind, UploadRefusedError
from furball_agents.tournament.errors import TournamentError
from furball_server.contest_site.class_list import MAX_CLASS_LIST_KIB
from furball_server.contest_site.links import ORGANISER, entrant_of
from furball_server.contest_site.replay_work import BusyError
from furball_server.contest_site.visit import Site, Visit, Visitor
from furball_server.contest_site.wording import sentence

API_PREFIX = "/api/"
FORM_BYTES = 8192  # also the room for a form's framing around its file
MAX_FORM_FIELDS = 8
BODY_SECONDS = 600
MAX_FILES_ARRIVING = 3  # from one holder
RETRY_SECONDS = 5
BAD_LINK = "This sign-in link does not work. It may be cut short, or the organiser may have replaced it."
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Cache-Control": "no-store",  # so that Back shows nothing private after signing out
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
STATUS_BY_REFUSAL = {
    RefusalKind.CLOSED: HTTPStatus.FORBIDDEN,
    RefusalKind.TOO_OFTEN: HTTPStatus.TOO_MANY_REQUESTS,
    RefusalKind.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    RefusalKind.BAD_ZIP: HTTPStatus.BAD_REQUEST,
    RefusalKind.NO_ROOM: HTTPStatus.INSUFFICIENT_STORAGE,
}


class Access(Enum):
    ANYONE = auto()
    READER = auto()  # signed in, unless the contest is public
    SIGNED_IN = auto()
    OWNER = auto()  # the entrant in the path, or the organiser
    ORGANISER = auto()


class Body(Enum):
    FIELDS = auto()
    CLASS_LIST = auto()
    BOT = auto()


class Endpoint(NamedTuple):
    """An address, who may use it, and its handler. One that is not `async` runs on a thread."""

    method: str
    path: str
    access: Access
    handler: Callable[[Visit], Response] | Callable[[Visit], Awaitable[Response]]
    body: Body = Body.FIELDS


async def answer(site: Site, endpoint: Endpoint, request: Request) -> Response:
    """Check a request and run its handler, or say why not."""
    visit = Visit(site, request)
    try:
        await run_in_threadpool(_check_request, visit, endpoint)
        if endpoint.method == "POST":
            await _read_body(visit, endpoint.body)
        if iscoroutinefunction(endpoint.handler):
            response = await endpoint.handler(visit)
        else:
            response = await run_in_threadpool(endpoint.handler, visit)
    except Exception as error:
        response = await run_in_threadpool(_error_response, visit, error)
    return _with_headers(response, visit)


def answer_unrouted(site: Site, request: Request, error: Exception) -> Response:
    """Answer a request for which there is no endpoint."""
    visit = Visit(site, request)
    try:
        _identify(visit)
    except FurballError as failure:
        error = failure
    return _with_headers(_error_response(visit, error), visit)


def cookie_name(request: Request) -> str:
    """Browsers share cookies among a host's ports, so each port's contest has a name of its own."""
    port = request.headers.get("Host", "").rpartition(":")[2]
    name = f"furball-contest-{port}" if port.isascii() and port.isdecimal() else "furball-contest"
    return f"__Host-{name}" if is_https(request) else name


def is_https(request: Request) -> bool:
    return bool(request.scope["scheme"] == "https")


def visitor_with(site: Site, token: str) -> Visitor:
    """Return the holder of a token, or a visitor who is not signed in."""
    holder = site.links.holder(token) if token else None
    if holder == ORGANISER:
        return Visitor(holder, "Organiser")
    if holder and (entrant := entrant_of(holder)) is not None:
        return Visitor(holder, site.contest.queries.entrant(entrant).name)
    return Visitor()


def _identify(visit: Visit) -> None:
    request = visit.request
    offered = request.headers.get("Authorization", "")
    token = (
        offered.partition(" ")[2] if _has_bearer(request) else request.cookies.get(cookie_name(request), "")
    )
    visit.visitor = visitor_with(visit.site, token)


def _has_bearer(request: Request) -> bool:
    return request.headers.get("Authorization", "").lower().startswith("bearer ")


def _check_request(visit: Visit, endpoint: Endpoint) -> None:
    """Find who the visitor is, and raise unless they may make this request. It reads none of the body."""
    _identify(visit)
    _check_access(visit, endpoint.access)
    if endpoint.method != "POST":
        return
    if not _has_bearer(visit.request) and not _is_from_this_site(visit.request):
        raise HTTPException(
            HTTPStatus.FORBIDDEN, "This form was not sent from one of the contest's own pages."
        )
    size = _declared_size(visit.request)
    if size is None:
        raise HTTPException(HTTPStatus.LENGTH_REQUIRED, "Send a Content-Length, and no Transfer-Encoding.")
    if endpoint.body == Body.BOT:
        visit.site.contest.check_may_upload(visit.path_id("entrant"), max(0, size - FORM_BYTES))
    elif size > FORM_BYTES + (MAX_CLASS_LIST_KIB * 1024 if endpoint.body == Body.CLASS_LIST else 0):
        limit = f"{MAX_CLASS_LIST_KIB if endpoint.body == Body.CLASS_LIST else FORM_BYTES // 1024} KiB"
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"This form takes at most {limit}.")


def _check_access(visit: Visit, access: Access) -> None:
    visitor = visit.visitor
    if access == Access.ANYONE or (access == Access.READER and visit.may_read):
        return
    if not visitor.holder:
        why = BAD_LINK if _has_bearer(visit.request) else "Sign in with your invitation link to see this."
        raise HTTPException(HTTPStatus.UNAUTHORIZED, why, {"WWW-Authenticate": "Bearer"})
    if access == Access.OWNER and not visitor.owns(visit.path_id("entrant")):
        raise HTTPException(HTTPStatus.FORBIDDEN, "Only this entrant and the organiser may use this page.")
    if access == Access.ORGANISER and not visitor.is_organiser:
        raise HTTPException(HTTPStatus.FORBIDDEN, "Only the organiser may use this page.")


def _is_from_this_site(request: Request) -> bool:
    """Whether a browser says that one of this site's pages sent a request. No page can set these headers."""
    if fetch_site := request.headers.get("Sec-Fetch-Site"):  # sent only over HTTPS and on loopback
        return fetch_site == "same-origin"
    host = request.headers.get("Host")
    return request.headers.get("Origin") == f"{request.scope['scheme']}://{host}"


def _declared_size(request: Request) -> int | None:
    """The size of the body, past which the HTTP server reads nothing. A chunked body has none."""
    return None if "Transfer-Encoding" in request.headers else int(request.headers.get("Content-Length", 0))


async def _read_body(visit: Visit, body: Body) -> None:
    request, arriving, holder = visit.request, visit.site.files_arriving, visit.visitor.holder
    files = 0 if body == Body.FIELDS else 1
    if files and arriving[holder] >= MAX_FILES_ARRIVING:
        raise HTTPException(
            HTTPStatus.TOO_MANY_REQUESTS, "Your earlier files are still arriving. Wait for them."
        )
    arriving[holder] += files
    try:
        async with asyncio.timeout(BODY_SECONDS):
            if request.scope["path"].startswith(API_PREFIX):
                visit.file = await request.body()
                return
            async with request.form(max_files=files, max_fields=MAX_FORM_FIELDS) as form:
                for name, value in form.items():
                    if isinstance(value, UploadFile):
                        visit.file = await value.read()
                    else:
                        visit.fields[name] = value
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The request did not arrive whole.") from error
    finally:
        arriving[holder] -= files


def _error_response(visit: Visit, error: Exception) -> Response:
    status, message, headers = _explain(visit, error)
    if visit.request.scope["path"].startswith(API_PREFIX):
        return JSONResponse({"error": printable(message)}, status, headers)
    if status == HTTPStatus.INTERNAL_SERVER_ERROR:  # a page would need the store, which may be what failed
        return PlainTextResponse(f"{printable(message)}\n", status)
    if status == HTTPStatus.UNAUTHORIZED:
        response = visit.page("join.html", problem=message if visit.request.method == "POST" else "")
    else:
        response = visit.page("problem.html", heading=HTTPStatus(status).phrase, problem=message)
    response.status_code = status
    response.headers.update(headers)
    return response


def _explain(visit: Visit, error: Exception) -> tuple[int, str, dict[str, str]]:
    """Return an error's status, message and headers. Only the organiser sees one that may hold a path."""
    match error:
        case HTTPException():
            return error.status_code, error.detail, dict(error.headers or {})
        case UploadRefusedError():
            retry = {"Retry-After": str(error.retry_seconds)} if error.retry_seconds else {}
            return STATUS_BY_REFUSAL[error.kind], f"Nothing was uploaded: {error}", retry
        case NotFoundError():
            return HTTPStatus.NOT_FOUND, sentence(str(error)), {}
        case BusyError():
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": str(RETRY_SECONDS)}
        case ContestError() | TournamentError() if visit.visitor.is_organiser:
            return HTTPStatus.BAD_REQUEST, sentence(str(error)), {}
    visit.site.log.error("request failed", path=visit.request.scope["path"], exc_info=error)
    shown = isinstance(error, FurballError) and visit.visitor.is_organiser
    message = sentence(str(error)) if shown else "The site failed to do this. The organiser's log says why."
    return HTTPStatus.INTERNAL_SERVER_ERROR, message, {}


def _with_headers(response: Response, visit: Visit) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    # The HTTP server would read and drop the rest of a body, so that the browser gets to show the answer.
    size = _declared_size(visit.request)
    if size is None or size > visit.site.contest.settings.upload_mib * 2**20 + FORM_BYTES:
        response.headers["Connection"] = "close"
    return response
