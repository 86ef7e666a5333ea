"""What a seat knows of its match, kept up to date from the server's replies."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from msgspec.structs import replace

from furball import Order, Result, View
from furball import protocol as wire
from furball.patch import apply_patch, make_patch
from furball.text import printable
from furball_clients.errors import Disconnected

Update = wire.Roster | wire.Said | wire.Radio | wire.Plans | View | Result
SeatReply = (
    wire.Delta | wire.Snapshot | wire.Clock | wire.Events | wire.Radio | wire.Plans | wire.Ended | wire.Left
)

WHY_TAKEN_BACK = {
    "kicked": "the host kicked you out of the match",
    "replaced": "another connection has replaced this one",
    "revoked": "the operator revoked the access token that it depended on",
    "expired": "the match expired, as nobody came to it for too long",
    "failed": "it failed to go on with the match",
}


class MatchTracker:
    """The state of a `Seat`, and the stream of its updates. Its attributes are always the newest known."""

    def __init__(self, match: str, name: str | None, token: str = "") -> None:
        self.match = match
        self.name = name
        self.token = token
        self.seed = 0
        self.roster: wire.Roster | None = None
        self.view: View | None = None
        self.result: Result | None = None
        self.pending: Order | None = None
        self.next_difficulty: str | None = None  # the pilot that the server suggests for a rematch
        self.plans: dict[str, wire.Plan] = {}  # its AI teammates', for the open turn
        self.chat: list[wire.Said] = []
        self.offer: wire.Offered | None = None
        # What the registry needs to restore the seat after a drop.
        self.granted = False  # the server has given it to this client
        self.moving_to: str | None = None  # the seat that an unanswered `move` asked for
        self.leaving = False  # a `leave` is unanswered
        self.watch_request = wire.Watch(match=match)
        self._document: dict[str, Any] = {}
        self._early_events: list[dict[str, Any]] = []
        self._deadline: float | None = None
        self._bank_seconds: float | None = None
        self._turn_read: int | None = None
        self._updates: asyncio.Queue[Update | Disconnected | None] = asyncio.Queue()
        self._ended = asyncio.Event()

    @property
    def seconds_left(self) -> float | None:
        """The time until the open turn's deadline; None without a clock, or while it is paused."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)

    @property
    def bank_seconds(self) -> float | None:
        """The extra time left beyond the deadline; None without a bank."""
        if self._bank_seconds is None or self._deadline is None:
            return self._bank_seconds
        return max(self._bank_seconds - self._overtime_seconds(), 0.0)

    @property
    def taken_over(self) -> bool:
        """Whether the server's AI pilot flies the seat, after a missed deadline."""
        info = self.roster.seats.get(self.name or "") if self.roster else None
        return info is not None and info.taken_over

    @property
    def rated(self) -> bool:
        return self.roster is not None and self.roster.rated

    @property
    def hosting(self) -> bool:
        """Whether this client has the host's powers. They can pass to it at any time."""
        return self.roster is not None and self.roster.hosting

    @property
    def waits_for_host(self) -> bool:
        """Whether every seat is taken and the match has not started, so it is up to the host."""
        if self.roster is None or self.roster.state != "waiting":
            return False
        return all(info.name is not None for info in self.roster.seats.values())

    @property
    def has_ended(self) -> bool:
        """Whether the match is over, or the seat has been given up or lost."""
        return self._ended.is_set()

    @property
    def default_turn(self) -> int:
        """The turn that an order is for by default: that of the last view read, or else the open one."""
        return self._turn_read or (self.view.turn if self.view else 1)

    @property
    def final_deadline(self) -> float:
        """When the clock and the bank will both have run out, by `time.monotonic`."""
        return float("inf") if self._deadline is None else self._deadline + (self._bank_seconds or 0)

    async def updates(self) -> AsyncIterator[Update]:
        """Yield each roster, line of chat, command, set of plans and turn's view, and then the result."""
        while not isinstance(update := await self._updates.get(), Disconnected | None):
            if isinstance(update, View):
                self._turn_read = update.turn
            yield update
        self._updates.put_nowait(update)  # so that a later reader ends the same way
        if update is not None:
            raise update

    async def views(self) -> AsyncIterator[View]:
        """Yield each turn's view, including the final one. When it ends, `result` is set."""
        async for update in self.updates():
            if isinstance(update, View):
                yield update

    async def ended(self) -> Result | None:
        """Wait for the result, without reading any update. None if the seat is given up or lost first."""
        await self._ended.wait()
        return self.result

    def receive(self, reply: SeatReply | wire.Roster | wire.Said | wire.Offered) -> None:
        """Apply a reply that is meant for this seat."""
        match reply:
            case wire.Delta():
                self._set_clock(reply)
                self._open_turn(apply_patch(self._document, reply.patch), reply.events)
            case wire.Snapshot():
                self._apply_snapshot(reply)
            case wire.Clock():
                self._set_clock(reply)
            case wire.Events():
                self._early_events += reply.events
            case wire.Roster() | wire.Radio() | wire.Plans():
                self._pass_on(reply)
            case wire.Said():
                self._add_chat(reply)
            case wire.Offered():
                self.offer = reply
            case wire.Ended():
                self.next_difficulty = reply.next_difficulty
                self.result = reply.result
                self._updates.put_nowait(self.result)
                self.end(None)
            case wire.Left(reason=reason):
                why = reason and f"the server took the seat back: {WHY_TAKEN_BACK.get(reason, reason)}"
                self.end(Disconnected(printable(why)) if why else None)

    def note_accepted(self, order: Order, turn: int) -> None:
        """Record an order that the server has accepted, which also stops the bank running."""
        if self.view and self.view.turn == turn:
            self._bank_seconds = self.bank_seconds
            self.pending = order

    def resume_request(self) -> wire.Resume | wire.Watch:
        """Return the request that claims this seat, or this watch, again."""
        if self.name is None:
            return self.watch_request
        return wire.Resume(match=self.match, seat=self.name, token=self.token or None)

    def take_early_events(self) -> list[dict[str, Any]]:
        """Return and forget the events that were sent ahead of their message."""
        events, self._early_events = self._early_events, []
        return events

    def end(self, error: Disconnected | None) -> None:
        """End the stream of updates. Its reader gets `error`, if there is one."""
        if not self._ended.is_set():
            self._deadline = None
            self._ended.set()
            self._updates.put_nowait(error)

    def _overtime_seconds(self) -> float:
        """Return how far past the deadline it is, if this seat still owes its order."""
        owing = self.pending is None and self.view is not None and self.name in self.view.awaiting
        return max(time.monotonic() - self._deadline, 0.0) if owing and self._deadline is not None else 0.0

    def _apply_snapshot(self, snapshot: wire.Snapshot) -> None:
        self.seed = self.seed if snapshot.seed is None else snapshot.seed
        self._set_clock(snapshot)
        if snapshot.view != self._document:  # after a drop it is often the view that was already given
            if self.name and self.view and self.view.turn == snapshot.turn:  # it missed only commands
                patch = make_patch(self._document, snapshot.view)
                self._pass_on(wire.Radio(match=self.match, seat=self.name, turn=snapshot.turn, patch=patch))
            else:
                self._open_turn(snapshot.view, snapshot.events)
        self._early_events, self.plans = [], {}
        self.pending = None if snapshot.order is None else Order.from_data(snapshot.order)

    def _pass_on(self, update: wire.Roster | wire.Radio | wire.Plans) -> None:
        """Apply a reply that is itself an update, and add it to the stream."""
        if isinstance(update, wire.Roster):
            self.roster = update
        elif isinstance(update, wire.Plans):
            self.plans = update.plans
        elif self.view:
            self._document = apply_patch(self._document, update.patch)
            self.view = replace(View.from_data(self._document), events=self.view.events)
        self._updates.put_nowait(update)

    def _open_turn(self, document: dict[str, Any], events: list[dict[str, Any]]) -> None:
        self._document = document
        self.view = View.from_data(document, self._early_events + events)
        self._early_events = []
        self.pending, self.plans = None, {}
        self._updates.put_nowait(self.view)

    def _set_clock(self, reply: wire.Snapshot | wire.Delta | wire.Clock) -> None:
        self._deadline = None if reply.deadline_ms is None else time.monotonic() + reply.deadline_ms / 1000
        self._bank_seconds = None if reply.bank_ms is None else reply.bank_ms / 1000

    def _add_chat(self, said: wire.Said) -> None:
        if (not self.chat or said.number > self.chat[-1].number) and self._is_for_me(said):
            self.chat.append(said)
            self._updates.put_nowait(said)

    def _is_for_me(self, said: wire.Said) -> bool:
        """Whether this seat may hear a line. One connection may hold seats on both teams, and watch too."""
        if said.to == "team":
            return (said.speaker or "").rpartition("-")[0] == (self.name or "").rpartition("-")[0]
        return said.to != "watchers" or self.name is None
