"""What each address holds and has used. It outlasts connections, so reconnecting wins nothing back."""

from dataclasses import dataclass

from furball_server.allowance import Allowance
from furball_server.settings import Settings


@dataclass(slots=True)
class Visitor:
    guesses: Allowance
    matches: Allowance
    connections: int = 0
    fleet_connections: int = 0  # of `connections`; they do not count toward the address's limit


class Visitors:
    def __init__(self, settings: Settings) -> None:
        self.by_address: dict[str, Visitor] = {}
        self._settings = settings

    def at(self, address: str) -> Visitor:
        if address not in self.by_address:
            self.by_address[address] = Visitor(
                Allowance.per_minute(self._settings.guesses_per_minute, "wrong passwords"),
                Allowance.per_minute(self._settings.matches_per_minute, "new matches"),
            )
        return self.by_address[address]

    def is_full(self, address: str) -> bool:
        visitor = self.at(address)
        return (
            0 < self._settings.max_connections_per_address <= visitor.connections - visitor.fleet_connections
        )

    def forget_idle(self, now: float) -> None:
        self.by_address = {
            address: visitor
            for address, visitor in self.by_address.items()
            if visitor.connections or not (visitor.guesses.is_whole(now) and visitor.matches.is_whole(now))
        }
