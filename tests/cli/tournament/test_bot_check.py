"""`furball bot check --config` applies a tournament's own terms."""

import json
from pathlib import Path

import pytest

from furball_cli import main
from tests.agents.tournament.helpers import bot_folder

CUP = 'entrants = ["submissions/*"]\nscenarios = ["duel"]\nseed = 99\n'


def test_it_plays_the_files_scenarios_with_other_dice_and_writes_nothing(capsys):
    Path("cup.toml").write_text(CUP)
    bot_folder(Path("bot"), "writes-file")
    before = set(Path().rglob("*"))
    assert main(["bot", "check", "bot", "--config", "cup.toml", "--json"]) == 0
    games = json.loads(capsys.readouterr().out)["games"]
    assert [(game["scenario"], game["seed"]) for game in games] == [("duel", 0)] * 2
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("spec", "words"), [("bot", "took over 0.1 s"), ("bot+random", "names 2 pilots, and no team has over 1")]
)
def test_it_fails_a_bot_that_the_tournament_would_leave_out(capsys, spec, words):
    Path("cup.toml").write_text(f"{CUP}build_seconds = 0.1")
    bot_folder(Path("bot"), "calm", build="sleep 30")
    assert main(["bot", "check", spec, "--config", "cup.toml"]) == 2
    assert words in capsys.readouterr().err
