"""A proxy on loopback for JSON clients. It routes on `?node=`, and can drop or refuse chosen messages."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qs, urlsplit

from websockets import ConnectionClosed
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve


class Relay:
    def __init__(self, urls):
        self.urls = urls  # by node
        self.cut = lambda message: False  # whether to lose this message, and the connection with it
        self.refuse = lambda request: None  # an error code to answer in the server's place
        self.clients = []  # each connection so far
        self.cuts = 0
        self.frames = []  # from clients, each as its messages' types

    async def handle(self, client):
        self.clients.append(client)
        node = parse_qs(urlsplit(client.request.path).query).get("node", ["1"])[0]
        with suppress(OSError):
            async with connect(self.urls[node], proxy=None) as server:
                pumps = [
                    asyncio.create_task(self.pump(*ends))
                    for ends in ((client, server, True), (server, client))
                ]
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
                for pump in pumps:
                    pump.cancel()

    async def pump(self, source, sink, upward=False):
        with suppress(ConnectionClosed):
            async for frame in source:
                data = json.loads(frame)
                messages = data if isinstance(data, list) else [data]
                if upward:
                    self.frames.append([message["type"] for message in messages])
                for message in messages:
                    if self.cut(message):
                        self.cuts += 1
                        return
                    if upward and (code := self.refuse(message)):
                        error = {"type": "error", "id": message["id"], "code": code, "message": code}
                        await source.send(json.dumps(error))
                    else:
                        await sink.send(json.dumps(message))

    def cut_at(self, number):
        """Once, at that message from now, whichever way it goes."""
        countdown = iter(range(number, -1, -1))
        self.cut = lambda message: next(countdown, None) == 0


@asynccontextmanager
async def relaying(*servers):
    relay = Relay({str(node): server.url for node, server in enumerate(servers, 1)})
    async with serve(relay.handle, "127.0.0.1", 0, subprotocols=["furball.v1.json"]) as listener:
        relay.url = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        yield relay
