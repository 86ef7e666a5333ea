"""A seat in a match: the requests that it can make, and flying it with a pilot."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import msgspec

from furball import FurballError, IllegalOrder, Order, Pilot, PilotError, Preview, Result, UnknownSeat, View
from furball import protocol as wire
from furball.command import Kind, checked_command
from furball.debrief import AssessedOrder
from furball.events import Event
from furball.pilot import finish_pilot, obeys_commands, start_pilot
from furball.text import printable
from furball_clients.connection import NodeRouter
from furball_clients.errors import BUSY, BUSY_WAIT_SECONDS, Disconnected, RetryRefused
from furball_clients.match_tracker import MatchTracker

CHAT_KEY_BYTES = 8
TOO_LATE = (wire.ErrorCode.WRONG_TURN, wire.ErrorCode.MATCH_OVER)  # the order's turn has been flown

T = TypeVar("T")


class Seat(MatchTracker):
    """A seat in a match, or a spectator. `Client.join`, `quick`, `queue`, `resume` and `watch` make one."""

    def __init__(self, router: NodeRouter, match: str, name: str | None, token: str = "") -> None:
        super().__init__(match, name, token)
        self._router = router
        self._ask = router.ask
        self._ordering = asyncio.Lock()  # so that a resent order or command cannot overtake its replacement

    @staticmethod
    async def take(router: NodeRouter, request: wire.Join | wire.Quick | wire.Queue | wire.Rematch) -> "Seat":
        """Send a request that is answered with `seated`, and return the new seat."""
        seats: list[Seat] = []

        # It runs as the answer is read, since the whole match may be over before this task wakes.
        def register(seated: wire.Seated) -> None:
            seat = router.seats.add(Seat(router, seated.match, seated.seat))
            seat.seed, seat.token, seat.granted = seated.seed, seated.token, True
            seats.append(seat)

        await router.ask(request, wire.Seated, register)
        return seats[0]

    @staticmethod
    async def follow(router: NodeRouter, request: wire.Resume | wire.Watch) -> "Seat":
        """Resume a seat or start watching, and return the seat."""
        name, token = (request.seat, request.token or "") if isinstance(request, wire.Resume) else (None, "")
        # It is registered before it asks, because a roster and events may arrive ahead of the answer.
        seat = router.seats.add(Seat(router, request.match, name, token))
        try:
            await router.ask(request, wire.Message, lambda _: setattr(seat, "granted", True))
        finally:
            if not seat.granted:
                router.seats.remove(seat)
        if isinstance(request, wire.Watch):
            seat.watch_request = request
        return seat

    @property
    def connected(self) -> bool:
        """Whether the server is in reach. It is False during a reconnect, and once the client has closed."""
        return self._router.connection_for(self.match).connected

    async def fly(self, pilot: Pilot) -> Result:
        """Let `pilot` give every order until the match ends. One that falls behind skips to the open turn.

        A host's seat starts the match once it is full. A pilot that obeys commands orders again after each.
        """
        name, threaded = self._own_name(), ThreadedPilot(pilot)
        await threaded.call(lambda: start_pilot(pilot, name, self.seed))
        ordered_for = None
        async for update in self.updates():
            if update is self.roster and self.hosting and self.waits_for_host:
                await start_match(self._router, self.match)
            elif isinstance(update, View | wire.Radio) and (view := self.view) and self.name in view.awaiting:
                situation = view.turn, view.me.command if obeys_commands(pilot) else None
                if update.turn == view.turn and situation != ordered_for:
                    ordered_for = situation
                    await self._send_pilots_order(await threaded.order(view), view, threaded.label)
        if (result := self.result) is None:
            raise Disconnected(f"{name} was given up before the match ended")
        await threaded.call(lambda: finish_pilot(pilot, result))
        return result

    async def order(self, order: Order, turn: int | None = None) -> None:
        """Give or replace the order for `turn`: by default that of the last view read, never a newer one."""
        open_turn, deadline = self.view.turn if self.view else 1, self.final_deadline
        turn = self.default_turn if turn is None else turn
        request = wire.SubmitOrder(match=self.match, seat=self._own_name(), turn=turn, order=order.to_data())
        first = self.pending is None and turn == open_turn and not (self.result or self.taken_over)
        async with self._ordering:
            try:
                await self._ask(request, wire.Accepted, lambda _: self.note_accepted(order, turn))
            except RetryRefused as refusal:
                # If the turn was flown before its deadline, the first copy of this order must have arrived.
                if not (refusal.code in TOO_LATE and first and time.monotonic() < deadline):
                    raise

    async def command(self, kind: Kind, to: str | None = None, target: str | None = None) -> None:
        """Give a standing command to the teammate `to`, or to the whole team. `view` then shows it."""
        checked_command(kind, to, target)
        request = wire.GiveCommand(match=self.match, seat=self._own_name(), kind=kind, to=to, target=target)
        async with self._ordering:
            await self._ask(request, wire.Done)

    async def preview(self, order: Order) -> Preview:
        """Fetch an order's path and risks, without giving it."""
        request = wire.PreviewOrder(match=self.match, seat=self._own_name(), order=order.to_data())
        return (await self._ask(request, wire.Previewed)).preview

    async def hints(self) -> list[AssessedOrder]:
        """Fetch a few good orders for the open turn, the best first. `roster.hints` says if there are any."""
        request = wire.AskHint(match=self.match, seat=self._own_name())
        while retry_ms := (hinted := await self._ask(request, wire.Hinted)).retry_ms:  # noqa: ASYNC110
            await asyncio.sleep(retry_ms / 1000)
        return hinted.hints

    async def take_back(self) -> None:
        """Take the seat back from the AI pilot that took it over, without giving an order."""
        if not self.has_ended:
            await self._ask(self.resume_request(), wire.Message)

    async def move(self, to: str) -> None:
        """Change to a free seat before the start. `name` changes with it."""
        self.moving_to = to
        try:
            request = wire.Move(match=self.match, seat=self._own_name(), to=to)
            await self._ask(request, wire.Seated, self._on_moved)
        except RetryRefused:
            if self.name != to:
                raise
        finally:
            self.moving_to = None

    async def say(self, text: str, to: Literal["all", "team"] = "all") -> None:
        """Send a line of chat. A watcher's lines reach only other watchers."""
        key = secrets.token_hex(CHAT_KEY_BYTES)
        await self._ask(wire.Chat(match=self.match, seat=self.name, to=to, text=text, key=key), wire.Done)

    async def recall(self, turn: int) -> list[Event]:
        """Fetch the events of a turn that has been flown, as this seat may see them. 0 is the start."""
        events: list[dict[str, Any]] = []

        # It runs as the answer is read, or the next turn would take the events that were sent ahead of it.
        def collect(recalled: wire.Recalled) -> None:
            events.extend(self.take_early_events() + recalled.events)

        await self._ask(wire.Recall(match=self.match, seat=self.name, turn=turn), wire.Recalled, collect)
        return msgspec.convert(events, list[Event])

    async def rematch(self, fill: str | None = None) -> "Seat":
        """Take the same seat in a rematch. After a match with no other player, `fill` flies the enemy."""
        request = wire.Rematch(match=self.match, seat=self._own_name(), token=self.token or None, fill=fill)
        return await Seat.take(self._router, request)

    async def leave(self) -> None:
        """Give the seat up. In a running match an AI pilot flies it from then on; a rated one is lost."""
        registry = self._router.seats
        # A watcher's `leave` would give up this connection's seats in the match too.
        if self.name is not None or registry.in_match(self.match).keys() <= {None}:
            self.leaving = True
            try:
                await self._ask(wire.Leave(match=self.match, seat=self.name), wire.Left)
            except wire.Refusal:
                if not self.has_ended:
                    raise
            finally:
                self.leaving = False
        registry.remove(self)
        self.end(None)

    async def _send_pilots_order(self, order: Order, view: View, label: str) -> None:
        """Send an order until it is accepted or its turn is over.

        A busy server is retried without limit: it may be unable to store orders for hours, and its clocks
        stand still meanwhile.
        """
        while self.view and self.view.turn == view.turn:
            try:
                await self.order(order, view.turn)
                return
            except IllegalOrder as error:
                problem = f"{label} gave an illegal order on turn {view.turn}: {error}"
                if not self.rated:
                    raise PilotError(problem) from error
                logging.getLogger("furball").warning(printable(problem))  # a fault; the match goes on
                return
            except wire.Refusal as refusal:
                if refusal.code == wire.ErrorCode.WRONG_TURN and self.taken_over:
                    await self.take_back()  # or the server's pilot would order first on every turn
                if refusal.code in TOO_LATE or self.has_ended:
                    return
                if refusal.code not in BUSY:
                    raise
            await asyncio.sleep(BUSY_WAIT_SECONDS)

    def _on_moved(self, seated: wire.Seated) -> None:
        self._router.seats.rename(self, seated.seat)
        self.seed = seated.seed

    def _own_name(self) -> str:
        if self.name is None:
            raise UnknownSeat("a spectator has no aircraft to fly")
        return self.name


async def start_match(router: NodeRouter, match: str, token: str | None = None) -> None:
    """Start a match, unless it has started."""
    try:
        await router.ask(wire.Start(match=match, token=token), wire.Started)
    except wire.Refusal as refusal:
        if refusal.code not in (wire.ErrorCode.ALREADY_STARTED, wire.ErrorCode.MATCH_OVER):
            raise


class ThreadedPilot:
    """Calls a pilot in a thread, so that the event loop keeps reading. An `instant` one needs no thread."""

    def __init__(self, pilot: Pilot) -> None:
        self.label = type(pilot).__name__
        self._pilot = pilot
        self._has_ordered = False  # even an instant pilot may load or compile for its first order

    async def order(self, view: View) -> Order:
        order = await self.call(lambda: self._pilot.order(view))
        self._has_ordered = True
        if not isinstance(order, Order):
            raise PilotError(f"{self.label} returned {type(order).__name__}, not an Order")
        return order

    async def call(self, function: Callable[[], T]) -> T:
        """Run some of the pilot's code, and turn its exceptions into a PilotError."""
        try:
            if self._has_ordered and getattr(self._pilot, "instant", False):
                return function()
            return await asyncio.to_thread(function)
        except FurballError:
            raise
        except Exception as error:
            raise PilotError(printable(f"{self.label} failed in flight: {error!r}")) from error
