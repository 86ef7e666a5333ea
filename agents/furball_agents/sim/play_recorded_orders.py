"""A compiled loop that plays recorded orders, so that `furball bench core` can time the rules alone."""

from furball.jit import long_entry_point
from furball.rules.enums import EndReason
from furball.rules.record import Array
from furball.rules.setup import start_battle
from furball.rules.state import Battle, DiceSecret, EventLog, Order
from furball.rules.turn import resolve_turn
from furball_agents.pilots.scripted.scripts import fly_scripted_seats


@long_entry_point
def play_recorded(
    recording: bool,
    openings: Array[Battle],
    secrets: Array[DiceSecret],
    orders: Array[Array[Order]],
    battles: Array[Battle],
    no_log: EventLog,
    scripts: Array[int],
    seeds: Array[int],
    seen: Array[Battle],
) -> int:
    """Play each secret's match from `orders`, which has a row for each turn. Return the number of turns.

    When `recording`, the scripts write each row just before it is played.
    """
    turns = 0
    for match in range(len(secrets)):
        start_battle(battles[0], openings[0], secrets[match], no_log)
        while battles[0].reason == EndReason.UNDECIDED:
            if recording:
                fly_scripted_seats(battles[0], scripts, seeds, seen, orders[turns])
            resolve_turn(battles, 0, orders[turns], no_log)
            turns += 1
    return turns
