"""How much a connection or an address may still do. It does no I/O."""

from dataclasses import dataclass
from typing import Self

from furball.protocol import ErrorCode, Refusal

BURST_SECONDS = 5


@dataclass(slots=True)
class Allowance:
    """A token bucket. A rate of 0 is no limit."""

    rate_per_second: float
    most: float
    rule: str  # told to whoever runs out
    used: float = 0.0
    at: float = 0.0

    @classmethod
    def per_second(cls, count: int, what: str) -> Self:
        return cls(count, count * BURST_SECONDS, f"{count} {what} a second")

    @classmethod
    def per_minute(cls, count: int, what: str) -> Self:
        return cls(count / 60, count, f"{count} {what} a minute")

    def check(self, now: float) -> None:
        self._refill(now)
        if self.rate_per_second and self.used + 1 > self.most:
            wait_seconds = max((self.used + 1 - self.most) / self.rate_per_second, 0.01)
            problem = f"too fast: the limit is {self.rule}; try again in {wait_seconds:.2f} s"
            raise Refusal(ErrorCode.TOO_FAST, problem)

    def charge(self, cost: float = 1) -> None:
        """Nothing costs more than a second's worth, so that a low rate still lets a match be set up."""
        if self.rate_per_second:
            self.used += 1 if cost == 1 else min(cost, max(self.rate_per_second, 1))

    def is_whole(self, now: float) -> bool:
        self._refill(now)
        return not self.used

    def _refill(self, now: float) -> None:
        self.used = max(self.used - (now - self.at) * self.rate_per_second, 0.0)
        self.at = now
