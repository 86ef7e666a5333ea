"""A pilot at the controls of a seat on a server."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from furball import FurballError, IllegalOrder, Order, Pilot, PilotError, Result, View
from furball.pilot import finish_pilot, start_pilot
from furball.protocol import ErrorCode, Refusal
from furball.text import printable
from furball_clients.errors import BUSY, BUSY_WAIT_SECONDS, Disconnected

if TYPE_CHECKING:
    from furball_clients.seat import Seat

T = TypeVar("T")

# An order that met the deadline on its way; that turn was flown without it.
TOO_LATE = (ErrorCode.WRONG_TURN, ErrorCode.MATCH_OVER)


class Flight:
    def __init__(self, seat: "Seat", pilot: Pilot) -> None:
        self._seat = seat
        self._pilot = pilot
        self._label = type(pilot).__name__
        self._warm = False  # even an instant pilot may load or compile for its first order

    async def fly(self, name: str) -> Result:
        seat, pilot = self._seat, self._pilot
        await self._think(lambda: start_pilot(pilot, name, seat.seed))
        async for view in seat.views():
            if view is seat.view and seat.name in view.awaiting:
                await self._send(await self._decide(view), view)
        if (result := seat.result) is None:
            raise Disconnected(f"{name} was given up before the match ended")
        await self._think(lambda: finish_pilot(pilot, result))
        return result

    async def _decide(self, view: View) -> Order:
        order = await self._think(lambda: self._pilot.order(view))
        self._warm = True
        if not isinstance(order, Order):
            raise PilotError(f"{self._label} returned {type(order).__name__}, not an Order")
        return order

    async def _send(self, order: Order, view: View) -> None:
        """A server may be unable to store orders for hours, and its clock stands still meanwhile."""
        while view is self._seat.view:
            try:
                await self._seat.order(order, view.turn)
                return
            except IllegalOrder as error:
                problem = f"{self._label} gave an illegal order on turn {view.turn}: {error}"
                if not self._seat.rated:
                    raise PilotError(problem) from error
                logging.getLogger("furball").warning(printable(problem))  # a fault; the match goes on
                return
            except Refusal as refusal:
                if refusal.code == ErrorCode.WRONG_TURN and self._seat.taken_over:
                    await self._seat.take_back()  # or the server's pilot would always be first
                if refusal.code in TOO_LATE or self._seat._ended.is_set():
                    return
                if refusal.code not in BUSY:
                    raise
            await asyncio.sleep(BUSY_WAIT_SECONDS)

    async def _think(self, thought: Callable[[], T]) -> T:
        """Off the event loop, which must keep reading, unless the pilot says that it is `instant`."""
        try:
            if self._warm and getattr(self._pilot, "instant", False):
                return thought()
            return await asyncio.to_thread(thought)
        except FurballError:
            raise
        except Exception as error:
            raise PilotError(printable(f"{self._label} failed in flight: {error!r}")) from error
