"""One seat in one match: its view, kept up from patches, and its orders."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from furball import FurballError, IllegalOrder, Order, Pilot, PilotError, Preview, Result, UnknownSeat, View
from furball import protocol as wire
from furball.narration import printable
from furball.patch import apply_patch
from furball.pilot import finish_pilot, start_pilot
from furball_clients.link import Disconnected

if TYPE_CHECKING:
    from furball_clients.client import Client

T = TypeVar("T")
Update = wire.Roster | View | Result

# An order that met the deadline on its way; the server's own pilot flew that turn.
TOO_LATE = (wire.ErrorCode.WRONG_TURN, wire.ErrorCode.MATCH_OVER)


class Seat:
    """Made by `Client.join`, `resume` or `watch`. Its attributes are always the newest known."""

    def __init__(self, client: "Client", match: str, name: str | None, token: str) -> None:
        self.match = match
        self.name = name
        self.token = token
        self.seed = 0
        self.roster: wire.Roster | None = None
        self.view: View | None = None
        self.result: Result | None = None
        self._client = client
        self._document: dict[str, Any] = {}
        self._early_events: list[dict[str, Any]] = []
        self._deadline: float | None = None
        self._turn_read: int | None = None
        self._warm = False  # even an instant pilot may load or compile for its first order
        self._updates: asyncio.Queue[Update | Disconnected | None] = asyncio.Queue()
        self._ended = asyncio.Event()

    @property
    def seconds_left(self) -> float | None:
        """Until the open turn's deadline; None without a clock."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)

    async def updates(self) -> AsyncIterator[Update]:
        """Each roster and each turn's view, once and in order, then the result."""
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

    async def order(self, order: Order, turn: int | None = None) -> None:
        """Give or replace the order for `turn`: by default that of the last view read, never a newer one."""
        if turn is None:
            turn = self._turn_read or (self.view.turn if self.view else 1)
        request = wire.SubmitOrder(match=self.match, seat=self._own_name(), turn=turn, order=order.to_data())
        await self._client._ask(request, wire.Accepted)

    async def preview(self, order: Order) -> Preview:
        """What the order would come to. It changes nothing."""
        request = wire.PreviewOrder(match=self.match, seat=self._own_name(), order=order.to_data())
        return (await self._client._ask(request, wire.Previewed)).preview

    async def leave(self) -> None:
        """Give the seat up. In a running match an AI pilot flies it from then on."""
        await self._client._ask(wire.Leave(match=self.match, seat=self.name), wire.Left)

    async def fly(self, pilot: Pilot) -> Result:
        """Let `pilot` give every order until the match ends. One that falls behind skips to the open turn."""
        name = self._own_name()
        await self._think(pilot, lambda: start_pilot(pilot, name, self.seed))
        async for view in self.views():
            if view is self.view and name in view.awaiting:
                await self._fly_turn(pilot, view)
        if (result := self.result) is None:
            raise Disconnected(f"{name} was given up before the match ended")
        await self._think(pilot, lambda: finish_pilot(pilot, result))
        return result

    async def _fly_turn(self, pilot: Pilot, view: View) -> None:
        order = await self._think(pilot, lambda: pilot.order(view))
        self._warm = True
        if not isinstance(order, Order):
            raise PilotError(f"{type(pilot).__name__} returned {type(order).__name__}, not an Order")
        try:
            await self.order(order, view.turn)
        except IllegalOrder as error:
            raise PilotError(
                f"{type(pilot).__name__} gave an illegal order on turn {view.turn}: {error}"
            ) from error
        except wire.Refusal as refusal:
            if refusal.code not in TOO_LATE and self.result is None:
                raise

    async def _think(self, pilot: Pilot, thought: Callable[[], T]) -> T:
        """Off the event loop, which must keep reading, unless the pilot says that it is `instant`."""
        try:
            if self._warm and getattr(pilot, "instant", False):
                return thought()
            return await asyncio.to_thread(thought)
        except FurballError:
            raise
        except Exception as error:
            raise PilotError(printable(f"{type(pilot).__name__} failed in flight: {error!r}")) from error

    def _own_name(self) -> str:
        if self.name is None:
            raise UnknownSeat("a spectator has no aircraft to fly")
        return self.name

    def _receive(
        self, reply: wire.Roster | wire.Snapshot | wire.Delta | wire.Events | wire.Ended | wire.Left
    ) -> None:
        match reply:
            case wire.Roster():
                self.roster = reply
                self._updates.put_nowait(reply)
            case wire.Events():
                self._early_events += reply.events
            case wire.Snapshot():
                self.seed = self.seed if reply.seed is None else reply.seed
                self._open_turn(reply.view, reply)
            case wire.Delta():
                self._open_turn(apply_patch(self._document, reply.patch), reply)
            case wire.Ended():
                self.result = reply.result
                self._updates.put_nowait(self.result)
                self._end(None)
            case wire.Left(reason=reason):
                self._end(
                    Disconnected(printable(f"the server took the seat back: {reason}")) if reason else None
                )

    def _open_turn(self, document: dict[str, Any], reply: wire.Snapshot | wire.Delta) -> None:
        self._document = document
        self.view = View.from_data(document, self._early_events + reply.events)
        self._early_events = []
        self._deadline = None if reply.deadline_ms is None else time.monotonic() + reply.deadline_ms / 1000
        self._updates.put_nowait(self.view)

    def _end(self, error: Disconnected | None) -> None:
        self._deadline = None
        self._ended.set()
        self._updates.put_nowait(error)
