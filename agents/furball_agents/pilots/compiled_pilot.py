"""The base of the built-in pilots and policy files, which fly on a censored record."""

from abc import ABC, abstractmethod
from typing import Any

from furball import Order, View
from furball.convert.censored_battle import CensoredBattle
from furball.convert.from_view import SeatReader


class CompiledPilot(ABC):
    """An ordinary `Pilot`, to which a host that has the game may give its censored record in place of a view.

    The same position and seed give the same order either way, and in the batch kernel.
    """

    instant = True  # quick enough to call on an event loop

    def __init__(self) -> None:
        self.seed = 0
        self._reader = SeatReader()

    def start(self, seat: str, seed: int) -> None:
        self.seed = seed

    def order(self, view: View) -> Order:
        return self.order_in(self._reader.read(view))

    def order_in(self, battle: CensoredBattle) -> Order:
        return battle.read_order(self.decide(battle))

    @abstractmethod
    def decide(self, battle: CensoredBattle) -> Any:
        """Return the record of the order to give."""
