"""The yardstick: a websockets and msgpack server that only pairs two orders and answers both players."""

import asyncio
from dataclasses import dataclass, field

import msgpack
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

ORDER = {"type": "order", "turn": 1, "order": bytes(14)}  # 40 bytes
STATE = {"type": "state", "turn": 1, "state": bytes(124)}  # 150 bytes


@dataclass
class Table:
    players: list[ServerConnection] = field(default_factory=list)
    orders: list[object] = field(default_factory=list)


async def main() -> None:
    tables: dict[str, Table] = {}  # by the path that both players ask for

    async def attend(socket: ServerConnection) -> None:
        assert socket.request
        table = tables.setdefault(socket.request.path, Table())
        table.players.append(socket)
        try:
            while True:
                table.orders.append(msgpack.unpackb(await socket.recv()))
                if len(table.orders) == 2:
                    table.orders.clear()
                    broadcast(table.players, msgpack.packb(STATE))
        except ConnectionClosed:
            pass

    async with serve(attend, "127.0.0.1", 0, compression=None) as server:
        print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}/ws", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
