"""Which entrants pass the checks before a tournament."""

from pathlib import Path

import pytest

from furball import PilotError, load_scenario
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.entrants import prepare_entrant
from tests.agents.tournament.helpers import bot_folder

SHORT_LIMITS = BotLimits(turn_seconds=0.2, bank_seconds=0)


def enter(limits=None, **options):
    return prepare_entrant(load_entrant("bot"), [load_scenario("duel")], limits or BotLimits(), **options)


@pytest.mark.slow
def test_a_bot_that_always_hangs_is_left_out_unless_it_is_already_in():
    bot_folder(Path("bot"), "stuck")
    with pytest.raises(PilotError, match="forfeited every trial game; on turn 1 it sent no order"):
        enter(SHORT_LIMITS)
    assert enter(SHORT_LIMITS, skip_trial=True).name == "bot"


@pytest.mark.slow
def test_a_bot_that_hangs_on_one_side_plays():
    bot_folder(Path("bot"), "stuck as blue")
    assert enter(SHORT_LIMITS).name == "bot"
