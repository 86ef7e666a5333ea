"""Recorded matches played again through the rules alone, to time the core without any pilot."""

from collections.abc import Sequence

import numpy as np

from furball import Scenario
from furball.convert.from_scenario import load_opening
from furball.convert.scratch import NO_LOG
from furball.game import secret_records
from furball.jit import entry_point
from furball.rules.codes import Reason
from furball.rules.record import Array, new_records
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order, Secret
from furball.rules.turn import resolve_turn
from furball_agents.pilots.scripted.scripts import Script, fly_scripted_seats


class Rehearsal:
    """Records `script`'s orders in one match for each secret."""

    def __init__(self, scenario: Scenario, script: Script, secrets: Sequence[bytes]) -> None:
        _, roster, opening = load_opening(scenario)
        seats = len(roster.seats)
        orders = new_records(Order, (len(secrets) * scenario.turn_limit, seats))
        self._match = (opening, secret_records(b"".join(secrets)), orders, new_records(Battle, 1), NO_LOG)
        self._pilots = (np.zeros(seats, np.int64), new_records(Battle, 1))
        self._scripts = np.full(seats, script, np.int64)
        self.turns = _play(*self._match, True, self._scripts, *self._pilots)

    def play(self) -> int:
        """Set up and play every match again, and say how many turns that was."""
        return _play(*self._match, False, self._scripts, *self._pilots)


@entry_point
def _play(
    openings: Array[Battle],
    secrets: Array[Secret],
    orders: Array[Array[Order]],
    battles: Array[Battle],
    no_log: EventLog,
    recording: bool,
    scripts: Array[int],
    seeds: Array[int],
    seen: Array[Battle],
) -> int:
    turns = 0
    for match in range(len(secrets)):
        start_battle(battles[0], openings[0], secrets[match], no_log)
        while battles[0].reason == Reason.UNDECIDED:
            if recording:
                fly_scripted_seats(battles[0], scripts, seeds, seen, orders[turns])
            resolve_turn(battles, 0, orders[turns], no_log)
            turns += 1
    return turns
