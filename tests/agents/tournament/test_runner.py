"""Whole tournaments, with real workers and bots."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from furball_agents.pilots.neural.saved_policy import TRAINED_PATH
from furball_agents.tournament.store import lock_store
from tests.agents.tournament.helpers import bot_folder, check_every_replay, run

DUELS = ("--scenario", "duel", "--workers", 1)
FAR_DUELS = ("--scenario", Path(__file__).with_name("far.toml"), "--workers", 1)


def test_a_class_contest_reports_the_broken_and_keeps_every_game_without_its_entrants(capsys):
    folders = [
        bot_folder(Path("class/al"), "wild", name="Ace"),
        bot_folder(Path("class/bo"), "crasher", name="ace"),
        bot_folder(Path("class/cy"), "calm", build="echo no compiler; exit 3"),
    ]
    report = run(
        capsys, *folders, "class/al/", "pursuit", "class/notes.txt", *FAR_DUELS, "--games", 1, "--out", "out"
    )
    standings = {standing["pilot"]: standing for standing in report["standings"]}
    assert {pilot: each["name"] for pilot, each in standings.items()} == {
        "class/al": "Ace (class/al)",
        "class/bo": "ace (class/bo)",
        "pursuit": "pursuit",
    }
    assert (standings["class/bo"]["forfeits"], report["reasons"]["forfeit"], report["games"]) == (4, 4, 6)
    broken = {each["pilot"]: each["error"] for each in report["broken"]}
    assert "no compiler" in broken["class/cy"]
    assert "unknown pilot" in broken["class/notes.txt"]
    assert 2**64 < int(report["seed"]) < 2**128

    shutil.rmtree("class")
    Path("out/report.html").unlink()
    assert run(capsys, "report", "out") == report
    assert "replays/1-2-1-1." in Path("out/report.html").read_text()
    assert len(check_every_replay(capsys, "out")) == 6
    faulty = run(capsys, "games", "out", "--faults", "--pilot", "pursuit", "--lost-by", "./class/bo/")[
        "games"
    ]
    assert [game["id"] for game in faulty] == ["2-3-1-1", "3-2-1-1"]
    _, crasher = run(capsys, "game", "out", "3-2-1-1")["conduct"]
    assert "engine fell off" in crasher["stderr"]["red-1"]
    assert (crasher["faults"][0]["kind"], crasher["faults"][0]["turn"]) == ("crash", 2)
    assert "no game 3-2-1-2" in run(capsys, "game", "out", "3-2-1-2")


@pytest.mark.slow
def test_a_policys_games_can_be_replayed_after_its_file_is_gone(capsys):
    shutil.copy(TRAINED_PATH, "mine.safetensors")
    report = run(
        capsys, "--gauntlet", "mine.safetensors", "pursuit", "random", *DUELS, "--games", 4, "--out", "o"
    )
    games = {each["pilot"]: each["games"] for each in report["standings"]}
    assert games == {"mine.safetensors": 8, "pursuit": 4, "random": 4}
    Path("mine.safetensors").unlink()
    assert len(check_every_replay(capsys, "o")) == 8


def test_other_settings_are_refused_and_change_nothing(capsys):
    command = ["pursuit", "random", "--workers", 1, "--out", "out"]
    report = run(capsys, *command, "--games", 10)
    for flags, cause in [
        (["--games", 10, "--seed", 5], "another seed"),
        (["--games", 10, "--scenario", "duel"], "other scenarios"),
        (["--games", 10, "--turn-seconds", 3], "turn_seconds = 1"),
        (["--games", 10, "--gauntlet", "pursuit"], "as a round robin"),
        (["--games", 8], "10 games a pairing"),
    ]:
        assert cause in run(capsys, *command, *flags)
    assert "random is left out" in run(capsys, "pursuit", "tactician", "--games", 10, "--out", "out")
    with lock_store(Path("out")):
        assert "is running in out" in run(capsys, *command, "--games", 10)
    assert run(capsys, *command, "--games", 10) == report


@pytest.mark.slow
def test_a_changed_entrant_is_noticed_and_only_its_games_are_played_again(capsys):
    wild, changing = bot_folder(Path("wild"), "wild"), bot_folder(Path("changing"), "calm")
    command = [wild, changing, "random", *FAR_DUELS, "--games", 2, "--out", "out"]
    run(capsys, *command)
    unrepeatable = run(capsys, "games", "out", "--pilot", "wild")["games"]
    bot_folder(Path("changing"), "crasher")
    assert "changing has changed" in run(capsys, *command)
    report = run(capsys, *command, "--discard")
    assert (report["games"], report["standings"][-1]["forfeits"]) == (6, 4)
    kept = run(capsys, "games", "out", "--pilot", "wild")["games"]
    assert [game for game in kept if "random" in game["sides"]] == [
        game for game in unrepeatable if "random" in game["sides"]
    ]


def test_results_are_not_mixed_with_a_bots_own_files(capsys):
    assert "bot is a bot's folder" in run(capsys, bot_folder(Path("bot"), "calm"), "pursuit", "--out", "bot")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pursuit", "Pursuit"], "two different entrants"),
        (["pursuit", "tactican"], "unknown pilot 'tactican'"),
        (["--gauntlet", "pursuit"], "a challenger and another entrant"),
        (["pursuit", "random", "--scenario", "dual"], "did you mean 'duel'"),
        (["pursuit", "random", "--workers", 0], "workers must be"),
        (["pursuit", "random", "--memory-mib", 0], "memory_mib must be"),
        (["missing.toml"], "cannot be read"),
        (["report", "."], "not a tournament's folder"),
    ],
)
def test_a_bad_command_is_refused_and_leaves_nothing(capsys, arguments, cause):
    assert cause in run(capsys, *arguments)
    assert list(Path().iterdir()) == []


def test_the_runner_leaves_the_compiler_to_its_workers():
    code = "import sys, furball_cli.tournament.command; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "furball_agents.tournament.report.save" in loaded
    assert "numba" not in loaded
