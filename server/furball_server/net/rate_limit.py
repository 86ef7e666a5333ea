"""Token buckets, and the limits that all connections from one address share."""

from dataclasses import dataclass
from math import ceil
from typing import Self

from furball.protocol import ErrorCode, Refusal
from furball_server.settings import Settings

BURST_SECONDS = 5


@dataclass(slots=True)
class TokenBucket:
    """A rate limit that allows a burst of `capacity`. A rate of 0 is no limit."""

    rate_per_second: float
    capacity: float
    description: str  # of the limit, for the refusal
    used: float = 0.0
    refilled_at: float = 0.0

    @classmethod
    def per_second(cls, count: int, what: str) -> Self:
        return cls(count, count * BURST_SECONDS, f"{count} {what} a second")

    @classmethod
    def per_minute(cls, count: int, what: str) -> Self:
        return cls(count / 60, count, f"{count} {what} a minute")

    def check(self, now: float) -> None:
        """Refuse with `too-fast` unless at least one token is left."""
        self._refill(now)
        if self.rate_per_second and self.used + 1 > self.capacity:
            wait_seconds = max((self.used + 1 - self.capacity) / self.rate_per_second, 0.01)
            problem = f"too fast: the limit is {self.description}; try again in {wait_seconds:.2f} s"
            raise Refusal(ErrorCode.TOO_FAST, problem, retry_ms=ceil(1000 * wait_seconds))

    def charge(self) -> None:
        if self.rate_per_second:
            self.used += 1

    def is_full(self, now: float) -> bool:
        self._refill(now)
        return not self.used

    def _refill(self, now: float) -> None:
        self.used = max(self.used - (now - self.refilled_at) * self.rate_per_second, 0.0)
        self.refilled_at = now


@dataclass(slots=True)
class AddressUsage:
    """What one address is using. It outlasts its connections, so reconnecting resets no limit."""

    wrong_passwords: TokenBucket
    new_matches: TokenBucket
    connections: int = 0
    fleet_connections: int = 0  # those of `connections` that do not count toward the address's limit


class AddressLimits:
    """The usage of every address that is connected, or was lately."""

    def __init__(self, settings: Settings) -> None:
        self.by_address: dict[str, AddressUsage] = {}
        self._settings = settings

    def usage(self, address: str) -> AddressUsage:
        if address not in self.by_address:
            self.by_address[address] = AddressUsage(
                TokenBucket.per_minute(self._settings.guesses_per_minute, "wrong passwords"),
                TokenBucket.per_minute(self._settings.matches_per_minute, "new matches"),
            )
        return self.by_address[address]

    def is_at_connection_limit(self, address: str) -> bool:
        usage = self.usage(address)
        return 0 < self._settings.max_connections_per_address <= usage.connections - usage.fleet_connections

    def forget_idle(self, now: float) -> None:
        """Drop the addresses that have no connection and whose buckets have refilled."""
        self.by_address = {
            address: usage
            for address, usage in self.by_address.items()
            if usage.connections
            or not (usage.wrong_passwords.is_full(now) and usage.new_matches.is_full(now))
        }
