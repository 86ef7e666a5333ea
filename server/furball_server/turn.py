"""The orders and the clock of the turn that is open."""

from dataclasses import dataclass, field
from math import inf

from furball import Order


@dataclass(slots=True)
class OpenTurn:
    number: int
    awaited: list[str]
    deadline: float = inf
    overdue: bool = False  # the deadline has passed, and fill pilots fly for the late
    orders: dict[str, Order] = field(default_factory=dict)  # from clients
    fill_orders: dict[str, Order] = field(default_factory=dict)
    thinking: dict[str, float] = field(default_factory=dict)  # when each asked pilot runs out of time

    def owing(self) -> list[str]:
        return [seat for seat in self.awaited if seat not in self.orders and seat not in self.fill_orders]

    def flown(self) -> dict[str, Order]:
        """A client's own order counts for as long as the turn is open."""
        return self.fill_orders | self.orders

    def deadline_ms(self, now: float) -> int | None:
        return None if self.deadline == inf else max(0, round(1000 * (self.deadline - now)))

    @property
    def alarm(self) -> float:
        """When time alone next changes something."""
        if not self.awaited:
            return -inf
        return min([inf if self.overdue else self.deadline, *self.thinking.values()])
