"""Finished matches' replays, over HTTP."""

from http import HTTPStatus

from websockets import Headers, Request, Response
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import InvalidHeader
from websockets.headers import build_www_authenticate_basic, parse_authorization_basic

from furball_server.credentials import fits
from furball_server.match import Match, State


def serve_replay(socket: ServerConnection, request: Request, match: Match | None) -> Response:
    """A replay holds the dice and every hidden fact, so there is none until the match is over."""
    if match is None:
        return socket.respond(HTTPStatus.NOT_FOUND, "no such match here, or it has been forgotten\n")
    if match.terms.password_digest and not fits(_password(request), match.terms.password_digest):
        refusal = socket.respond(HTTPStatus.UNAUTHORIZED, "the replay needs the match's password\n")
        refusal.headers["WWW-Authenticate"] = build_www_authenticate_basic(f"match {match.id}")
        return refusal
    if match.state is not State.OVER:
        return socket.respond(HTTPStatus.CONFLICT, "the match is not over\n")
    body = match.recorder.to_bytes()
    headers = {
        "Content-Type": "application/gzip",
        "Content-Length": str(len(body)),
        "Content-Disposition": f'attachment; filename="{match.id}.furball"',
        "Cache-Control": "private",
        "Connection": "close",
    }
    return Response(HTTPStatus.OK, HTTPStatus.OK.phrase, Headers(headers), body)


def _password(request: Request) -> str | None:
    """By Basic authentication under any user name, which keeps it out of URLs and logs."""
    try:
        return parse_authorization_basic(request.headers["Authorization"])[1]
    except (LookupError, ValueError, InvalidHeader):
        return None
