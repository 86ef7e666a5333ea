"""What a bot can see."""

import shutil
from pathlib import Path

from furball_agents.bots.build import build_entrant
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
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


def test_a_bot_inherits_no_seed_or_token(monkeypatch):
    for name in ("FURBALL_SEED", "FURBALL_TOKEN", "SEED"):
        monkeypatch.setenv(name, "987654321987")
    report = one_duel(bot_spec("describe-process 1"))
    assert "PATH" in process_details(report)["env"]
    assert "987654321987" not in report.stderr["blue-1"]
