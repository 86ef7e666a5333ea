"""TEMPORARY, until tests/server/ladder/test_anchors.py uses `play_pairs`."""

from typing import Any

from furball_agents.tournament.compare import play_pairs
from furball_agents.tournament.config import TournamentConfig


def pairs_in_order(first: str, second: str, *, scenarios: list[str], most_pairs: int, seed: int) -> Any:
    return play_pairs(first, second, TournamentConfig(scenarios=scenarios, games=2 * most_pairs, seed=seed))
