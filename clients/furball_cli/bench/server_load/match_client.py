"""The benchmarks' client: a connection for each person, and they fly match after match."""

from dataclasses import dataclass, field

import msgspec
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.server import broadcast

from furball.protocol import MSGPACK
from furball_cli.bench.server_load.load import LoadDriver
from furball_cli.bench.server_load.recorded_orders import OrderRecorder, RecordedOrders
from furball_cli.bench.server_process import BenchError

CLOCK_SECONDS = 3_600  # it runs as any clock does, but outlasts the rounds in which other servers are timed


class PartialReply(msgspec.Struct):
    """The few fields of a reply that the client reads. Skipping the rest keeps it ahead of the server."""

    type: str
    match: str = ""
    commitment: str = ""
    token: str = ""
    turn: int = 0
    turns: int = 0
    message: str = ""


decode = msgspec.msgpack.Decoder(PartialReply | list[PartialReply]).decode


@dataclass(slots=True)
class SeatConnection:
    """The connection that flies one seat in all of a client's matches."""

    seat: str
    socket: ClientConnection
    recorded: dict[str, RecordedOrders] = field(default_factory=dict)  # by match
    unsent: list[dict[str, object]] = field(default_factory=list)

    def flush(self) -> None:
        if self.unsent:
            frame = MSGPACK.encode(self.unsent if len(self.unsent) > 1 else self.unsent[0])
            broadcast((self.socket,), frame)
            self.unsent.clear()


class MatchClient:
    """Sends each recorded order as soon as its turn opens.

    The first side creates the matches and counts them.
    """

    def __init__(self, load: LoadDriver, recorder: OrderRecorder) -> None:
        self.load = load
        self.sides: list[SeatConnection] = []
        self._recorder = recorder

    async def start_matches(self, matches: int, **hello: bool) -> None:
        for seat in self._recorder.seats:
            side = SeatConnection(seat, await self.load.connect(subprotocol=MSGPACK.subprotocol))
            side.unsent.append({"type": "hello", "name": "bench", **hello})
            self.sides.append(side)
            self.load.start(self._listen(side))
        for _ in range(matches):
            self._create()
        self.flush()

    def flush(self) -> None:
        for side in self.sides:
            side.flush()

    def open_turn(self, side: SeatConnection, reply: PartialReply) -> None:
        self.order(side, reply.match, reply.turn)

    def order(self, side: SeatConnection, match: str, turn: int) -> None:
        recorded = side.recorded[match]
        if turn <= len(recorded) and (order := recorded[turn - 1].get(side.seat)):
            side.unsent.append(
                {"type": "order", "match": match, "seat": side.seat, "turn": turn, "order": order}
            )

    async def _listen(self, side: SeatConnection) -> None:
        while True:
            reply = decode(await side.socket.recv(decode=False))
            await self.load.active.wait()
            for one in reply if isinstance(reply, list) else (reply,):
                self._handle(side, one)
            self.flush()

    def _handle(self, side: SeatConnection, reply: PartialReply) -> None:
        match reply.type:
            case "delta":
                self.load.turns += side is self.sides[0]
                self.open_turn(side, reply)
            case "snapshot":
                self.open_turn(side, reply)
            case "created":
                self._join(reply)
            case "result":
                self._finish(side, reply)
            case "error":
                raise BenchError(f"the server refused the driver: {reply.message}")

    def _create(self) -> None:
        self._recorder.expect_match()
        kind = self._recorder.kind
        options = {"scenario": kind.scenario, "turn_seconds": CLOCK_SECONDS, "fill": kind.fill}
        self.sides[0].unsent.append({"type": "create", **options})

    def _join(self, created: PartialReply) -> None:
        recorded = self._recorder.orders_for(created.commitment)
        for side in self.sides:
            side.recorded[created.match] = recorded
            side.unsent.append({"type": "join", "match": created.match, "seat": side.seat})
        if len(self.sides) == 1:  # a match starts by itself only when people fill it
            self.sides[0].unsent.append({"type": "start", "match": created.match, "token": created.token})

    def _finish(self, side: SeatConnection, result: PartialReply) -> None:
        if result.turns != (turns := len(side.recorded.pop(result.match))):
            raise BenchError(f"a match took {result.turns} turns on the server, and {turns} as recorded")
        if side is self.sides[0]:
            self.load.matches += 1
            self._create()
