import pytest
from hypothesis import given
from hypothesis import strategies as st

from furball_agents.ratings import GameCounts
from furball_server.ladder.leaderboard import (
    MAX_COUNTED_GAMES,
    LadderPlayer,
    WinLossRecord,
    counted,
    fit_leaderboard,
)

ANN, BO = LadderPlayer("ann"), LadderPlayer("bo")


def friends(games):
    """Bo breaks even against a built-in pilot, and Ann plays only Bo."""
    return [
        WinLossRecord(name="ann", people={"bo": games}),
        WinLossRecord(name="bo", people={"ann": games.reversed()}, anchors={"pursuit": GameCounts(5, 0, 5)}),
    ]


def against_a_pilot(games):
    return [WinLossRecord(name="ann", anchors={"random": games})]


@pytest.mark.parametrize("records", [friends, against_a_pilot])
def test_wins_past_the_cap_are_shown_and_change_no_rating(records):
    few, capped, farmed = (fit_leaderboard(records(GameCounts(wins)))[ANN] for wins in (10, 20, 5_000))
    assert few.rating < capped.rating
    assert (farmed.rating, farmed.interval, farmed.wins) == (capped.rating, capped.interval, 5_000)


@given(st.builds(GameCounts, *[st.integers(0, 3) | st.integers(0, 200)] * 3))
def test_the_cap_keeps_the_score_and_is_the_same_from_either_side(games):
    kept = counted(games)
    assert kept.total == min(games.total, MAX_COUNTED_GAMES) and min(kept.by_points) >= 0
    assert kept.reversed() == counted(games.reversed())
    assert (kept.score or 0) == pytest.approx(games.score or 0, abs=0.5001 / MAX_COUNTED_GAMES)


def test_a_names_games_outlast_the_record_of_its_opponent():
    both = friends(GameCounts(3, 1, 2))
    assert fit_leaderboard(both[1:]) == fit_leaderboard(both)
    assert fit_leaderboard(both)[BO].games == 16
