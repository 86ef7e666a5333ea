"""One socket to a server: requests matched with their answers, and everything read in the background."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TypeVar

import msgspec
from websockets import ConnectionClosed, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from furball import FurballError, IllegalOrder
from furball.narration import printable
from furball.protocol import Codec, Error, ErrorCode, Message, Refusal, Reply, Request, RequestId, parse_reply
from furball_clients.address import is_loopback

Answer = TypeVar("Answer", bound=Message)


class Disconnected(FurballError):
    """The server cannot be reached, the connection has ended, or the server took the seat back."""


async def open_socket(url: str, codec: Codec) -> ClientConnection:
    try:
        return await connect(
            url,
            subprotocols=[Subprotocol(codec.subprotocol)],
            compression=None,
            proxy=None if is_loopback(url) else True,
        )
    except (OSError, ValueError, WebSocketException) as error:
        cause = os.strerror(error.errno) if isinstance(error, ConnectionError) and error.errno else error
        raise Disconnected(printable(f"cannot reach a Furball server at {url}: {cause}")) from error


class Link:
    """Every reply goes to `on_reply` before whoever asked for it wakes. It knows nothing of seats."""

    def __init__(
        self,
        socket: ClientConnection,
        codec: Codec,
        on_reply: Callable[[Reply], None],
        on_end: Callable[[Disconnected], None],
    ) -> None:
        self._socket = socket
        self._codec = codec
        self._on_reply = on_reply
        self._on_end = on_end
        self._ids = count(1)
        self._answers: dict[RequestId | None, asyncio.Future[Reply | None]] = {}
        self._ending = "the connection to the server was lost"
        self._reader = asyncio.create_task(self._read())

    async def ask(self, request: Request, kind: type[Answer]) -> Answer:
        """The request's answer. An `error` is raised, as `IllegalOrder` or `Refusal`."""
        if self._reader.done():
            raise Disconnected(self._ending)
        number = next(self._ids)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            frame = self._codec.encode(msgspec.structs.replace(request, id=number))
            with suppress(ConnectionClosed):  # the reader reports it
                await self._socket.send(frame, text=self._codec.text)
            reply = await answer
        finally:
            del self._answers[number]
        if reply is None:
            raise Disconnected(self._ending)
        if isinstance(reply, Error):
            raise _refusal(reply)
        if not isinstance(reply, kind):
            raise FurballError(f"the server answered {type(request).__name__} with {type(reply).__name__}")
        return reply

    async def close(self) -> None:
        self._ending = "the connection is closed"
        await self._socket.close()
        await self._reader

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                for data in self._codec.decode(frame):
                    if reply := parse_reply(data):
                        self._deliver(reply)
        except ConnectionClosed:
            pass
        except (Refusal, msgspec.ValidationError) as error:
            self._ending = printable(f"the server sent something that this client cannot read: {error}")
        finally:
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_result(None)
            self._on_end(Disconnected(self._ending))

    def _deliver(self, reply: Reply) -> None:
        self._on_reply(reply)
        if (answer := self._answers.get(reply.id)) and not answer.done():
            answer.set_result(reply)


def _refusal(error: Error) -> FurballError:
    if error.code == ErrorCode.ILLEGAL_ORDER:
        return IllegalOrder(printable(error.message), error.rule or "")
    return Refusal(error.code, printable(error.message), error.rule)
