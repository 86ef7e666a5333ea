"""Two connections, one for each side, that fly duel after duel as any client would."""

from dataclasses import dataclass, field

import msgspec
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.server import broadcast

from furball.protocol import MSGPACK
from furball_cli.bench.serving.load import Load
from furball_cli.bench.serving.processes import BenchError
from furball_cli.bench.serving.scripts import SCENARIO, Script, Scripts

CLOCK_SECONDS = 3_600  # it runs as any clock does, but outlasts the rounds in which other servers are timed


class Heard(msgspec.Struct):
    """What the driver reads of a reply. Skipping the rest keeps it ahead of the server."""

    type: str
    match: str = ""
    commitment: str = ""
    turn: int = 0
    turns: int = 0
    message: str = ""


decode = msgspec.msgpack.Decoder(Heard | list[Heard]).decode


@dataclass(slots=True)
class Side:
    seat: str
    socket: ClientConnection
    scripts: dict[str, Script] = field(default_factory=dict)  # by match
    unsent: list[dict[str, object]] = field(default_factory=list)

    def flush(self) -> None:
        if self.unsent:
            frame = MSGPACK.encode(self.unsent if len(self.unsent) > 1 else self.unsent[0])
            broadcast((self.socket,), frame)
            self.unsent.clear()


class Wing:
    """The first side creates each match and keeps the counts. Every order is sent as soon as it can be."""

    def __init__(self, load: Load, scripts: Scripts) -> None:
        self.load = load
        self.sides: list[Side] = []
        self._scripts = scripts

    async def take_off(self, duels: int, **hello: bool) -> None:
        for seat in self._scripts.seats:
            side = Side(seat, await self.load.connect(subprotocol=MSGPACK.subprotocol))
            side.unsent.append({"type": "hello", "name": "bench", **hello})
            self.sides.append(side)
            self.load.start(self._listen(side))
        for _ in range(duels):
            self._create()
        self.flush()

    def flush(self) -> None:
        for side in self.sides:
            side.flush()

    def open_turn(self, side: Side, heard: Heard) -> None:
        self.order(side, heard.match, heard.turn)

    def order(self, side: Side, match: str, turn: int) -> None:
        script = side.scripts[match]
        if turn <= len(script) and (order := script[turn - 1].get(side.seat)):
            side.unsent.append(
                {"type": "order", "match": match, "seat": side.seat, "turn": turn, "order": order}
            )

    async def _listen(self, side: Side) -> None:
        while True:
            heard = decode(await side.socket.recv(decode=False))
            await self.load.flowing.wait()
            for one in heard if isinstance(heard, list) else (heard,):
                self._hear(side, one)
            self.flush()

    def _hear(self, side: Side, heard: Heard) -> None:
        match heard.type:
            case "delta":
                self.load.turns += side is self.sides[0]
                self.open_turn(side, heard)
            case "snapshot":
                self.open_turn(side, heard)
            case "created":
                self._join(heard)
            case "result":
                self._finish(side, heard)
            case "error":
                raise BenchError(f"the server refused the driver: {heard.message}")

    def _create(self) -> None:
        self._scripts.expect_match()
        self.sides[0].unsent.append({"type": "create", "scenario": SCENARIO, "turn_seconds": CLOCK_SECONDS})

    def _join(self, created: Heard) -> None:
        script = self._scripts.of_match(created.commitment)
        for side in self.sides:
            side.scripts[created.match] = script
            side.unsent.append({"type": "join", "match": created.match, "seat": side.seat})

    def _finish(self, side: Side, result: Heard) -> None:
        if result.turns != (recorded := len(side.scripts.pop(result.match))):
            raise BenchError(f"a match took {result.turns} turns on the server, and {recorded} as recorded")
        if side is self.sides[0]:
            self.load.matches += 1
            self._create()
