import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from furball_agents import load_pilot
from furball_cli import main
from furball_cli.options import read_config
from tests.agents.bots.flying import rogue
from tests.programs import program

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/bots.md").read_text()
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reported(capsys, *arguments):
    capsys.readouterr()
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("language", "tool"),
    [
        ("python", "python3"),
        pytest.param("javascript", "node", marks=slow),
        pytest.param("rust", "cargo", marks=slow),
    ],
)
def test_a_starter_makes_no_fault_and_beats_random(capsys, language, tool):
    program(tool)
    assert main(["bot", "new", "my ace", "--language", language]) == 0
    checked = reported(capsys, "bot", "check", "my ace")
    assert (checked["bot"], checked["ok"]) == ("my ace", True)
    assert {"duel", "strafe", "furball"} <= {game["scenario"] for game in checked["games"]}
    assert (
        reported(capsys, "evaluate", "my ace", "random", "--scenario", "duel", "--matches", "20")["score"]
        > 0.8
    )


def test_new_overwrites_nothing(capsys):
    Path("bot.py").write_text("mine")
    assert main(["bot", "new", "."]) == 2
    assert ("not empty" in capsys.readouterr().err, Path("bot.py").read_text()) == (True, "mine")


def test_check_says_what_is_wrong(capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["bot", "check", rogue("misspelt 2"), "--scenario", "duel"])
    out = capsys.readouterr().out
    assert "red-1, turn 2: illegal-order: malformed order: Object contains unknown field `burst`" in out
    assert "made faults in 2 of 2 games" in out


def test_check_quotes_the_line_that_was_not_understood(capsys):
    assert main(["bot", "check", "exec:echo READY; cat >/dev/null", "--startup-seconds", "1"]) == 2
    assert "its line `READY` is not one JSON object" in capsys.readouterr().err


def test_the_manuals_bot_flies(capsys):
    Path("bot.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert reported(capsys, "bot", "check", f"exec:{sys.executable} bot.py", "--scenario", "duel")["ok"]


def test_an_operators_bots_are_found_beside_the_config():
    main(["bot", "new", "etc/ace"])
    Path("etc/furball.toml").write_text('[pilots]\nace = "ace"\nloose = "exec:python3 ace/bot.py"')
    for spec in read_config(Path("etc/furball.toml"))["pilots"].values():
        load_pilot(spec)().start("blue-1", 0)  # raises unless the bot gets ready


@slow
def test_a_bot_plays_over_the_network_against_another(capsys):
    main(["bot", "new", "ace"])
    arguments = "--scenario", "duel", "--seed", "1", "--pilot", "ace", "--fill", rogue("illegal")
    assert reported(capsys, "play", *arguments)["winner"] == "blue"


@slow
def test_the_manuals_sandbox_hides_all_but_the_bots_folder(capsys, tmp_path):
    program("node")
    if subprocess.run(
        [program("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    ).returncode:
        pytest.skip("this machine allows no user namespaces")
    wrap = re.search(r'SANDBOX="(.*?)"', MANUAL, re.DOTALL)[1].replace("\\\n", "")
    main(["bot", "new", "ace", "--language", "javascript"])
    Path("seed").touch()
    with Path("ace/bot.toml").open("a") as manifest:
        manifest.write(f'build = "test ! -e {tmp_path}/seed && touch built"\n')
    assert main(["bot", "check", "ace", "--scenario", "duel"]) == 2
    assert reported(capsys, "bot", "check", "ace", "--scenario", "duel", "--wrap", wrap)["ok"]
    assert Path("ace/built").exists()
