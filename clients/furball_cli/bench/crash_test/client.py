"""The crash test's client: it plays duel after duel, and resumes its match after each kill."""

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
from furball_agents.pilots.scripted.pilots import PursuitPilot, RandomPilot
from furball_cli.bench.crash_test.audit import TEAMS, AnnouncedDeadline, CrashReport, MatchAudit

TURN_SECONDS = 3600  # so that the server's pilot never takes over our seats
THINK_SECONDS = 0.1  # at most; it leaves orders pending when the kill comes
SHARE_AGAINST_A_PILOT = 0.3
LOST_MATCH_CODES = (ErrorCode.UNKNOWN_MATCH, ErrorCode.WRONG_TOKEN)


@dataclass
class ServerLifetime:
    """One run of the server."""

    url: str
    previous_killed_at: float
    last: bool  # matches are played to their end, and no more are made
    listening_at: float = field(default_factory=time.monotonic)


class CrashClient:
    """Flies one or both seats of a duel on one connection, and keeps a `MatchAudit` of each match."""

    def __init__(self, report: CrashReport, seed: int) -> None:
        self.audits: list[MatchAudit] = []
        self.playing = asyncio.Event()
        self._report = report
        self._random = Random(seed)
        self._pilots = {"blue-1": RandomPilot(), "red-1": PursuitPilot()}
        self._views: dict[str, Document] = {}
        self._sent: dict[tuple[int, str], Order] = {}
        self._asked_at = 0.0
        self._resuming: set[str] = set()

    async def play(self, run: ServerLifetime) -> None:
        """Play until the server is killed or, in its last run, until the match is over."""
        for seat, pilot in self._pilots.items():
            pilot.start(seat, self._random.getrandbits(32))  # so that an order given again differs
        offer = [Subprotocol(MSGPACK.subprotocol)]
        with suppress(ConnectionClosed):
            async with connect(run.url, subprotocols=offer, proxy=None, compression=None) as socket:
                while True:
                    if not self.audits or self.audits[-1].over:
                        if run.last:
                            return
                        seats = ("blue-1",) if self._random.random() < SHARE_AGAINST_A_PILOT else tuple(TEAMS)
                        self.audits.append(MatchAudit(self._report, seats))
                    await self._play_match(socket, self.audits[-1], run)

    async def _play_match(self, socket: ClientConnection, audit: MatchAudit, run: ServerLifetime) -> None:
        self._views.clear()
        self._sent.clear()
        self._resuming = set(audit.seats if audit.latest_turn else ())
        if audit.match:
            await self._take_seats(socket, audit)
        else:
            create = wire.Create(
                scenario="duel", turn_seconds=TURN_SECONDS, fill="pursuit", token=audit.token
            )
            await self._send(socket, create)
        while not audit.over:
            reply = parse_reply(MSGPACK.load(await socket.recv()))
            if isinstance(reply, wire.Created):
                audit.match = reply.match
                await self._take_seats(socket, audit)
            elif isinstance(reply, wire.Error) and reply.match in (None, audit.match):
                self._handle_error(reply, audit)
            elif getattr(reply, "match", None) == audit.match:
                await self._handle(socket, reply, audit, run)

    async def _take_seats(self, socket: ClientConnection, audit: MatchAudit) -> None:
        self._asked_at = time.monotonic()
        for seat in audit.seats:
            ask = wire.Resume if seat in audit.seated else wire.Join
            await self._send(socket, ask(match=audit.match, seat=seat, token=audit.seat_token(seat)))
        if len(audit.seats) < len(TEAMS) and not audit.latest_turn:
            await self._send(socket, wire.Start(match=audit.match, token=audit.token))

    async def _handle(
        self, socket: ClientConnection, reply: object, audit: MatchAudit, run: ServerLifetime
    ) -> None:
        match reply:
            case wire.Seated():
                audit.seated.add(reply.seat)
            case wire.Accepted():
                audit.accepted[reply.turn, reply.seat] = self._sent.pop((reply.turn, reply.seat))
            case wire.Snapshot(seat=str(seat)):
                if seat in self._resuming:
                    self._resuming.remove(seat)
                    audit.check_resumed(reply, run.previous_killed_at, time.monotonic() - run.listening_at)
                self._views[seat] = reply.view
                await self._take_turn(socket, reply, seat, audit, run)
            case wire.Delta(seat=str(seat)):
                self._views[seat] = apply_patch(self._views[seat], reply.patch)
                await self._take_turn(socket, reply, seat, audit, run)
            case wire.Ended():
                audit.over = True

    async def _take_turn(
        self,
        socket: ClientConnection,
        update: wire.Snapshot | wire.Delta,
        seat: str,
        audit: MatchAudit,
        run: ServerLifetime,
    ) -> None:
        audit.check_view(update.turn, seat, self._views[seat])
        view = View.from_data(self._views[seat])
        if seat not in view.awaiting:
            return
        if update.deadline_ms is not None and seat == audit.seats[0]:
            audit.deadline = AnnouncedDeadline(update.turn, self._asked_at + update.deadline_ms / 1000)
        self.playing.set()
        if isinstance(update, wire.Snapshot) and update.order is not None:
            audit.accepted[update.turn, seat] = Order.from_data(update.order)
        elif (update.turn, seat) not in self._sent:
            if not run.last:
                await asyncio.sleep(self._random.uniform(0, THINK_SECONDS))
            order = self._sent[update.turn, seat] = self._pilots[seat].order(view)
            if seat == audit.seats[0]:
                self._asked_at = time.monotonic()
            request = wire.SubmitOrder(match=audit.match, seat=seat, turn=update.turn, order=order.to_data())
            await self._send(socket, request)

    def _handle_error(self, error: wire.Error, audit: MatchAudit) -> None:
        if error.code in LOST_MATCH_CODES:
            self._report.check("resumes", False, "lost_matches", f"{audit.match}: {error.message}")
            audit.over = True
            self.audits.pop()
        else:
            raise FurballError(f"the server refused a request: {error.code}: {error.message}")

    async def _send(self, socket: ClientConnection, request: wire.Request) -> None:
        with suppress(ConnectionClosed):  # what the server said before it died is still to be read
            await socket.send(MSGPACK.encode(request))
