"""What a compiled pilot flies on, whether it comes from a game or from a view."""

from typing import Any, NamedTuple

from furball.convert.orders import racks_of, read_order
from furball.convert.unit_index import UnitIndex
from furball.order import Order


class CensoredBattle(NamedTuple):
    """A battle as one seat's team knows it. Its source reuses the record, so do not keep it."""

    seen: Any  # an array, whose item 0 is the record
    units: UnitIndex
    seat: int
    turn: int

    def read_order(self, record: Any) -> Order:
        """Convert a `state.Order` of this seat to an order."""
        return read_order(record, self.units, racks_of(self.seen, self.seat, self.units))
