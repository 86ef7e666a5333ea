import json
import subprocess
import sys

import pytest
from PIL import Image

from furball import load_replay
from furball_cli import main
from tests.core.replay.recorded_matches import DUEL, edited, entries_of

MATCH = ["match", "pursuit", "random", "--scenario", "duel", "--seed", "4", "--json"]
PLAY = ["play", "--pilot", "pursuit", "--fill", "random", "--scenario", "duel", "--seed", "4", "--json"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [MATCH, PLAY], ids=["match", "play"])
def test_a_saved_match_verifies_to_the_result_that_was_printed(command, capsys, tmp_path):
    assert main([*command, "--replay", "a.furball"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert main(["replay", "verify", "a.furball", "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() > result.items()
    pilots = load_replay("a.furball").pilots
    assert (pilots["blue-1"], pilots["red-1"].split()[-1]) == ("pursuit", "random")
    assert [path.name for path in tmp_path.iterdir()] == ["a.furball"]


@pytest.mark.parametrize("command", [MATCH, PLAY], ids=["match", "play"])
@pytest.mark.parametrize("path", ["nowhere/a.furball", "."])
def test_an_unwritable_path_is_refused_before_the_match(command, path, capsys):
    assert main([*command, "--replay", path]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith(f"furball: cannot write {path}: ")


def test_a_reader_that_stops_early_gets_no_traceback():
    command = [sys.executable, "-m", "furball_cli", "replay", "show", DUEL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_under_other_rules_it_shows_and_exports_but_does_not_verify(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("furball.replay.gif.MAX_FRAMES", 2)
    (path := tmp_path / "old.furball").write_bytes(edited(DUEL, 0, "rules_version", 0))
    assert main(["replay", "show", "old.furball", "--team", "red", "--turn", "2"]) == 0
    shown = capsys.readouterr().out
    assert "Turn 2 of" in shown
    assert "Turn 1 of" not in shown
    assert main(["replay", "export", "old.furball", "--json", "j", "--gif", "g", "--acmi", "a"]) == 0
    header, *turns, ending = entries_of(path)
    assert json.loads((tmp_path / "j").read_bytes()) == header | {"turns": turns, "ending": ending}
    with Image.open("g") as animation:
        assert animation.is_animated
    assert (tmp_path / "a").read_text().startswith("FileType=")
    assert main(["replay", "verify", "old.furball"]) == 2
    assert "rules version 0" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "missing"], "cannot read missing: no such file"),
        (["show", "duel", "--team", "green"], "the teams are blue, red"),
        (["show", "duel", "--turn", "-1"], "there is no turn -1"),
        (["export", "duel"], "say what to write"),
        (["export", "duel", "--json", "./duel"], "a file of its own"),
        (["export", "duel", "--json", "j", "--team", "red"], "cannot go with --team"),
        (["export", "duel", "--json", "j", "--gif", "nowhere/g"], "cannot write nowhere/g"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arguments, message, capsys, tmp_path):
    (tmp_path / "duel").write_bytes(DUEL.read_bytes())
    assert main(["replay", *arguments]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [DUEL.read_bytes()]
