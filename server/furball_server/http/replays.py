"""Serves finished matches' replays."""

import asyncio
import io
import re
import shutil
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from isal import igzip, isal_zlib
from websockets import Request, Response
from websockets.exceptions import InvalidHeader
from websockets.headers import build_www_authenticate_basic, parse_authorization_basic

from furball.protocol import ErrorCode, Refusal
from furball_server.http.responses import respond, response, retry_after, text_response
from furball_server.net.accounts import Account
from furball_server.net.client_address import header_value
from furball_server.net.client_socket import OPEN_SECONDS, PART_SECONDS, ClientSocket
from furball_server.net.rate_limit import TokenBucket
from furball_server.runtime.runtime import Runtime
from furball_server.threads import run_in_thread

T = TypeVar("T")

MATCH_ID = re.compile(r"[0-9A-Za-z-]{1,64}")  # strict, since the id goes into headers
RETRY_SECONDS = 10
PART_BYTES = 64 * 1024
WAIT_SECONDS = 600.0  # for the address's earlier downloads to end
MAX_DOWNLOADS = 120  # at once, for one address; at 128 the listener drops its sockets with no answer
MAX_REPLAYS = 4  # different ones, among those that are under way; the others wait
JSON_LINES = "application/jsonl"
CACHE_HEADERS = {"Cache-Control": "private", "Vary": "Accept"}
STATUSES: dict[str, HTTPStatus] = {
    ErrorCode.WRONG_NODE: HTTPStatus.MISDIRECTED_REQUEST,
    ErrorCode.NOT_OVER: HTTPStatus.CONFLICT,
    ErrorCode.NOT_ALLOWED: HTTPStatus.UNPROCESSABLE_ENTITY,
    ErrorCode.INTERNAL: HTTPStatus.INTERNAL_SERVER_ERROR,
}


class Download(NamedTuple):
    """One request for a replay or a debrief."""

    socket: ClientSocket
    account: Account
    match: str
    wrong_passwords: TokenBucket

    @property
    def as_json_lines(self) -> bool:
        return JSON_LINES in header_value(self.socket.request.headers, "Accept")

    def unlock(self, find: Callable[[str, str | None], T]) -> T:
        """Call `find` with the match and the request's password, within the limit on wrong passwords."""
        if not MATCH_ID.fullmatch(self.match):
            raise Refusal(ErrorCode.UNKNOWN_MATCH, "that is not a match's id")
        password = _password(self.socket.request)
        if password is not None:
            self.wrong_passwords.check(asyncio.get_running_loop().time())
        try:
            return find(self.match, password)
        except Refusal as refusal:
            if refusal.code == ErrorCode.WRONG_PASSWORD and password is not None:
                self.wrong_passwords.charge()
            raise


@dataclass(eq=False, slots=True, weakref_slot=True)
class SharedReplay:
    """A replay that stays in memory, once, for as long as anyone is downloading it."""

    file: bytes
    one_member: bytes | None = None  # the same, for browsers


@dataclass(eq=False, slots=True, weakref_slot=True)
class ClientDownloads:
    """One client's downloads, for as long as it has any."""

    count: int = 0  # with those that wait
    readers: Counter[str] = field(default_factory=Counter)  # of those under way, by match
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    packing: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def reading(self, match: str) -> AsyncIterator[None]:
        """Wait until the client may hold this replay in memory, or refuse with `too-fast`."""
        if self.count >= MAX_DOWNLOADS:
            raise Refusal(ErrorCode.TOO_FAST, f"your address holds its limit of {MAX_DOWNLOADS} downloads")
        self.count += 1
        try:
            while match not in self.readers and len(self.readers) >= MAX_REPLAYS:
                self.changed.clear()
                await self.changed.wait()
            self.readers += Counter([match])
            try:
                yield
            finally:
                self.readers -= Counter([match])
                self.changed.set()
        finally:
            self.count -= 1


class ReplayDownloads:
    """Sends replays in parts, each in its reader's turn and once the reader has taken the last."""

    def __init__(self, runtime: Runtime) -> None:
        self.replays = WeakValueDictionary[str, SharedReplay]()  # by match
        self._runtime = runtime
        self._clients = WeakValueDictionary[Account, ClientDownloads]()
        self._packing = asyncio.Lock()  # one thread at a time, so that the event loop keeps its core

    async def serve(self, download: Download, extra_headers: dict[str, str]) -> None:
        """Answer with the replay, as a file to save or as JSON lines for a browser."""
        client = self._clients.setdefault(download.account, ClientDownloads())
        download.socket.abort_after(WAIT_SECONDS)
        try:
            async with client.reading(download.match):
                download.socket.abort_after(PART_SECONDS)
                if not download.socket.closed:
                    await self._send(download, client, extra_headers)
        except Refusal as refusal:
            download.socket.abort_after(OPEN_SECONDS)
            answer = refusal_response(download.match, refusal)
            answer.headers.update(extra_headers)
            await self._runtime.run_in_turn(download.account, partial(respond, download.socket, answer))

    async def _send(self, download: Download, client: ClientDownloads, extra_headers: dict[str, str]) -> None:
        replay = await self._runtime.run_in_turn(download.account, partial(self._load, download))
        # A replay reveals the dice, so it must not leave while a crash could still reopen the match.
        if not await self._runtime.wait_until_committed(download.match):
            raise Refusal(ErrorCode.UNAVAILABLE, "the match's ending is not yet stored")
        if download.as_json_lines:
            body = replay.one_member or await self._pack(replay, download, client)
            answer = response(HTTPStatus.OK, body, JSON_LINES, CACHE_HEADERS | {"Content-Encoding": "gzip"})
        else:
            as_file = {"Content-Disposition": f'attachment; filename="{download.match}.furball"'}
            answer = response(HTTPStatus.OK, replay.file, "application/gzip", CACHE_HEADERS | as_file)
        answer.headers.update(extra_headers)
        await self._stream(download, answer)

    def _load(self, download: Download) -> SharedReplay:
        """Check the password and find the replay, or raise `Refusal`."""
        file = download.unlock(self._runtime.lobby.replay)
        return self.replays.setdefault(download.match, SharedReplay(file))

    async def _pack(self, replay: SharedReplay, download: Download, client: ClientDownloads) -> bytes:
        """Make `replay.one_member` on a thread. Clients take turns, as each has one place in the queue."""
        async with client.packing, self._packing:
            if replay.one_member is None:
                try:
                    replay.one_member, cpu_seconds = await run_in_thread(
                        lambda: (_as_one_gzip_member(replay.file), time.thread_time())
                    )
                except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
                    self._runtime.journal.archive.set_aside(download.match, error)
                    raise Refusal(
                        ErrorCode.UNKNOWN_MATCH, "the replay is damaged; the log says how"
                    ) from error
                self._runtime.scheduler.charge(download.account.requests, cpu_seconds)
        return replay.one_member

    async def _stream(self, download: Download, answer: Response) -> None:
        socket, in_turn = download.socket, partial(self._runtime.run_in_turn, download.account)
        if socket.request.method == "HEAD" or len(answer.body) <= PART_BYTES:
            await in_turn(partial(respond, socket, answer))
            return
        body = memoryview(answer.body)
        socket.start_parts(replace(answer, body=b"").serialize())
        for start in range(0, len(body), PART_BYTES):
            await socket.wait_drained()
            if socket.closed:
                return
            await in_turn(partial(socket.write_part, body[start : start + PART_BYTES]))
        socket.transport.close()


def _as_one_gzip_member(replay: bytes) -> bytes:
    """Compress a replay again as one gzip member, since a browser unpacks only the first."""
    whole = io.BytesIO()
    with igzip.IGzipFile(fileobj=whole, mode="wb", mtime=0) as packer:  # type: ignore[no-untyped-call]
        shutil.copyfileobj(igzip.IGzipFile(fileobj=io.BytesIO(replay)), packer)  # type: ignore[no-untyped-call]
    return whole.getvalue()


def refusal_response(match_id: str, refusal: Refusal) -> Response:
    if refusal.code == ErrorCode.WRONG_PASSWORD:
        challenge = {"WWW-Authenticate": build_www_authenticate_basic(f"match {match_id}")}
        return text_response(HTTPStatus.UNAUTHORIZED, "the replay needs the match's password", challenge)
    if refusal.code == ErrorCode.TOO_FAST:
        return text_response(HTTPStatus.TOO_MANY_REQUESTS, str(refusal), retry_after(RETRY_SECONDS))
    if refusal.code == ErrorCode.UNAVAILABLE:
        return text_response(HTTPStatus.SERVICE_UNAVAILABLE, str(refusal), retry_after(1))
    return text_response(STATUSES.get(refusal.code, HTTPStatus.NOT_FOUND), str(refusal))


def _password(request: Request) -> str | None:
    """Read the password from Basic authentication, which keeps it out of URLs and logs."""
    try:
        return parse_authorization_basic(request.headers["Authorization"])[1]
    except (LookupError, ValueError, InvalidHeader):
        return None
