"""Serves finished matches' debriefs, to whoever may have their replays."""

import asyncio
from contextlib import suppress
from functools import partial
from http import HTTPStatus

import msgspec
from isal import igzip
from websockets import Response

from furball.protocol import ErrorCode, Refusal
from furball_server.analysis.analyst import DebriefWork
from furball_server.http.replays import Download, refusal_response
from furball_server.http.responses import respond, response, retry_after
from furball_server.net.client_address import header_value
from furball_server.net.client_socket import OPEN_SECONDS
from furball_server.runtime.runtime import Runtime

WAIT_SECONDS = 2.0  # for a debrief that is under way, before its asker is told to come back
JSON = "application/json"


async def serve_debrief(runtime: Runtime, download: Download, extra_headers: dict[str, str]) -> None:
    """Answer with the debrief, or with 202 and how far it has got."""
    in_turn = partial(runtime.run_in_turn, download.account)
    try:
        await in_turn(partial(download.unlock, runtime.lobby.check_replay_access))
        # A debrief reveals hidden units, so it must not leave while a crash could still reopen the match.
        if not await runtime.wait_until_committed(download.match):
            raise Refusal(ErrorCode.UNAVAILABLE, "the match's ending is not yet stored")
        found = await in_turn(partial(_find_or_start, runtime, download))
        if isinstance(found, DebriefWork):
            with suppress(TimeoutError):
                await asyncio.wait_for(found.done.wait(), WAIT_SECONDS)
        answer = await in_turn(partial(_response, download, found))
    except Refusal as refusal:
        answer = refusal_response(download.match, refusal)
    answer.headers.update(extra_headers)
    download.socket.abort_after(OPEN_SECONDS)
    await in_turn(partial(respond, download.socket, answer))


def _find_or_start(runtime: Runtime, download: Download) -> bytes | DebriefWork | None:
    """Return the kept debrief, or the work on it, or None if that has to wait for room."""
    return (
        runtime.analyst.debriefs.get(download.match)
        or runtime.journal.archive.debrief(download.match)
        or runtime.analyst.start_debrief(
            download.match, partial(download.unlock, runtime.lobby.replay), download.account
        )
    )


def _response(download: Download, found: bytes | DebriefWork | None) -> Response:
    outcome, progress = (found.outcome, found.progress) if isinstance(found, DebriefWork) else (found, 0)
    if isinstance(outcome, Refusal):
        return refusal_response(download.match, outcome)
    if outcome is None:
        return response(
            HTTPStatus.ACCEPTED, msgspec.json.encode({"progress": progress}), JSON, retry_after(1)
        )
    if "gzip" in header_value(download.socket.request.headers, "Accept-Encoding"):
        return response(HTTPStatus.OK, outcome, JSON, {"Content-Encoding": "gzip"})
    return response(HTTPStatus.OK, igzip.decompress(outcome), JSON)  # type: ignore[no-untyped-call]
