"""Many matches between scripted pilots, played without leaving compiled code."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from furball import Scenario
from furball.convert.from_scenario import load_opening
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.game import secret_records
from furball.jit import compiled, entry_point
from furball.limits import MAX_AIRCRAFT
from furball.rules.codes import EventKind, Flight, Reason
from furball.rules.dice import pilot_seed
from furball.rules.record import Array, Record, new_records
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order, Secret
from furball.rules.turn import resolve_turn
from furball_agents.scripted.scripts import Script, fly_scripted_seats


class Tally(Record):
    """What happened over many matches. Speeds are those of ordered flight, for each seat."""

    events: Annotated[Array[int], len(EventKind) + 1]
    turns: Annotated[Array[int], MAX_AIRCRAFT]
    speed_sum: Annotated[Array[int], MAX_AIRCRAFT]
    bursts: Annotated[Array[int], MAX_AIRCRAFT]
    burst_speed_sum: Annotated[Array[int], MAX_AIRCRAFT]


class Ending(Record):
    winner: int  # a team's index, or NONE
    reason: Reason
    turns: int


def play_scripted(
    scenario: Scenario, scripts: Sequence[Script], secrets: Sequence[bytes], tallies: Any = None
) -> Any:
    """An `Ending` for each secret, with a script for each seat: the matches that `Game` would give.

    Given an array of one `Tally`, it adds to that, which makes it slower.
    """
    _, roster, opening = load_opening(scenario)
    if len(scripts) != len(roster.seats) or Script.UNSCRIPTED in scripts:
        raise ValueError(f"{scenario.name} needs a script for each of its {len(roster.seats)} seats")
    endings, numbers = new_records(Ending, len(secrets)), np.array(scripts, np.int64)
    scratch = (new_records(Battle, 1), SCRATCH.seen, SCRATCH.orders, np.zeros_like(numbers))
    counting = (new_records(Tally, 1), NO_LOG) if tallies is None else (tallies, SCRATCH.log)
    _play_all(opening, numbers, secret_records(b"".join(secrets)), endings, *scratch, *counting)
    return endings


@compiled
def count_events(battle: Battle, log: EventLog, tally: Tally) -> None:
    for index in range(battle.event_count):
        event = log[index]
        tally.events[event.kind] += 1
        if event.kind == EventKind.FLIGHT and event.detail == Flight.ORDERED:
            tally.turns[event.unit] += 1
            tally.speed_sum[event.unit] += event.amount
        elif event.kind == EventKind.BURST or event.kind == EventKind.STRAFE:
            tally.bursts[event.unit] += 1
            tally.burst_speed_sum[event.unit] += battle.aircraft[event.unit].speed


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
    tallies: Array[Tally],
    log: EventLog,
) -> None:
    battle = battles[0]
    for match in range(len(secrets)):
        start_battle(battle, openings[0], secrets[match], log)
        count_events(battle, log, tallies[0])
        for seat in range(battle.aircraft_count):
            seeds[seat] = pilot_seed(battle, seat)
        while battle.reason == Reason.UNDECIDED:
            fly_scripted_seats(battle, scripts, seeds, seen, orders)
            resolve_turn(battles, 0, orders, log)
            count_events(battle, log, tallies[0])
        ending = endings[match]
        ending.winner, ending.reason, ending.turns = battle.winner, battle.reason, battle.turn - 1
