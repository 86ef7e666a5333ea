"""What a bot can see."""

import io
import shutil
import sys
from pathlib import Path

import pytest

from furball_agents.bots.build import build_entrant
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_cli import main
from tests.agents.bots.helpers import MISBEHAVING_BOT, bot_spec, folder_with, one_duel, process_details


def test_the_wrapper_is_put_around_builds_and_runs(tmp_path):
    Path("wrap.sh").write_text(f'echo "$1" >>{tmp_path}/wrapped; shift; exec "$@"')
    folder_with(f'build = "true"\nrun = "{bot_spec().removeprefix("exec:")}"', "my bot")
    wrap = f"sh {tmp_path}/wrap.sh {{folder}}"
    build_entrant(load_entrant("my bot"), BotLimits(wrap=wrap))
    assert one_duel("my bot", wrap=wrap).faults == []
    built, ran = Path("wrapped").read_text().splitlines()
    assert built == str(tmp_path / "my bot")
    assert "furball-bot-" in ran


def test_under_a_wrapper_a_loose_bot_sees_only_its_own_files():
    shutil.copy(MISBEHAVING_BOT, "mine.py")
    Path("tournament.toml").touch()
    report = one_duel(bot_spec("describe-process 1").replace(str(MISBEHAVING_BOT), "mine.py"), wrap="env")
    assert '"files": ["mine.py"]' in report.stderr["blue-1"]


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_bot_inherits_no_seed_or_token(monkeypatch, sandbox):
    tokens = "FURBALL_TOKEN", "UV_PUBLISH_TOKEN", "CARGO_REGISTRY_TOKEN", "NODE_AUTH_TOKEN"
    for name in ("FURBALL_SEED", "SEED", *tokens):
        monkeypatch.setenv(name, "987654321987")
    for name in ("PIP_INDEX_URL", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "https://me:987654321987@example.org")
    report = one_duel(bot_spec("describe-process 1"), sandbox=sandbox)
    assert "PATH" in process_details(report)["env"]
    assert "987654321987" not in report.stderr["blue-1"]


@pytest.fixture
def build_ran(tmp_path, monkeypatch):
    """Makes a bot on a machine whose bubblewrap fails. Returns a file that its build writes."""
    Path("bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    Path("bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    folder_with(f'build = "touch {tmp_path}/ran"\nrun = "{bot_spec().removeprefix("exec:")}"')
    return tmp_path / "ran"


@pytest.mark.parametrize("command", ["bot check bot", "tournament bot pursuit", "compare bot pursuit"])
def test_where_no_sandbox_starts_nothing_runs(capsys, build_ran, command):
    assert main(command.split()) == 2
    error = capsys.readouterr().err
    assert all(words in error for words in ("uid map", "apt install bubblewrap", "AppArmor", "--no-sandbox"))
    assert not build_ran.exists()


def test_no_sandbox_runs_bots_without_one(build_ran):
    assert main(["bot", "check", "bot", "--scenario", "duel", "--no-sandbox"]) == 0
    assert build_ran.exists()


@pytest.mark.parametrize(("answer", "agrees"), [("yes\n", True), ("\n", False), ("", False)])
def test_a_user_at_a_terminal_is_asked(monkeypatch, build_ran, answer, agrees):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdin", Terminal(answer))
    monkeypatch.setattr(sys, "stderr", Terminal())
    assert main(["bot", "check", "bot", "--scenario", "duel"]) == (0 if agrees else 2)
    assert build_ran.exists() == agrees
