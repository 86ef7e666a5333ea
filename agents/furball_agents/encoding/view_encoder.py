"""The environment's observations and actions, for a pilot that flies from views."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Order, UnknownSeat, View
from furball.convert.from_view import ViewReader
from furball.convert.orders import racks_of, read_order
from furball.convert.scratch import SCRATCH
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.arrays import HEADS, Floats, LearnerArrays
from furball_agents.encoding.observations import observe
from furball_agents.errors import EnvError


class ViewEncoder:
    """Turns a view into what `Furball-v0` would show that seat, and the answering action into an order."""

    def __init__(self) -> None:
        self._arrays = LearnerArrays(1)
        self._reader: ViewReader | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts afresh: the arrays share memory, and hold nothing from one turn to the next."""
        return type(self), ()

    def observe(self, view: View) -> tuple[Floats, NDArray[np.bool_]]:
        """Return the observation, and the flat mask that `action_masks()` would give."""
        if view.seat is None:
            raise UnknownSeat("a spectator's view has no aircraft to observe from")
        if self._reader is None or not self._reader.fits(view):
            self._reader = ViewReader(view)
        self._seat, self._seen = self._reader.units.seat_index(view.seat), self._reader.read(view)
        _, observations, masks, slot_units = self._arrays.records
        observe(self._seen, self._seat, 0, observations, masks, slot_units)
        return self._arrays.observations[0].copy(), self._arrays.masks[0].copy()

    def order(self, action: ArrayLike) -> Order:
        """Return the order that `action` stands for in the view last observed."""
        if self._reader is None:
            raise EnvError("an action answers an observation: call observe(view) first")
        self._arrays.load_actions(action, (len(HEADS),))
        actions, _, masks, slot_units = self._arrays.records
        write_order(self._seen, 0, self._seat, 0, actions, masks, slot_units, SCRATCH.orders)
        units = self._reader.units
        return read_order(SCRATCH.orders[self._seat], units, racks_of(self._seen, self._seat, units))
