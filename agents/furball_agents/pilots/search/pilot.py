"""The search as an ordinary `Pilot`."""

from typing import Any

from furball.convert.censored_battle import CensoredBattle
from furball.convert.scratch import NO_LOG
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.record import new_records
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.search.candidates import MAX_CANDIDATES, Candidate
from furball_agents.pilots.search.playouts import ORDER_ROWS, fly_search

BUDGET_TURNS = 900


class SearchPilot(CompiledPilot):
    """Searches within a budget of simulated turns, not of time, so it flies the same on every machine."""

    instant = False

    def __init__(self, budget_turns: int = BUDGET_TURNS) -> None:
        super().__init__()
        self.budget_turns = budget_turns
        self.simulated_turns = 0  # for its last order
        self._candidates = new_records(Candidate, MAX_CANDIDATES)
        self._scratch = (new_records(state.Battle, 1), new_records(state.Order, (ORDER_ROWS, MAX_AIRCRAFT)))

    def decide(self, battle: CensoredBattle) -> Any:
        best, self.simulated_turns = fly_search(
            battle.seen, battle.seat, self.seed, self.budget_turns, *self._scratch, self._candidates, NO_LOG
        )
        return self._candidates[best]["order"]
