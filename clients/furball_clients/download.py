"""Fetching a finished match's replay over HTTP."""

from http import HTTPStatus
from http.client import HTTPException
from ssl import SSLContext
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit, urlunsplit
from urllib.request import Request

from websockets.headers import build_authorization_basic

from furball import Replay, ReplayError
from furball.protocol.replies import REPLAYS_PATH
from furball.replay.file_format import MAX_REPLAY_BYTES
from furball.text import printable
from furball_clients.proxy import http_opener

TIMEOUT_SECONDS = 30
ERRORS_BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "the password is missing or wrong",
    HTTPStatus.NOT_FOUND: "the server has no such match, or has forgotten it",
    HTTPStatus.CONFLICT: "the match is not over",
}


def download_replay(websocket_url: str, match: str, password: str | None, tls: SSLContext | None) -> Replay:
    """Download a replay. It blocks, so call it off the event loop."""
    request = Request(replay_url(websocket_url, match))
    if password:
        request.add_unredirected_header("Authorization", build_authorization_basic("", password))
    try:
        with http_opener(websocket_url, tls).open(request, timeout=TIMEOUT_SECONDS) as response:
            return Replay(response.read(MAX_REPLAY_BYTES + 1))
    except HTTPError as error:
        error.close()
        raise _download_error(match, ERRORS_BY_STATUS.get(error.code, error)) from error
    except (OSError, ValueError, HTTPException, ReplayError) as error:
        raise _download_error(match, error) from error


def replay_url(websocket_url: str, match: str) -> str:
    """Return a replay's HTTP URL. It keeps the websocket's path prefix and query, which a proxy may need."""
    parts = urlsplit(websocket_url)
    path = parts.path.removesuffix("/ws") + REPLAYS_PATH + quote(match, safe="")
    return urlunsplit((parts.scheme.replace("ws", "http"), parts.netloc, path, parts.query, ""))


def _download_error(match: str, why: object) -> ReplayError:
    return ReplayError(printable(f"cannot download the replay of match {match}: {why}"))
