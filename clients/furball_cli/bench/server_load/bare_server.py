"""The baseline: a websockets and msgpack server that only pairs two orders and answers both players."""

import asyncio
from dataclasses import dataclass, field

import msgpack
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

ORDER = {"type": "order", "turn": 1, "order": bytes(14)}  # 40 bytes
STATE = {"type": "state", "turn": 1, "state": bytes(124)}  # 150 bytes


@dataclass
class BareDuel:
    players: list[ServerConnection] = field(default_factory=list)
    orders: list[object] = field(default_factory=list)


async def main() -> None:
    duels: dict[str, BareDuel] = {}  # by the path that both players ask for

    async def serve_player(socket: ServerConnection) -> None:
        assert socket.request
        duel = duels.setdefault(socket.request.path, BareDuel())
        duel.players.append(socket)
        try:
            while True:
                duel.orders.append(msgpack.unpackb(await socket.recv()))
                if len(duel.orders) == 2:
                    duel.orders.clear()
                    broadcast(duel.players, msgpack.packb(STATE))
        except ConnectionClosed:
            pass

    async with serve(serve_player, "127.0.0.1", 0, compression=None) as server:
        print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}/ws", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
