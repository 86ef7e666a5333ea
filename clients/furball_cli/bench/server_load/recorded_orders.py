"""Works out the people's orders in each match of a seeded server, so that the client needs no views."""

from itertools import count
from typing import NamedTuple, cast

from furball import Game, Order, load_scenario
from furball.dice_secret import commitment, secret_from_seed
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_cli.bench.server_process import FIRST_SEED

PEOPLE_PILOT = "pursuit"

RecordedOrders = list[dict[str, Order]]  # for each turn, the order of each person who owes one


class MatchKind(NamedTuple):
    scenario: str
    people: int  # they take the first seats
    fill: str = PEOPLE_PILOT  # the server's pilot of the rest


DUEL = MatchKind("duel", 2)


class OrderRecorder:
    """Plays each match ahead of the server, with the dice that the server will have."""

    def __init__(self, kind: MatchKind = DUEL) -> None:
        self.kind, self._scenario = kind, load_scenario(kind.scenario)
        self.seats = self._scenario.seats[: kind.people]
        names = {seat: PEOPLE_PILOT if seat in self.seats else kind.fill for seat in self._scenario.seats}
        self._pilots = {seat: cast(CompiledPilot, BUILT_IN_PILOTS[names[seat]].factory()) for seat in names}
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
        game, recorded = Game(self._scenario, secret=secret), []
        for seat, pilot in self._pilots.items():
            pilot.start(seat, game.pilot_seed(seat))
        while not game.result:
            orders = {seat: self._pilots[seat].order_in(game.censored(seat)) for seat in game.awaiting}
            for seat, order in orders.items():
                game.accept(seat, order)
            game.step(orders)
            recorded.append({seat: orders[seat] for seat in self.seats if seat in orders})
        return recorded
