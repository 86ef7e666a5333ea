"""A plain JSON client, for all that the benchmark does besides flooding."""

import asyncio
import json
from collections.abc import Iterable
from typing import Any, Self

from websockets.asyncio.client import ClientConnection, connect

from furball_cli.bench.server_process import BenchError

Message = dict[str, Any]

ANSWER_SECONDS = 60.0


class Client:
    """One connection, from the address that it names as a proxy would."""

    def __init__(self, socket: ClientConnection, access_token: str) -> None:
        self.socket = socket
        self._access_token = access_token

    @classmethod
    async def open(cls, url: str, address: str, access_token: str) -> Self:
        socket = await connect(
            url,
            additional_headers={"X-Forwarded-For": address},
            compression=None,
            proxy=None,
            ping_interval=None,
            open_timeout=ANSWER_SECONDS,
        )
        client = cls(socket, access_token)
        await client.ask(client.hello(events=False))
        return client

    def hello(self, *, events: bool) -> Message:
        return {"type": "hello", "token": self._access_token, "events": events, "ordered": events}

    async def answer_to(self, request: Message) -> Message:
        await self.socket.send(json.dumps(request | {"id": "asked"}))
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                while True:
                    answer: Message = json.loads(await self.socket.recv())
                    if answer.get("id") == "asked":
                        return answer
        except TimeoutError as error:
            raise BenchError(f"`{request['type']}` had no answer in {ANSWER_SECONDS:g} seconds") from error

    async def ask(self, request: Message) -> Message:
        """Return the answer to a request, or raise `BenchError` if it is refused."""
        answer = await self.answer_to(request)
        if answer["type"] == "error":
            raise BenchError(f"the server refused `{request['type']}`: {answer['message']}")
        return answer

    async def ask_last(self, requests: Iterable[Message]) -> Message:
        """Send some requests, and `ask` the last of them."""
        *others, last = requests
        await self.socket.send(json.dumps(others))
        return await self.ask(last)
