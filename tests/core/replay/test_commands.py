"""Radio commands in replays."""

import random

import pytest

from furball import (
    CommandView,
    Game,
    Recorder,
    Replay,
    ReplayError,
    load_replay,
    load_scenario,
    verify_replay,
)
from furball.game import straight_on
from furball.replay.file_format import read_line
from furball.replay.text import describe_turns
from tests.core.random_matches import give_random_commands, random_order, random_scenario
from tests.core.replay.recorded_matches import RADIO, edited, record


@pytest.mark.parametrize("seed", range(4))
def test_a_match_with_random_commands_is_stored_whole_and_verifies(seed):
    rng = random.Random(seed)
    game = Game(random_scenario(rng), seed)
    recorder, given = Recorder(game), []
    while game.result is None:
        list(give_random_commands(game, rng))
        given.append(game.commands_given())
        recorder.play({seat: random_order(game.view(seat), rng) for seat in game.awaiting})
    replay = Replay(data := recorder.to_bytes())
    verify_replay(replay)
    assert [replay.commands(turn + 1) for turn in range(replay.turns)] == given
    assert replay.header.format == 2
    assert [read_line(data, turn) for turn in range(replay.turns + 1)] == recorder.lines()[:-1]


def test_a_match_with_no_command_keeps_format_1_and_no_trace():
    recorder = record(load_scenario("dogfight"), 1)
    assert Replay(recorder.to_bytes()).header.format == 1
    assert b"command" not in b"".join(recorder.lines())


def test_a_team_is_shown_only_its_own_commands():
    replay = load_replay(RADIO)
    assert replay.commands(2, "red") == {"red-1": CommandView(kind="cover", leader="red-2", turn=2)}
    told = {team: "".join(describe_turns(replay, team, range(replay.turns + 1))) for team in (None, "blue")}
    assert "blue-1 to blue-2: attack red-1" in told["blue"]
    assert "red-2 to red-1: cover me" in told[None]
    assert "cover me" not in told["blue"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ([2, "commands", {}], "turn 2 differs: views.*command"),
        (
            [2, "commands", "red-1", "leader", "blue-1"],
            "turn 2 cannot be played again: 'red-1' is not a team",
        ),
        ([2, "commands", "red-1", "unable", "lost"], "turn 2 differs: commands.red-1.unable"),
        ([2, "patches", "red", "aircraft", "red-1", "command", "leader", "x"], "red-1 has an unknown leader"),
    ],
)
def test_an_edited_command_is_found(edit, message):
    with pytest.raises(ReplayError, match=message):
        verify_replay(Replay(edited(RADIO, *edit)))


def test_a_command_that_the_replay_could_not_hold_is_an_error():
    game = Game(load_scenario("dogfight"), 1)
    recorder = Recorder(game)
    game.command("blue-1", "cover")
    with pytest.raises(ReplayError, match="recording starts before the first command"):
        Recorder(game)
    game.step(orders := {seat: straight_on(game.view(seat)) for seat in game.awaiting})
    game.command("blue-1", "engage")
    with pytest.raises(ReplayError, match="record turn 1 before giving the commands of the next"):
        recorder.record(orders)
