"""Short duels between real processes."""

import shlex
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from furball import load_scenario
from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.referee import Referee

ROGUE = Path(__file__).with_name("rogue.py")
SECRET = bytes(range(16))
TURNS = 5
DUEL = replace(load_scenario("duel"), turn_limit=TURNS)
PATIENT = BotLimits(turn_seconds=30)


def rogue(vice="none"):
    return f"exec:{shlex.quote(sys.executable)} -S {shlex.quote(str(ROGUE))} {vice}"


def duel(referee, blue, red="random", leg=0, scenario=DUEL):
    return referee.play(scenario, {"blue": load_entrant(blue), "red": load_entrant(red)}, SECRET, leg)


def one_duel(blue, red="random", **limits):
    with Referee(replace(PATIENT, **limits)) as referee:
        return duel(referee, blue, red)


def faults(report):
    return [(fault.seat, fault.turn, fault.kind) for fault in report.faults]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
