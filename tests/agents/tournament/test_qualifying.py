"""Who is let into a tournament."""

from pathlib import Path

import pytest

from furball import PilotError, load_scenario
from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.entering import make_ready
from tests.agents.tournament.running import bot_folder

HASTY = BotLimits(turn_seconds=0.2, bank_seconds=0)


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def enter(limits=None, **options):
    return make_ready(load_entrant("bot"), [load_scenario("duel")], limits or BotLimits(), **options)


@pytest.mark.slow
def test_a_bot_that_always_hangs_is_left_out_unless_it_is_already_in():
    bot_folder(Path("bot"), "stuck")
    with pytest.raises(PilotError, match="forfeited every trial game; on turn 1 it sent no order"):
        enter(HASTY)
    assert enter(HASTY, qualified=True).name == "bot"


@pytest.mark.slow
def test_a_bot_that_hangs_on_one_side_plays():
    bot_folder(Path("bot"), "stuck as blue")
    assert enter(HASTY).name == "bot"


def test_a_bot_may_keep_a_new_file_but_not_change_one_of_its_own():
    bot_folder(Path("bot"), "diarist")
    assert enter().digest == load_entrant("bot").digest
    Path("bot/.furball-built").unlink()
    with pytest.raises(PilotError, match=r"changes its own file diary\.txt"):
        enter()


def test_a_build_that_replaces_or_removes_files_is_no_change_when_the_tournament_resumes():
    bot_folder(Path("bot"), "calm", build="echo ours > binary; rm -f old.o")
    for name in ("binary", "old.o"):
        Path("bot", name).write_text("the author's")
    assert enter().digest == load_entrant("bot").digest
