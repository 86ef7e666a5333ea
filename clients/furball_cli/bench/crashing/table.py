"""One connection that plays duel after duel, and takes each up again after a kill."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from websockets import Subprotocol
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from furball import FurballError, Order, View
from furball import protocol as wire
from furball.patch import Document, apply_patch
from furball.protocol import MSGPACK, ErrorCode
from furball.protocol.codec import parse_reply
from furball_agents.scripted.pilots import PursuitPilot, RandomPilot
from furball_cli.bench.crashing.ledger import TEAMS, Deadline, Ledger, Tally

TURN_SECONDS = 3600  # no stand-in ever orders for our seats
THINK_SECONDS = 0.1  # at most; it leaves orders pending when the kill comes
AGAINST_A_PILOT = 0.3
LOSSES = (ErrorCode.UNKNOWN_MATCH, ErrorCode.WRONG_TOKEN)


@dataclass
class Life:
    """One run of the server."""

    url: str
    previous_killed_at: float
    last: bool  # matches are played to their end, and no more are made
    listening_at: float = field(default_factory=time.monotonic)


class Table:
    def __init__(self, tally: Tally, seed: int) -> None:
        self.ledgers: list[Ledger] = []
        self.playing = asyncio.Event()
        self._tally = tally
        self._random = Random(seed)
        self._pilots = {"blue-1": RandomPilot(), "red-1": PursuitPilot()}
        self._views: dict[str, Document] = {}
        self._sent: dict[tuple[int, str], Order] = {}
        self._asked_at = 0.0
        self._resuming: set[str] = set()

    async def play(self, life: Life) -> None:
        """Until the server dies, or its last life has seen the match out."""
        for seat, pilot in self._pilots.items():
            pilot.start(seat, self._random.getrandbits(32))  # so that an order given again is another
        offer = [Subprotocol(MSGPACK.subprotocol)]
        with suppress(ConnectionClosed):
            async with connect(life.url, subprotocols=offer, proxy=None, compression=None) as socket:
                while True:
                    if not self.ledgers or self.ledgers[-1].over:
                        if life.last:
                            return
                        seats = ("blue-1",) if self._random.random() < AGAINST_A_PILOT else tuple(TEAMS)
                        self.ledgers.append(Ledger(self._tally, seats))
                    await self._play_match(socket, self.ledgers[-1], life)

    async def _play_match(self, socket: ClientConnection, ledger: Ledger, life: Life) -> None:
        self._views.clear()
        self._sent.clear()
        self._resuming = set(ledger.seats if ledger.latest_turn else ())
        if ledger.match:
            await self._sit(socket, ledger)
        else:
            create = wire.Create(
                scenario="duel", turn_seconds=TURN_SECONDS, fill="pursuit", token=ledger.token
            )
            await self._send(socket, create)
        while not ledger.over:
            reply = parse_reply(MSGPACK.load(await socket.recv()))
            if isinstance(reply, wire.Created):
                ledger.match = reply.match
                await self._sit(socket, ledger)
            elif isinstance(reply, wire.Error) and reply.match in (None, ledger.match):
                self._refused(reply, ledger)
            elif getattr(reply, "match", None) == ledger.match:
                await self._hear(socket, reply, ledger, life)

    async def _sit(self, socket: ClientConnection, ledger: Ledger) -> None:
        self._asked_at = time.monotonic()
        for seat in ledger.seats:
            ask = wire.Resume if seat in ledger.seated else wire.Join
            await self._send(socket, ask(match=ledger.match, seat=seat, token=ledger.seat_token(seat)))
        if len(ledger.seats) < len(TEAMS) and not ledger.latest_turn:
            await self._send(socket, wire.Start(match=ledger.match, token=ledger.token))

    async def _hear(self, socket: ClientConnection, reply: object, ledger: Ledger, life: Life) -> None:
        match reply:
            case wire.Seated():
                ledger.seated.add(reply.seat)
            case wire.Accepted():
                ledger.accepted[reply.turn, reply.seat] = self._sent.pop((reply.turn, reply.seat))
            case wire.Snapshot(seat=str(seat)):
                if seat in self._resuming:
                    self._resuming.remove(seat)
                    ledger.check_resumed(reply, life.previous_killed_at, time.monotonic() - life.listening_at)
                self._views[seat] = reply.view
                await self._take_turn(socket, reply, seat, ledger, life)
            case wire.Delta(seat=str(seat)):
                self._views[seat] = apply_patch(self._views[seat], reply.patch)
                await self._take_turn(socket, reply, seat, ledger, life)
            case wire.Ended():
                ledger.over = True

    async def _take_turn(
        self,
        socket: ClientConnection,
        news: wire.Snapshot | wire.Delta,
        seat: str,
        ledger: Ledger,
        life: Life,
    ) -> None:
        ledger.show(news.turn, seat, self._views[seat])
        view = View.from_data(self._views[seat])
        if seat not in view.awaiting:
            return
        if news.deadline_ms is not None and seat == ledger.seats[0]:
            ledger.deadline = Deadline(news.turn, self._asked_at + news.deadline_ms / 1000)
        self.playing.set()
        if isinstance(news, wire.Snapshot) and news.order is not None:
            ledger.accepted[news.turn, seat] = Order.from_data(news.order)
        elif (news.turn, seat) not in self._sent:
            if not life.last:
                await asyncio.sleep(self._random.uniform(0, THINK_SECONDS))
            order = self._sent[news.turn, seat] = self._pilots[seat].order(view)
            if seat == ledger.seats[0]:
                self._asked_at = time.monotonic()
            request = wire.SubmitOrder(match=ledger.match, seat=seat, turn=news.turn, order=order.to_data())
            await self._send(socket, request)

    def _refused(self, error: wire.Error, ledger: Ledger) -> None:
        if error.code in LOSSES:
            self._tally.check("resumes", False, "lost_matches", f"{ledger.match}: {error.message}")
            ledger.over = True
            self.ledgers.pop()
        else:
            raise FurballError(f"the server refused a request: {error.code}: {error.message}")

    async def _send(self, socket: ClientConnection, request: wire.Request) -> None:
        with suppress(ConnectionClosed):  # what the server said before it died is still to be read
            await socket.send(MSGPACK.encode(request))
