"""Many matches between scripted pilots, played without leaving compiled code."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from furball import Scenario
from furball.bridge.opening import load_opening
from furball.bridge.scratch import NO_LOG, SCRATCH
from furball.game import secret_records
from furball.rules.codes import Reason
from furball.rules.dice import pilot_seed
from furball.rules.record import Array, Record, new_records
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order, Secret
from furball.rules.turn import resolve_turn
from furball_agents.scripted.compiler import entry_point
from furball_agents.scripted.scripts import Script, fly_scripted_seats


class Ending(Record):
    winner: int  # a team's index, or NONE
    reason: Reason
    turns: int


def play_scripted(scenario: Scenario, scripts: Sequence[Script], secrets: Sequence[bytes]) -> Any:
    """An `Ending` for each secret, with a script for each seat: the matches that `Game` would give."""
    _, roster, opening = load_opening(scenario)
    if len(scripts) != len(roster.seats) or Script.UNSCRIPTED in scripts:
        raise ValueError(f"{scenario.name} needs a script for each of its {len(roster.seats)} seats")
    endings, numbers = new_records(Ending, len(secrets)), np.array(scripts, np.int64)
    scratch = (new_records(Battle, 1), SCRATCH.seen, SCRATCH.orders, np.zeros_like(numbers), NO_LOG)
    _play_all(opening, numbers, secret_records(b"".join(secrets)), endings, *scratch)
    return endings


@entry_point
def _play_all(
    openings: Array[Battle],
    scripts: Array[int],
    secrets: Array[Secret],
    endings: Array[Ending],
    battles: Array[Battle],
    seen: Array[Battle],
    orders: Array[Order],
    seeds: Array[int],
    no_log: EventLog,
) -> None:
    battle = battles[0]
    for match in range(len(secrets)):
        start_battle(battle, openings[0], secrets[match], no_log)
        for seat in range(battle.aircraft_count):
            seeds[seat] = pilot_seed(battle, seat)
        while battle.reason == Reason.UNDECIDED:
            fly_scripted_seats(battle, scripts, seeds, seen, orders)
            resolve_turn(battles, 0, orders, no_log)
        ending = endings[match]
        ending.winner, ending.reason, ending.turns = battle.winner, battle.reason, battle.turn - 1
