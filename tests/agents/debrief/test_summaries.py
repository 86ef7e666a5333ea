"""A summary names the causes that its numbers support."""

import pytest

from furball.debrief import Swing
from furball_agents.debrief.summaries import describe_causes, largest_lasting_change


def causes(own=0, enemy=0, guess=0, dice=0, rest=0):
    parts = {"own_error": own, "enemy_error": enemy, "guess": guess, "dice": dice, "reassessment": rest}
    shares = {name: points / 100 for name, points in parts.items()}
    return describe_causes(Swing(total=sum(shares.values()), **shares))


def test_a_loser_that_erred_less_than_the_winner_is_not_blamed_for_its_errors():
    assert causes(own=-94, enemy=110, guess=-21, dice=-16, rest=-30) == (
        "Luck, mostly the guess at the enemy's orders, cost it 37 percentage points. "
        "The enemy's errors outweighed its own, which gained it 16 points."
    )


def test_a_loser_that_erred_more_is_told_so_first():
    assert causes(own=-116, enemy=46, guess=1, dice=28, rest=-7) == (
        "Its errors outweighed the enemy's, which cost it 70 percentage points. "
        "Luck, mostly the dice, gained it 29 points."
    )


def test_a_result_that_flying_and_luck_do_not_explain_says_so():
    assert causes(own=-75, dice=1, rest=93) == (
        "Luck made little difference. Its errors cost it 75 percentage points. "
        "Neither is the main cause: its positions turned out better than estimated, by 93 points."
    )


@pytest.mark.parametrize(
    ("chances", "turn"),
    [
        ([0.5, 0.1, 0.6, 0.3, 0.1, 0.0], 3),  # the fall in turn 1 is larger, but was made up
        ([0.5, 0.9, 0.4, 0.7, 0.9, 1.0], 3),
        ([0.5, 0.3, 0.5], None),
        ([0.5], None),
    ],
)
def test_the_turn_that_is_named_moved_the_chance_for_good(chances, turn):
    assert largest_lasting_change(chances) == turn
