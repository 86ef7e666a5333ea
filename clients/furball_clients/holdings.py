"""The seats that a client holds: which gets each reply, and taking them back after a drop."""

import asyncio
from weakref import WeakValueDictionary

from furball import protocol as wire
from furball_clients.address import node_of
from furball_clients.channel import Channel
from furball_clients.errors import BUSY, BUSY_WAIT_SECONDS, Disconnected
from furball_clients.seat import Seat
from furball_clients.tracking import SeatReply


class Holdings:
    def __init__(self) -> None:
        self._seats: dict[str, dict[str | None, Seat]] = {}  # by match, then seat; None is a watcher
        # Talk and rematch offers go on after the result, for as long as anyone keeps the Seat.
        self._finished: WeakValueDictionary[tuple[str, str | None], Seat] = WeakValueDictionary()

    def of(self, match: str) -> dict[str | None, Seat]:
        return self._seats.get(match, {})

    def add(self, seat: Seat) -> Seat:
        """Or the one that already has its place."""
        return self._seats.setdefault(seat.match, {}).setdefault(seat.name, seat)

    def remove(self, seat: Seat) -> None:
        seats = self.of(seat.match)
        if seats.get(seat.name) is seat:
            del seats[seat.name]
        if not seats:
            self._seats.pop(seat.match, None)

    def rename(self, seat: Seat, name: str) -> None:
        self.remove(seat)
        seat.name = name
        self.add(seat)

    def receive(self, reply: wire.Reply) -> None:
        if isinstance(reply, SeatReply):
            if seat := self.of(reply.match).get(reply.seat):
                seat._receive(reply)
                if isinstance(reply, wire.Ended | wire.Left):
                    self.remove(seat)
                if isinstance(reply, wire.Ended):
                    self._finished[seat.match, seat.name] = seat
        elif isinstance(reply, wire.Roster):
            for seat in self.of(reply.match).values():
                seat._receive(reply)
        elif isinstance(reply, wire.Said | wire.Offered):
            seats = list(self.of(reply.match).values())
            for seat in seats or [it for it in self._finished.values() if it.match == reply.match]:
                seat._receive(reply)

    async def restore(self, node: str, channel: Channel) -> None:
        seats = [seat for seat in self._on(node) if seat._granted]
        for outcome in await asyncio.gather(
            *(self._take_back(s, channel) for s in seats), return_exceptions=True
        ):
            if outcome:
                raise outcome

    def lose(self, node: str, error: Disconnected) -> None:
        for seat in self._on(node):
            self.remove(seat)
            seat._end(error)

    def _on(self, node: str) -> list[Seat]:
        return [
            seat for match, seats in self._seats.items() if node_of(match) == node for seat in seats.values()
        ]

    async def _take_back(self, seat: Seat, channel: Channel) -> None:
        seat._early_events = []  # their turn's snapshot or delta never came
        try:
            await _insist(channel, seat._claim())
        except wire.Refusal as refusal:
            if seat._moving_to not in (None, seat.name):  # the move was made, and its answer lost
                self.rename(seat, seat._moving_to)
                return await self._take_back(seat, channel)
            self.remove(seat)
            seat._end(None if seat._leaving else Disconnected(f"the seat was lost while away: {refusal}"))


async def _insist(channel: Channel, claim: wire.Request) -> None:
    """A server that is there but cannot store anything stops its clocks, so it is worth any wait."""
    while True:
        try:
            await channel.ask(claim, wire.Message)
            return
        except wire.Refusal as refusal:
            if refusal.code not in BUSY:
                raise
        await asyncio.sleep(BUSY_WAIT_SECONDS)
