"""The disk space that the matches in memory may need, and each client's share of it."""

from collections import Counter

from furball import Scenario
from furball.protocol import ErrorCode, Refusal

# What one aircraft may add to a turn.
AIRCRAFT_BYTES = 3 * 1024
BYTES_PER_GUNNER = 3 * 1024
BYTES_PER_MISSILE = 1024
BYTES_PER_GROUND_UNIT = 768  # a strafing run rolls against each one in its path


class DiskShares:
    """Keeps one client's matches from making the server short of space for everyone."""

    def __init__(self) -> None:
        self._total_bytes = 0
        self._bytes_by_client = Counter[bytes]()

    def count(self, client: bytes | None, scenario: Scenario, change: int) -> None:
        """Count a match that enters memory (`change` is 1) or leaves it (-1)."""
        size = change * bytes_to_play(scenario)
        self._total_bytes += size
        if client:
            self._bytes_by_client[client] += size
            if not self._bytes_by_client[client]:
                del self._bytes_by_client[client]

    def check(self, client: bytes | None, scenario: Scenario, bytes_for_matches: int) -> None:
        """Refuse a new match if its client would then hold more space than is left spare."""
        size = bytes_to_play(scenario)
        if client and self._bytes_by_client[client] + size > bytes_for_matches - self._total_bytes - size:
            raise Refusal(
                ErrorCode.SERVER_FULL,
                "this match may need more disk space than the server has left for one client:"
                " finish some matches first, or choose fewer aircraft or turns",
            )


def bytes_to_play(scenario: Scenario) -> int:
    """Return a generous estimate of what a match writes to the journal if it runs to its turn limit."""
    ground_units = sum(entry.count for team in scenario.teams for entry in team.ground)
    turn_bytes = 0
    for entry in (entry for team in scenario.teams for entry in team.aircraft):
        card = scenario.cards.aircraft[entry.card]
        gunners = sum(group.arc is not None for group in card.guns)
        weapons = gunners * BYTES_PER_GUNNER + sum(card.missiles.values()) * BYTES_PER_MISSILE
        turn_bytes += entry.count * (AIRCRAFT_BYTES + weapons + ground_units * BYTES_PER_GROUND_UNIT)
    return scenario.turn_limit * turn_bytes
