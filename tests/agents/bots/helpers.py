"""Helpers that play short duels between real bot processes."""

import json
import shlex
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from furball import load_scenario
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.referee import Referee

MISBEHAVING_BOT = Path(__file__).with_name("misbehaving_bot.py")
SECRET = bytes(range(16))
TURNS = 5
DUEL = replace(load_scenario("duel"), turn_limit=TURNS)
LONG_LIMITS = BotLimits(turn_seconds=30)


def bot_spec(behaviour="none"):
    return f"exec:{shlex.quote(sys.executable)} -S {shlex.quote(str(MISBEHAVING_BOT))} {behaviour}"


def duel(referee, blue, red="random", reuse_key=0, scenario=DUEL):
    return referee.play(scenario, {"blue": load_entrant(blue), "red": load_entrant(red)}, SECRET, reuse_key)


def one_duel(blue, red="random", **limits):
    with Referee(replace(LONG_LIMITS, **limits)) as referee:
        return duel(referee, blue, red)


def faults(report):
    return [(fault.seat, fault.turn, fault.kind) for fault in report.faults]


def wait_until(condition, seconds=300):  # enough for a first compile
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def folder_with(manifest, name="bot"):
    Path(name).mkdir()
    Path(name, "bot.toml").write_bytes(manifest if isinstance(manifest, bytes) else manifest.encode())
    return Path(name)


def process_details(report):
    return json.loads(report.stderr["blue-1"])
