"""What a seat knows of its match, kept up from the server's replies."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from furball import Order, Result, View
from furball import protocol as wire
from furball.patch import apply_patch
from furball.text import printable
from furball_clients.errors import Disconnected

Update = wire.Roster | wire.Said | View | Result
SeatReply = wire.Delta | wire.Snapshot | wire.Clock | wire.Events | wire.Ended | wire.Left


class Tracker:
    """The half of a `Seat` that only listens. Its attributes are always the newest known."""

    def __init__(self, match: str, name: str | None) -> None:
        self.match = match
        self.name = name
        self.seed = 0
        self.roster: wire.Roster | None = None
        self.view: View | None = None
        self.result: Result | None = None
        self.pending: Order | None = None
        self.chat: list[wire.Said] = []
        self.offer: wire.Offered | None = None
        self._document: dict[str, Any] = {}
        self._early_events: list[dict[str, Any]] = []
        self._deadline: float | None = None
        self._bank_seconds: float | None = None
        self._turn_read: int | None = None
        self._updates: asyncio.Queue[Update | Disconnected | None] = asyncio.Queue()
        self._ended = asyncio.Event()

    @property
    def seconds_left(self) -> float | None:
        """Until the open turn's deadline; None without a clock, or while it is paused."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)

    @property
    def bank_seconds(self) -> float | None:
        """The extra time left beyond the deadline; None without a bank."""
        if self._bank_seconds is None or self._deadline is None:
            return self._bank_seconds
        return max(self._bank_seconds - self._overtime_seconds(), 0.0)

    @property
    def taken_over(self) -> bool:
        """It missed a deadline, and the server's pilot flies it until it orders or is taken back."""
        info = self.roster.seats.get(self.name or "") if self.roster else None
        return info is not None and info.taken_over

    @property
    def rated(self) -> bool:
        return self.roster is not None and self.roster.rated

    async def updates(self) -> AsyncIterator[Update]:
        """Each roster, line of chat and turn's view, once and in order, then the result."""
        while not isinstance(update := await self._updates.get(), Disconnected | None):
            if isinstance(update, View):
                self._turn_read = update.turn
            yield update
        self._updates.put_nowait(update)  # so that a later reader ends the same way
        if update is not None:
            raise update

    async def views(self) -> AsyncIterator[View]:
        """Each turn's view, the final one too. When it ends, `result` is set."""
        async for update in self.updates():
            if isinstance(update, View):
                yield update

    async def ended(self) -> Result | None:
        """Wait for the result, without reading any update. None if the seat is given up or lost first."""
        await self._ended.wait()
        return self.result

    def _overtime_seconds(self) -> float:
        owing = self.pending is None and self.view is not None and self.name in self.view.awaiting
        return max(time.monotonic() - self._deadline, 0.0) if owing and self._deadline is not None else 0.0

    def _receive(self, reply: SeatReply | wire.Roster | wire.Said | wire.Offered) -> None:
        match reply:
            case wire.Delta():
                self._set_clock(reply)
                self._open_turn(apply_patch(self._document, reply.patch), reply.events)
            case wire.Snapshot():
                self._catch_up(reply)
            case wire.Clock():
                self._set_clock(reply)
            case wire.Events():
                self._early_events += reply.events
            case wire.Roster():
                self.roster = reply
                self._updates.put_nowait(reply)
            case wire.Said():
                self._hear(reply)
            case wire.Offered():
                self.offer = reply
            case wire.Ended():
                self.result = reply.result
                self._updates.put_nowait(self.result)
                self._end(None)
            case wire.Left(reason=reason):
                self._end(
                    Disconnected(printable(f"the server took the seat back: {reason}")) if reason else None
                )

    def _catch_up(self, snapshot: wire.Snapshot) -> None:
        self.seed = self.seed if snapshot.seed is None else snapshot.seed
        self._set_clock(snapshot)
        if snapshot.view != self._document:  # after a drop it is often the view that was already given
            self._open_turn(snapshot.view, snapshot.events)
        self._early_events = []
        self.pending = None if snapshot.order is None else Order.from_data(snapshot.order)

    def _open_turn(self, document: dict[str, Any], events: list[dict[str, Any]]) -> None:
        self._document = document
        self.view = View.from_data(document, self._early_events + events)
        self._early_events = []
        self.pending = None
        self._updates.put_nowait(self.view)

    def _set_clock(self, reply: wire.Snapshot | wire.Delta | wire.Clock) -> None:
        self._deadline = None if reply.deadline_ms is None else time.monotonic() + reply.deadline_ms / 1000
        self._bank_seconds = None if reply.bank_ms is None else reply.bank_ms / 1000

    def _hear(self, said: wire.Said) -> None:
        if (not self.chat or said.number > self.chat[-1].number) and self._is_for_me(said):
            self.chat.append(said)
            self._updates.put_nowait(said)

    def _is_for_me(self, said: wire.Said) -> bool:
        """One connection may hold seats on both teams, and watch too."""
        if said.to == "team":
            return (said.speaker or "").rpartition("-")[0] == (self.name or "").rpartition("-")[0]
        return said.to != "watchers" or self.name is None

    def _end(self, error: Disconnected | None) -> None:
        if not self._ended.is_set():
            self._deadline = None
            self._ended.set()
            self._updates.put_nowait(error)
