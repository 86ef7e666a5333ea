"""The environment's observations and actions, for a pilot that flies from views."""

from numpy.typing import ArrayLike

from furball import Order, View
from furball.convert.censored_battle import CensoredBattle
from furball.convert.from_view import SeatReader
from furball_agents.encoding.arrays import HEADS, Flags, Floats, LearnerArrays
from furball_agents.errors import EnvError


class ViewEncoder:
    """Turns a view into what `Furball-v0` would show that seat, and the answering action into an order.

    With `radio`, it is what `Furball-v1` would show.
    """

    def __init__(self, radio: bool = False) -> None:
        self._arrays, self._radio = LearnerArrays(1), radio
        self._reader = SeatReader()
        self._battle: CensoredBattle | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts afresh: the arrays share memory, and hold nothing from one turn to the next."""
        return type(self), (self._radio,)

    def observe(self, view: View) -> tuple[Floats, Flags]:
        """Return the observation, and the flat mask that `action_masks()` would give."""
        self._battle = self._reader.read(view)
        self._arrays.observe(0, self._battle, self._radio)
        return self._arrays.observed(self._radio, 0).copy(), self._arrays.masks[0].copy()

    def order(self, action: ArrayLike) -> Order:
        """Return the order that `action` stands for in the view last observed."""
        if self._battle is None:
            raise EnvError("an action answers an observation: call observe(view) first")
        self._arrays.load_actions(action, (len(HEADS),))
        return self._battle.read_order(self._arrays.order_record(0, self._battle))
