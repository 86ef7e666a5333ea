"""One socket: requests batched, paced and matched with their answers, and all read in the background."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import NamedTuple, TypeVar

import msgspec
from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection

from furball import FurballError
from furball import protocol as wire
from furball.text import printable
from furball_clients.backoff import Backoff
from furball_clients.dialling import Manner
from furball_clients.errors import BUSY, Disconnected, Dropped, refusal_of

Answer = TypeVar("Answer", bound=wire.Message)
OnAnswer = Callable[[Answer], object] | None


class Asked(NamedTuple):
    reply: asyncio.Future[wire.Reply | None]
    kind: type[wire.Message]
    on_answer: Callable[..., object] | None


class Channel:
    """Every reply goes to `on_reply` before whoever asked for it wakes. It knows nothing of seats."""

    def __init__(
        self, socket: ClientConnection, manner: Manner, on_reply: Callable[[wire.Reply], None]
    ) -> None:
        self.limits: wire.Limits | None = None
        self.ending: Disconnected = Dropped("the connection to the server was lost")
        self._socket = socket
        self._manner = manner
        self._on_reply = on_reply
        self._ids = count(1)
        self._asked: dict[wire.RequestId | None, Asked] = {}
        self._unsent: list[bytes] = []
        self._work = asyncio.Event()
        self._writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read())

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        """A busy server is asked again. `on_answer` is called before any later reply is read."""
        backoff = Backoff(self._manner.reconnect_seconds)
        while isinstance(reply := await self._exchange(request, kind, on_answer), wire.Error):
            if reply.code not in BUSY or not await backoff.wait():
                raise refusal_of(reply)
        if not isinstance(reply, kind):
            raise FurballError(f"the server answered {type(request).__name__} with {type(reply).__name__}")
        return reply

    async def ended(self) -> Disconnected:
        await asyncio.shield(self._reader)
        return self.ending

    async def close(self) -> None:
        await self._socket.close()
        await self._reader

    async def _exchange(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer]
    ) -> wire.Reply:
        if not self.is_open:
            raise self.ending
        number = next(self._ids)
        self._unsent.append(self._encode(request, number))
        self._work.set()
        asked = self._asked[number] = Asked(asyncio.get_running_loop().create_future(), kind, on_answer)
        try:
            reply = await asked.reply
        finally:
            del self._asked[number]
        if reply is None:
            raise self.ending
        return reply

    def _encode(self, request: wire.Request, number: int) -> bytes:
        try:
            encoded = self._manner.codec.encode(msgspec.structs.replace(request, id=number))
        except UnicodeError as error:
            raise wire.Refusal(
                wire.ErrorCode.BAD_MESSAGE, "the request holds text that is not Unicode"
            ) from error
        room_bytes = self.limits.frame_bytes if self.limits else wire.MAX_FRAME_BYTES
        if len(encoded) > room_bytes:  # the server would hang up, on every try
            problem = f"the request takes {len(encoded)} bytes, and the server allows {room_bytes}"
            raise wire.Refusal(wire.ErrorCode.BAD_FRAME, problem)
        return encoded

    async def _write(self) -> None:
        """It wakes after every task that was ready, so their requests share a frame."""
        codec, pace = self._manner.codec, Pace()
        with suppress(ConnectionClosed):  # the reader reports it
            while True:
                await self._work.wait()
                allowed = await pace.take(len(self._unsent), self.limits)
                batch, self._unsent = self._unsent[:allowed], self._unsent[allowed:]
                if not self._unsent:
                    self._work.clear()
                for frame in codec.frames(batch):
                    await self._socket.send(frame, text=codec.text)

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                for data in self._manner.codec.decode(frame):
                    if reply := wire.parse_reply(data):
                        self._deliver(reply)
        except ConnectionClosed:
            pass
        except (wire.Refusal, msgspec.ValidationError) as error:
            self.ending = Disconnected(
                printable(f"the server sent something that this client cannot read: {error}")
            )
        finally:
            if reason := self._socket.close_reason:
                self.ending = type(self.ending)(printable(f"{self.ending}: {reason}"))
            self._writer.cancel()
            for asked in self._asked.values():
                if not asked.reply.done():
                    asked.reply.set_result(None)

    def _deliver(self, reply: wire.Reply) -> None:
        if (asked := self._asked.get(reply.id)) and not asked.reply.done():
            if asked.on_answer and isinstance(reply, asked.kind) and not isinstance(reply, wire.Error):
                asked.on_answer(reply)
            asked.reply.set_result(reply)
        self._on_reply(reply)


class Pace:
    """Keeps to the server's message rate, in bursts of up to a second's worth."""

    def __init__(self) -> None:
        self._spent_until = 0.0

    async def take(self, wanted: int, limits: wire.Limits | None) -> int:
        """How many of the wanted messages may go, once at least one may."""
        if not limits or not (rate := limits.messages_per_second):
            return wanted
        if (early_seconds := self._spent_until + 1 / rate - time.monotonic()) > 0:
            await asyncio.sleep(early_seconds)
        now = time.monotonic()
        self._spent_until = max(self._spent_until, now - 1)
        allowed = min(wanted, max(int((now - self._spent_until) * rate), 1))
        self._spent_until += allowed / rate
        return allowed
