"""The environment's observations and actions for a pilot that flies from views."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Order, UnknownSeat, View
from furball.convert.from_view import ViewReader
from furball.convert.orders import racks_of, read_order
from furball.convert.scratch import SCRATCH
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.observations import observe
from furball_agents.errors import EnvError
from furball_agents.envs.spaces import HEADS, Floats, Rows


class Interpreter:
    """Turns a view into what `Furball-v0` would show that seat, and the answering action into an order."""

    def __init__(self) -> None:
        self._rows = Rows(1)
        self._reader: ViewReader | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Its buffers share memory, which a copy would lose, and hold nothing from one turn to the next."""
        return type(self), ()

    def observe(self, view: View) -> tuple[Floats, NDArray[np.bool_]]:
        """The observation, and the flat mask of `action_masks()`."""
        if view.seat is None:
            raise UnknownSeat("a spectator's view has no aircraft to observe from")
        if self._reader is None or not self._reader.fits(view):
            self._reader = ViewReader(view)
        self._seat, self._seen = self._reader.roster.seat_index(view.seat), self._reader.read(view)
        _, observations, masks, sights = self._rows.records
        observe(self._seen, self._seat, 0, observations, masks, sights)
        return self._rows.observations[0].copy(), self._rows.masks[0].copy()

    def order(self, action: ArrayLike) -> Order:
        """The order that `action` stands for in the view last observed."""
        if self._reader is None:
            raise EnvError("an action answers an observation: call observe(view) first")
        self._rows.load_actions(action, (len(HEADS),))
        actions, _, masks, sights = self._rows.records
        write_order(self._seen, 0, self._seat, 0, actions, masks, sights, SCRATCH.orders)
        roster = self._reader.roster
        return read_order(SCRATCH.orders[self._seat], roster, racks_of(self._seen, self._seat, roster))
