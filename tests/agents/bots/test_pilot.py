"""A bot as an ordinary pilot, outside a tournament."""

import gc
import pickle
import sys

import gymnasium
import psutil
import pytest

from furball import Game, PilotError, load_scenario
from furball.pilot import obeys_commands
from furball_agents import load_pilot
from furball_agents.sim.run_match import play_match, seat_pilots
from tests.agents.bots.helpers import DUEL, SECRET, bot_spec, one_duel

WINGMAN = """
import json, sys
for message in map(json.loads, sys.stdin):
    answer = {"type": "ready"}
    if view := message.get("view"):
        target = view["aircraft"][view["seat"]].get("command", {}).get("target")
        order = {"legs": [{"forward": 40}], "target": target}
        answer = {"type": "order", "turn": view["turn"], "order": order}
    print(json.dumps(answer), flush=True)
"""


def test_a_bot_flies_the_same_as_an_ordinary_pilot(capfd):
    pilots = pickle.loads(pickle.dumps(seat_pilots(DUEL, [bot_spec("echo"), "random"])))
    results = [play_match(Game(DUEL, secret=SECRET), pilots) for _ in range(2)]
    assert results == [one_duel(bot_spec()).result] * 2
    assert '"previewed"' in capfd.readouterr().err


def test_a_bot_finds_its_command_in_its_view_and_can_say_that_it_obeys(tmp_path):
    (tmp_path / "bot.toml").write_text(f"run = '\"{sys.executable}\" bot.py'\nobeys_commands = true")
    (tmp_path / "bot.py").write_text(WINGMAN)
    game, factory = Game(load_scenario("dogfight"), 1), load_pilot(str(tmp_path))
    pilot = factory()
    assert pilot.order(game.view("blue-2")).target is None
    game.command("blue-1", "attack", target="red-2")
    assert pilot.order(game.view("blue-2")).target == "red-2"
    assert [obeys_commands(it) for it in (factory, pilot, load_pilot(bot_spec()))] == [True, True, False]
    factory.close()


def test_a_crash_stops_an_ordinary_match_with_its_cause():
    with pytest.raises(PilotError, match=r"blue-1 failed on turn 2: .* exited with status 1$"):
        play_match(Game(DUEL, 1), seat_pilots(DUEL, [bot_spec("crash 2"), "random"]))


def test_an_environment_keeps_its_bot_through_unfinished_episodes(capfd):
    env = gymnasium.make(
        "furball_agents:Furball-v0", scenario="duel", opponent=load_pilot(bot_spec("describe-process 1"))
    )
    for seed in range(4):
        env.reset(seed=seed)
        env.step(env.action_space.sample())
    pids = [line.split(",")[0] for line in capfd.readouterr().err.splitlines() if line.startswith('{"pid"')]
    assert len(pids) == 4
    assert len(set(pids)) <= 2
    del env
    gc.collect()
    assert not any(psutil.pid_exists(int(pid.split()[-1])) for pid in pids)
