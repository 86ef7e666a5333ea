"""The seats that a client holds."""

import asyncio
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from furball import protocol as wire
from furball_clients.address import node_of
from furball_clients.channel import RequestChannel
from furball_clients.errors import BUSY, BUSY_WAIT_SECONDS, Disconnected
from furball_clients.match_tracker import MatchTracker, SeatReply

Tracker = TypeVar("Tracker", bound=MatchTracker)


class SeatRegistry:
    """Passes each reply to the seats that it is meant for, and resumes the seats after a drop."""

    def __init__(self) -> None:
        self._seats: dict[str, dict[str | None, MatchTracker]] = {}  # by match, then seat; None is a watcher
        # Chat and rematch offers go on after the result, for as long as anyone keeps the Seat.
        self._finished: WeakValueDictionary[tuple[str, str | None], MatchTracker] = WeakValueDictionary()

    def in_match(self, match: str) -> dict[str | None, MatchTracker]:
        return self._seats.get(match, {})

    def add(self, seat: Tracker) -> Tracker:
        """Register a seat and return it. If that seat is already registered, return the existing object."""
        return cast(Tracker, self._seats.setdefault(seat.match, {}).setdefault(seat.name, seat))

    def remove(self, seat: MatchTracker) -> None:
        seats = self.in_match(seat.match)
        if seats.get(seat.name) is seat:
            del seats[seat.name]
        if not seats:
            self._seats.pop(seat.match, None)

    def rename(self, seat: MatchTracker, name: str) -> None:
        self.remove(seat)
        seat.name = name
        self.add(seat)

    def receive(self, reply: wire.Reply) -> None:
        if isinstance(reply, SeatReply):
            if seat := self.in_match(reply.match).get(reply.seat):
                seat.receive(reply)
                if isinstance(reply, wire.Ended | wire.Left):
                    self.remove(seat)
                if isinstance(reply, wire.Ended):
                    self._finished[seat.match, seat.name] = seat
            elif isinstance(reply, wire.Events) and (seat := self._finished.get((reply.match, reply.seat))):
                seat.receive(reply)  # a part of a recalled turn
        elif isinstance(reply, wire.Roster):
            for seat in self.in_match(reply.match).values():
                seat.receive(reply)
        elif isinstance(reply, wire.Said | wire.Offered):
            seats = list(self.in_match(reply.match).values())
            for seat in seats or [it for it in self._finished.values() if it.match == reply.match]:
                seat.receive(reply)

    async def restore(self, node: str, channel: RequestChannel) -> None:
        """Resume a node's seats on a new socket."""
        seats = [seat for seat in self._on_node(node) if seat.granted]
        for outcome in await asyncio.gather(
            *(self._restore_one(s, channel) for s in seats), return_exceptions=True
        ):
            if outcome:
                raise outcome

    def end_all(self, node: str, error: Disconnected) -> None:
        """End every seat on a node that is lost for good."""
        for seat in self._on_node(node):
            self.remove(seat)
            seat.end(error)

    def _on_node(self, node: str) -> list[MatchTracker]:
        return [
            seat for match, seats in self._seats.items() if node_of(match) == node for seat in seats.values()
        ]

    async def _restore_one(self, seat: MatchTracker, channel: RequestChannel) -> None:
        seat.take_early_events()  # their snapshot or delta was lost with the socket
        try:
            await _ask_until_answered(channel, seat.resume_request())
        except wire.Refusal as refusal:
            if seat.moving_to not in (None, seat.name):  # the move was made, and its answer lost
                self.rename(seat, seat.moving_to)
                return await self._restore_one(seat, channel)
            self.remove(seat)
            seat.end(None if seat.leaving else Disconnected(f"the seat was lost while away: {refusal}"))


async def _ask_until_answered(channel: RequestChannel, request: wire.Request) -> None:
    """Retry a busy server without limit: while it cannot store anything, its clocks stand still."""
    while True:
        try:
            await channel.ask(request, wire.Message)
            return
        except wire.Refusal as refusal:
            if refusal.code not in BUSY:
                raise
        await asyncio.sleep(BUSY_WAIT_SECONDS)
