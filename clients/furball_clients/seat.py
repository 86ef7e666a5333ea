"""One seat in one match, and all that it can ask for."""

import asyncio
import secrets
import time
from typing import TYPE_CHECKING, Literal

from furball import Order, Pilot, Preview, Result, UnknownSeat
from furball import protocol as wire
from furball_clients.errors import RepeatRefused
from furball_clients.flight import TOO_LATE, Flight
from furball_clients.tracking import Tracker

if TYPE_CHECKING:
    from furball_clients.client import Client

CHAT_KEY_BYTES = 8


class Seat(Tracker):
    """Made by `Client.join`, `quick`, `queue`, `resume` or `watch`."""

    def __init__(self, client: "Client", match: str, name: str | None, token: str) -> None:
        super().__init__(match, name)
        self.token = token
        self._client = client
        self._ask = client._nodes.ask
        self._watch = wire.Watch(match=match)
        self._granted = False  # the server has said yes to it
        self._moving_to: str | None = None
        self._leaving = False
        self._ordering = asyncio.Lock()  # or an order that is sent again could overtake its replacement

    @property
    def connected(self) -> bool:
        """False while the client reconnects, and once it has closed or given up."""
        return self._client._nodes.link_of(self.match).connected

    async def fly(self, pilot: Pilot) -> Result:
        """Let `pilot` give every order until the match ends. One that falls behind skips to the open turn."""
        return await Flight(self, pilot).fly(self._own_name())

    async def order(self, order: Order, turn: int | None = None) -> None:
        """Give or replace the order for `turn`: by default that of the last view read, never a newer one."""
        open_turn, deadline = self.view.turn if self.view else 1, self._last_moment()
        turn = (self._turn_read or open_turn) if turn is None else turn
        request = wire.SubmitOrder(match=self.match, seat=self._own_name(), turn=turn, order=order.to_data())
        first = self.pending is None and turn == open_turn and not (self.result or self.taken_over)
        async with self._ordering:
            try:
                await self._ask(request, wire.Accepted, lambda _: self._note_accepted(order, turn))
            except RepeatRefused as refusal:
                # Before its deadline, only this order can have let the turn be flown.
                if not (refusal.code in TOO_LATE and first and time.monotonic() < deadline):
                    raise

    async def preview(self, order: Order) -> Preview:
        """What the order would come to. It changes nothing."""
        request = wire.PreviewOrder(match=self.match, seat=self._own_name(), order=order.to_data())
        return (await self._ask(request, wire.Previewed)).preview

    async def take_back(self) -> None:
        """End a takeover without ordering, so that the turn waits for this seat again."""
        if not self._ended.is_set():
            await self._ask(self._claim(), wire.Message)

    async def move(self, to: str) -> None:
        """Change to a free seat before the start. `name` follows."""
        self._moving_to = to
        try:
            await self._ask(
                wire.Move(match=self.match, seat=self._own_name(), to=to), wire.Seated, self._moved
            )
        except RepeatRefused:
            if self.name != to:
                raise
        finally:
            self._moving_to = None

    async def say(self, text: str, to: Literal["all", "team"] = "all") -> None:
        """Only other watchers hear a watcher."""
        key = secrets.token_hex(CHAT_KEY_BYTES)
        await self._ask(wire.Chat(match=self.match, seat=self.name, to=to, text=text, key=key), wire.Done)

    async def rematch(self) -> "Seat":
        """The same seat in this finished match's sequel."""
        request = wire.Rematch(match=self.match, seat=self._own_name(), token=self.token)
        return await self._client._sit(request)

    async def leave(self) -> None:
        """Give the seat up. In a running match an AI pilot flies it from then on; a rated one is lost."""
        holdings = self._client._holdings
        # A watcher's `leave` would give up this connection's seats in the match too.
        if self.name is not None or holdings.of(self.match).keys() <= {None}:
            self._leaving = True
            try:
                await self._ask(wire.Leave(match=self.match, seat=self.name), wire.Left)
            except wire.Refusal:
                if not self._ended.is_set():
                    raise
            finally:
                self._leaving = False
        holdings.remove(self)
        self._end(None)

    def _claim(self) -> wire.Resume | wire.Watch:
        """The request that puts this seat on a new socket."""
        return (
            self._watch
            if self.name is None
            else wire.Resume(match=self.match, seat=self.name, token=self.token)
        )

    def _moved(self, seated: wire.Seated) -> None:
        self._client._holdings.rename(self, seated.seat)
        self.seed = seated.seed

    def _note_accepted(self, order: Order, turn: int) -> None:
        if self.view and self.view.turn == turn:
            self._bank_seconds = self.bank_seconds
            self.pending = order

    def _last_moment(self) -> float:
        return float("inf") if self._deadline is None else self._deadline + (self._bank_seconds or 0)

    def _own_name(self) -> str:
        if self.name is None:
            raise UnknownSeat("a spectator has no aircraft to fly")
        return self.name
