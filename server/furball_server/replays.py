"""Finished matches' replays, over HTTP."""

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
from furball_server.allowance import Allowance
from furball_server.host import Host
from furball_server.responses import respond, retry_after, say

MATCH_ID = re.compile(r"[0-9A-Za-z-]{1,64}")  # it goes into headers
GUESS_AGAIN_SECONDS = 10
LINES = "application/jsonl"
CACHING = {"Cache-Control": "private", "Vary": "Accept"}
STATUSES: dict[str, HTTPStatus] = {
    ErrorCode.WRONG_NODE: HTTPStatus.MISDIRECTED_REQUEST,
    ErrorCode.NOT_OVER: HTTPStatus.CONFLICT,
    ErrorCode.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
}


async def serve_replay(
    host: Host, match_id: str, request: Request, guesses: Allowance, now: float
) -> Response:
    if not MATCH_ID.fullmatch(match_id):
        return say(HTTPStatus.NOT_FOUND, "that is not a match's id")
    password = _password(request)
    try:
        if password is not None:
            guesses.check(now)
        body = host.lobby.replay(match_id, password)
    except Refusal as refusal:
        if refusal.code == ErrorCode.WRONG_PASSWORD and password is not None:
            guesses.charge()
        return _refuse(match_id, refusal)
    if not await host.settled(match_id):  # it holds the dice, so the ending must be past undoing
        return say(HTTPStatus.SERVICE_UNAVAILABLE, "the match's ending is not yet stored", retry_after(1))
    if LINES in ",".join(request.headers.get_all("Accept")):
        body = await asyncio.to_thread(_as_one_member, body)
        return respond(HTTPStatus.OK, body, LINES, CACHING | {"Content-Encoding": "gzip"})
    saving = {"Content-Disposition": f'attachment; filename="{match_id}.furball"'}
    return respond(HTTPStatus.OK, body, "application/gzip", CACHING | saving)


def _as_one_member(replay: bytes) -> bytes:
    """A browser unpacks only the first of a gzip file's members."""
    whole = io.BytesIO()
    with igzip.IGzipFile(fileobj=whole, mode="wb", mtime=0) as packer:  # type: ignore[no-untyped-call]
        shutil.copyfileobj(igzip.IGzipFile(fileobj=io.BytesIO(replay)), packer)  # type: ignore[no-untyped-call]
    return whole.getvalue()


def _refuse(match_id: str, refusal: Refusal) -> Response:
    if refusal.code == ErrorCode.WRONG_PASSWORD:
        asking = {"WWW-Authenticate": build_www_authenticate_basic(f"match {match_id}")}
        return say(HTTPStatus.UNAUTHORIZED, "the replay needs the match's password", asking)
    if refusal.code == ErrorCode.TOO_FAST:
        return say(HTTPStatus.TOO_MANY_REQUESTS, str(refusal), retry_after(GUESS_AGAIN_SECONDS))
    return say(STATUSES.get(refusal.code, HTTPStatus.NOT_FOUND), str(refusal))


def _password(request: Request) -> str | None:
    """By Basic authentication under any user name, which keeps it out of URLs and logs."""
    try:
        return parse_authorization_basic(request.headers["Authorization"])[1]
    except (LookupError, ValueError, InvalidHeader):
        return None
