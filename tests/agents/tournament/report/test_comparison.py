import json

import msgspec
import pytest
from msgspec.structs import replace

from furball_agents.ratings import GamePairCounts, Hypotheses
from furball_agents.tournament.report.comparison import Comparison, EloLead, describe_comparison
from tests.agents.tournament.report.helpers import GOLDEN

STORED = (GOLDEN / "comparison-1.json").read_bytes()


def test_a_stored_comparison_keeps_every_field():
    assert json.loads(msgspec.json.encode(msgspec.json.decode(STORED, type=Comparison))) == json.loads(STORED)


def test_a_lead_with_no_game_against_it_has_an_open_end():
    unbeaten = GamePairCounts(two_wins=52)
    assert EloLead.of(unbeaten).describe().endswith(" or more)")
    assert EloLead.of(unbeaten.reversed()).describe().endswith(" or less)")


def test_the_lead_is_the_difference_of_the_two_ratings():
    assert EloLead.of(GamePairCounts(two_losses=10**6, win_and_loss=10**6)).elo == -190.8


@pytest.mark.parametrize(
    ("verdict", "elo0", "elo1", "interval", "words"),
    [
        ("better", 0, 20, (3, 40), "Yes: A is better than B."),
        ("better", 10, 30, (13, 50), "Yes: A is better than B by more than 10 Elo."),
        ("better", -10, 0, (-8, 9), "Yes: A is no more than 10 Elo worse than B."),
        ("not-better", 0, 20, (-20, 15), "No: A is not 20 Elo better than B."),
        ("not-better", 0, 20, (-90, -15), "No: A is worse than B."),
        ("not-better", -10, 0, (-20, 1), "No: A is worse than B."),
        ("not-better", -50, -30, (-90, -35), "No: A is worse than B by more than 30 Elo."),
    ],
)
def test_the_verdict_claims_only_what_was_tested(verdict, elo0, elo1, interval, words):
    found = replace(
        msgspec.json.decode(STORED, type=Comparison),
        new="A",
        old="B",
        verdict=verdict,
        question=Hypotheses(elo0=elo0, elo1=elo1),
        lead=EloLead(sum(interval) / 2, interval),
    )
    assert describe_comparison(found)[0] == words
