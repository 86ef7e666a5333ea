"""What differs on Windows, as far as it shows when only `sys.platform` says so."""

import sys
from zipfile import ZipFile

import pytest

from furball import PilotError
from furball_agents import load_pilot
from furball_agents.bots.entrant import load_entrant
from furball_agents.tournament.config import TournamentConfig
from furball_agents.tournament.entrant_copies import EntrantCopies


@pytest.fixture(autouse=True)
def _on_windows(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")


@pytest.mark.parametrize("spec", [r"exec:C:\bots\bot.exe", "folder", "bot.zip"])
def test_a_bot_is_refused_before_it_is_read(spec, tmp_path):
    (tmp_path / "folder").mkdir()
    ZipFile("bot.zip", "w").close()
    with pytest.raises(PilotError, match="on Windows, use WSL"):
        load_pilot(spec)


def test_a_tournament_refuses_a_python_pilot_without_advice_on_sandboxes(tmp_path):
    (tmp_path / "mine.py").touch()
    config = TournamentConfig(entrants=("mine.py", "pursuit"))
    with EntrantCopies(config) as copies, pytest.raises(PilotError, match=r"on Windows, use WSL$"):
        copies.copy(load_entrant("mine.py"))
