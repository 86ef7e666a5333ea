"""The orders and the clock of the turn that is open."""

from math import inf

from msgspec import Struct

from furball import Order


class OpenTurn(Struct, gc=False):
    number: int
    awaited: list[str]
    deadline: float = inf  # a seat's bank comes on top
    paused_at: float | None = None
    grace_ends: float = -inf  # after a restart, until when a seat that was taken over may be on its way back
    next_due: float = inf  # when a pilot is next to be asked
    orders: dict[str, Order] = {}  # from clients
    fill_orders: dict[str, Order] = {}
    thinking: dict[str, float] = {}  # when each asked pilot runs out of time

    @property
    def paused(self) -> bool:
        return self.paused_at is not None

    @property
    def alarm(self) -> float:
        """When time alone next changes something."""
        due = self.next_due if self.paused_at is None else inf
        return min(due, *self.thinking.values()) if self.thinking else due

    def owing(self) -> list[str]:
        return [seat for seat in self.awaited if seat not in self.orders and seat not in self.fill_orders]

    def flown(self) -> dict[str, Order]:
        """A client's own order counts for as long as the turn is open."""
        return self.fill_orders | self.orders

    def late_seconds(self, now: float) -> float:
        """How far the clock stands past the deadline; negative before it."""
        return (now if self.paused_at is None else self.paused_at) - self.deadline

    def deadline_ms(self, now: float) -> int | None:
        return None if self.paused_at is not None else ms_until(self.deadline, now)

    def set_paused(self, paused: bool, now: float) -> None:
        if self.paused_at is not None:
            self.deadline += now - self.paused_at
        self.paused_at = now if paused else None


def ms_until(moment: float, now: float) -> int | None:
    return None if moment == inf else max(0, round(1000 * (moment - now)))
