"""Serves finished matches' replays."""

import asyncio
import io
import re
import shutil
from http import HTTPStatus

from isal import igzip
from websockets import Request, Response
from websockets.exceptions import InvalidHeader
from websockets.headers import build_www_authenticate_basic, parse_authorization_basic

from furball.protocol import ErrorCode, Refusal
from furball_server.http.responses import response, retry_after, text_response
from furball_server.net.client_address import header_value
from furball_server.net.rate_limit import TokenBucket
from furball_server.runtime.runtime import Runtime

MATCH_ID = re.compile(r"[0-9A-Za-z-]{1,64}")  # strict, since the id goes into headers
RETRY_PASSWORD_SECONDS = 10
JSON_LINES = "application/jsonl"
CACHE_HEADERS = {"Cache-Control": "private", "Vary": "Accept"}
STATUSES: dict[str, HTTPStatus] = {
    ErrorCode.WRONG_NODE: HTTPStatus.MISDIRECTED_REQUEST,
    ErrorCode.NOT_OVER: HTTPStatus.CONFLICT,
    ErrorCode.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
}


async def serve_replay(
    runtime: Runtime, match_id: str, request: Request, wrong_passwords: TokenBucket
) -> Response:
    """Answer a request for a replay, as a file to save or as JSON lines for a browser."""
    if not MATCH_ID.fullmatch(match_id):
        return text_response(HTTPStatus.NOT_FOUND, "that is not a match's id")
    password = _password(request)
    try:
        if password is not None:
            wrong_passwords.check(asyncio.get_running_loop().time())
        body = runtime.lobby.replay(match_id, password)
    except Refusal as refusal:
        if refusal.code == ErrorCode.WRONG_PASSWORD and password is not None:
            wrong_passwords.charge()
        return _refusal_response(match_id, refusal)
    # A replay reveals the dice, so it must not leave while a crash could still reopen the match.
    if not await runtime.wait_until_committed(match_id):
        problem = "the match's ending is not yet stored"
        return text_response(HTTPStatus.SERVICE_UNAVAILABLE, problem, retry_after(1))
    if JSON_LINES in header_value(request.headers, "Accept"):
        body = await asyncio.to_thread(_as_one_gzip_member, body)
        return response(HTTPStatus.OK, body, JSON_LINES, CACHE_HEADERS | {"Content-Encoding": "gzip"})
    as_download = {"Content-Disposition": f'attachment; filename="{match_id}.furball"'}
    return response(HTTPStatus.OK, body, "application/gzip", CACHE_HEADERS | as_download)


def _as_one_gzip_member(replay: bytes) -> bytes:
    """Compress a replay again as one gzip member, since a browser unpacks only the first."""
    whole = io.BytesIO()
    with igzip.IGzipFile(fileobj=whole, mode="wb", mtime=0) as packer:  # type: ignore[no-untyped-call]
        shutil.copyfileobj(igzip.IGzipFile(fileobj=io.BytesIO(replay)), packer)  # type: ignore[no-untyped-call]
    return whole.getvalue()


def _refusal_response(match_id: str, refusal: Refusal) -> Response:
    if refusal.code == ErrorCode.WRONG_PASSWORD:
        challenge = {"WWW-Authenticate": build_www_authenticate_basic(f"match {match_id}")}
        return text_response(HTTPStatus.UNAUTHORIZED, "the replay needs the match's password", challenge)
    if refusal.code == ErrorCode.TOO_FAST:
        return text_response(HTTPStatus.TOO_MANY_REQUESTS, str(refusal), retry_after(RETRY_PASSWORD_SECONDS))
    return text_response(STATUSES.get(refusal.code, HTTPStatus.NOT_FOUND), str(refusal))


def _password(request: Request) -> str | None:
    """Read the password from Basic authentication, which keeps it out of URLs and logs."""
    try:
        return parse_authorization_basic(request.headers["Authorization"])[1]
    except (LookupError, ValueError, InvalidHeader):
        return None
