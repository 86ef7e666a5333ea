"""The matrix search as an ordinary `Pilot`."""

from bisect import bisect_right
from itertools import accumulate
from random import Random

from furball import Order
from furball.convert.censored_battle import CensoredBattle
from furball.rules.enums import CommandKind
from furball_agents.encoding.arrays import assignment_of
from furball_agents.pilots.matrix_search.search import search_turn
from furball_agents.pilots.neural.pilots import NeuralPilot
from furball_agents.pilots.neural.saved_policy import CHAMPION

FREE_TO_SEARCH = (CommandKind.NO_COMMAND, CommandKind.ENGAGE)


class ChampionSearchPilot(NeuralPilot):
    """Draws its order from the search's mix. Under a command it flies as `champion`, which learnt to obey."""

    instant = False
    obeys_commands = True

    def __init__(self) -> None:
        super().__init__(CHAMPION.network)

    def order_in(self, battle: CensoredBattle) -> Order:
        owes_order = battle.seen["awaiting"][0] >> battle.seat & 1
        if assignment_of(battle)["kind"] not in FREE_TO_SEARCH or not owes_order:
            return super().order_in(battle)
        found = search_turn(CHAMPION.network, battle, self.seed)
        bounds = list(accumulate(found.mix))
        # Of `Random`'s methods, only this one is sure to give the same numbers in every version of Python.
        drawn = Random(f"{self.seed} {battle.turn}").random() * bounds[-1]
        return found.candidates[bisect_right(bounds[:-1], drawn)]
