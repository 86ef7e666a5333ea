import json
import re
import sys
from pathlib import Path

import pytest

from furball import Circle, Line, Text, load_replay
from furball_agents import load_pilot
from furball_cli import main
from furball_cli.serve.options import read_config
from tests.agents.bots.helpers import bot_spec
from tests.programs import program

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs/contest/bots.md").read_text()
MANUALS_BOT = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
slow = pytest.mark.slow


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
    assert (
        main(["match", "my ace", "pursuit", "--scenario", "duel", "--seed", "1", "--replay", "a.furball"])
        == 0
    )
    assert "[sketch]" not in capsys.readouterr().err
    sketches = load_replay("a.furball").sketches()["blue-1"].values()
    assert {type(shape) for sketch in sketches for shape in sketch} == {Line, Circle, Text}


def test_new_overwrites_nothing(capsys):
    Path("bot.py").write_text("mine")
    assert main(["bot", "new", "."]) == 2
    assert ("not empty" in capsys.readouterr().err, Path("bot.py").read_text()) == (True, "mine")


def test_check_says_what_is_wrong(capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["bot", "check", bot_spec("misspelt 2"), "--scenario", "duel"])
    out = capsys.readouterr().out
    assert "red-1, turn 2: illegal-order: malformed order: Object contains unknown field `burst`" in out
    assert "made faults in 2 of 2 games" in out


def test_check_quotes_the_line_that_was_not_understood(capsys):
    assert main(["bot", "check", "exec:echo READY; cat >/dev/null", "--startup-seconds", "1"]) == 2
    assert "its line `READY` is not one JSON object" in capsys.readouterr().err


@slow
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('json.dumps({"type": "order"', 'str({"type": "order"', "JSON puts text in double quotes"),
        ("order}), flush", "order}, indent=2), flush", "not one JSON object on one line"),
        ("order}), flush", 'order}), end="", flush', "has no newline at its end"),
        ("order}), flush", "order}), file=sys.stderr, flush", "they belong on standard output"),
        ("order}), flush", 'order}) + "}\\ndone", flush', "trailing characters"),
        ('"turn": 1', '"turn": float("nan")', "JSON has no NaN"),
        ('message["turn"]', 'message["turn"] - 1', 'earlier turn: this order must repeat "turn": 1'),
        ('"min_speed"', '"minspeed"', "it last wrote: KeyError: 'minspeed'\n"),
    ],
    ids=range(8),
)
def test_check_names_a_beginners_mistake(capsys, right, wrong, words):
    Path("bot.py").write_text(MANUALS_BOT.replace(right, wrong))
    short_limits = "--scenario", "duel", "--turn-seconds", "0.3", "--bank-seconds", "0"
    with pytest.raises(SystemExit, match="1"):
        main(["bot", "check", f"exec:{sys.executable} bot.py", *short_limits])
    assert words in capsys.readouterr().out


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("python7 bot.py", "not installed, or not on the PATH.*python7"),
        ("./bot.py", "not executable"),
        (f"{sys.executable} -S bot.py", r'SyntaxError.*\n.*bot.py", line 3'),
    ],
    ids=range(3),
)
def test_check_says_why_a_bot_does_not_start(capsys, run, words):
    Path("bot.py").write_text(MANUALS_BOT.replace("stdin:", "stdin"))
    Path("bot.toml").write_text(f"run = '{run}'")
    assert main(["bot", "check", "."]) == 2
    assert re.search(words, capsys.readouterr().err)


def test_a_python_bot_may_print_and_forget_to_flush(capsys):
    careless = MANUALS_BOT.replace(", flush=True", "").replace("view =", "print('hmm'); view =")
    Path("bot.py").write_text(careless)
    assert main(["bot", "check", f"exec:{sys.executable} bot.py", "--scenario", "duel"]) == 0
    assert "`hmm` on standard output were ignored" in capsys.readouterr().out


def test_the_manuals_bot_flies(capsys):
    Path("bot.py").write_text(MANUALS_BOT)
    assert reported(capsys, "bot", "check", f"exec:{sys.executable} bot.py", "--scenario", "duel")["ok"]


def test_an_operators_bots_are_found_beside_the_config():
    main(["bot", "new", "etc/ace"])
    Path("etc/furball.toml").write_text('[pilots]\nace = "ace"\nloose = "exec:python3 ace/bot.py"')
    for spec in read_config(Path("etc/furball.toml"))["pilots"].values():
        load_pilot(spec)().start("blue-1", 0)  # raises unless the bot gets ready


@slow
def test_a_bot_plays_over_the_network_against_another(capsys):
    main(["bot", "new", "ace"])
    arguments = "--scenario", "duel", "--seed", "1", "--pilot", "ace", "--fill", bot_spec("illegal")
    assert reported(capsys, "play", *arguments)["winner"] == "blue"


@slow
@pytest.mark.parametrize("flags", [(), ("--wrap", "env")], ids=["sandbox", "wrap"])
def test_a_python_file_compiles_nothing(capsys, flags):
    Path("ace.py").write_text(
        "from furball_agents.pilots.scripted.pilots import PursuitPilot\nclass Ace(PursuitPilot): ..."
    )
    checked = reported(capsys, "bot", "check", "ace.py", "--scenario", "duel", *flags)
    assert [(game["faults"], game["stderr"]) for game in checked["games"]] == [([], {})] * 2
