"""The anchors, the tables in docs/reference/ratings.md and the pilots themselves must agree."""

from collections import ChainMap
from pathlib import Path

import pytest

from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.ratings import GameCounts, GamePairCounts, rate
from furball_agents.tournament.compare import play_pairs
from furball_agents.tournament.config import TournamentConfig
from furball_server.ladder.leaderboard import ANCHORS

PAGE = Path(__file__).parents[3] / "docs/reference/ratings.md"
FIRST_TABLE, LATER_TABLES = "## The built-in pilots", ("### The champions", "### The difficulties")
FLOWN_AGAIN = (
    ("champion", "trained"),
    ("trained", "tactician"),
    ("search", "tactician"),
    ("tactician", "pursuit"),
    ("pursuit", "random"),
)


def documented(title):
    """The rating of each pilot in one section's table, and its games against each of the others."""
    section = PAGE.read_text("utf-8").split(title)[1].split("\n#")[0]
    lines = [line for line in section.splitlines() if line.startswith("| ")]
    heading, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    table = {row[0]: dict(zip(heading, row, strict=True)) for row in rows}
    met = {
        (pilot, other): GameCounts(*map(int, row[other].split("/")))
        for pilot, row in table.items()
        for other in BUILT_IN_PILOTS
        if row.get(other)
    }
    return {pilot: float(row["rating"]) for pilot, row in table.items()}, met


def test_the_anchors_are_the_documented_ratings_and_follow_from_the_documented_games():
    (first, met_first), *later = map(documented, (FIRST_TABLE, *LATER_TABLES))
    assert ChainMap(first, *(ratings for ratings, _ in later)) == ANCHORS
    assert set(ANCHORS) == set(BUILT_IN_PILOTS)
    for met, fixed, expected in [(met_first, {}, first), *((met, first, first | own) for own, met in later)]:
        fitted = {pilot: each.rating for pilot, each in rate(met, anchors=fixed, resamples=0).items()}
        assert fitted == pytest.approx(expected, abs=0.51)


@pytest.mark.slow
@pytest.mark.parametrize("pilots", FLOWN_AGAIN, ids="-".join)
def test_the_pilots_still_fly_as_they_were_measured(pilots):
    """The same dice; the margin is for a network's rounding on another processor."""
    measured = (documented(FIRST_TABLE)[1] | documented(LATER_TABLES[0])[1])[pilots]
    config = TournamentConfig(scenarios=["duel"], games=measured.total, seed=1)
    with play_pairs(*pilots, config) as pairs:
        flown = GamePairCounts.of([pair.half_points for pair in pairs]).games
    assert flown.score == pytest.approx(measured.score, abs=0.01), (
        "measure again, as docs/reference/ratings.md says"
    )
