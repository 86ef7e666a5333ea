"""Works out what `pursuit` would order in each match of a seeded server, so the client needs no views."""

from itertools import count

from furball import Order, load_scenario
from furball.convert.from_scenario import load_start
from furball.convert.orders import read_order
from furball.convert.record_bytes import memory_of, secret_records
from furball.convert.results import BATTLE
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.dice_secret import commitment, secret_from_seed
from furball.rules import entry_points, state
from furball.rules.record import new_records
from furball.rules.turn import resolve_turn
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_cli.bench.server_process import FIRST_SEED

SCENARIO = "duel"

RecordedOrders = list[dict[str, Order]]  # for each turn, the order of each seat that owes one


class OrderRecorder:
    """Plays each duel ahead of the server, with the dice that the server will have."""

    def __init__(self) -> None:
        _, self._units, self._start = load_start(load_scenario(SCENARIO))
        self.seats = self._units.seats
        self._battles = new_records(state.Battle, 1)
        self._seeds = count(FIRST_SEED)
        self._secrets: dict[str, bytes] = {}
        self.record(secret_from_seed(FIRST_SEED))  # compiles

    def expect_match(self) -> None:
        """Note the next seed's secret. Call it for each `create`, which may reach the server out of order."""
        secret = secret_from_seed(next(self._seeds))
        self._secrets[commitment(secret)] = secret

    def orders_for(self, match_commitment: str) -> RecordedOrders:
        return self.record(self._secrets.pop(match_commitment))

    def record(self, secret: bytes) -> RecordedOrders:
        entry_points.start_first(self._battles, self._start, secret_records(secret), NO_LOG)
        memory, recorded = memory_of(self._battles), []
        while not (battle := BATTLE.read(memory)).reason:
            recorded.append({seat: self._order(seat) for seat in self._units.seats_in(battle.awaiting)})
            resolve_turn(self._battles, 0, SCRATCH.orders, NO_LOG)
        return recorded

    def _order(self, seat: str) -> Order:
        units, index = self._units, self._units.seat_indices[seat]
        entry_points.censor_first(SCRATCH.seen, self._battles, units.team_index(units.team_of[seat]))
        fly_pursuit(SCRATCH.seen, index, 0, SCRATCH.orders)
        return read_order(SCRATCH.orders[index], units, ())
