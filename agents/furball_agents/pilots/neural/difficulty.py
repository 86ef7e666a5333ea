"""The easier difficulties: `champion`, with the habits of a beginner mixed into its choices."""

from functools import cached_property

import numpy as np

from furball.limits import CM_PER_POINT, EAST_CM, MAX_STEPS, NORTH_CM
from furball.rules.record import dtype_of
from furball_agents.encoding.arrays import HEAD_SLICES, HEADS, Doubles, Floats
from furball_agents.encoding.layout import (
    ClimbChoice,
    DefenceChoice,
    GunsChoice,
    Observation,
    PathShapeChoice,
    SpeedChoice,
)
from furball_agents.pilots.neural.network import Network
from furball_agents.pilots.neural.saved_policy import CHAMPION, NetworkPolicy

# A beginner flies too fast and in wide arcs, follows the enemy's height, fires from afar and never defends.
FIXED_HABITS = {
    "speed": SpeedChoice.HARD,
    "shape": PathShapeChoice.ARC,
    "climb": ClimbChoice.TO_TARGET,
    "guns": GunsChoice.ANY_RANGE,
    "defence": DefenceChoice.FIGHT,
}
HABIT_LOGIT = 8.0
TURN_LOGIT = 32.0  # times the cosine of the angle by which a turn misses the enemy
TURN_STEPS = [*range(MAX_STEPS + 1), *range(-MAX_STEPS, 0)]  # of each choice of the turn head
TURN_COSINES, TURN_SINES = (np.array(table)[TURN_STEPS] / CM_PER_POINT for table in (NORTH_CM, EAST_CM))
COLUMNS = dict(zip(HEADS, HEAD_SLICES, strict=True))


class LogitsWithHabits:
    """A network's logits, drawn toward a beginner's habits while an enemy aircraft is seen.

    Besides the fixed habits, it turns to where the nearest enemy is, and not to where that will be. At a
    `share` of 1 the habits alone decide those heads. The other heads are always the network's. Habits cost
    more against several enemies, so `crowd_share` applies while more than one is seen.
    """

    has_radio = False

    def __init__(self, network: Network, share: float, crowd_share: float) -> None:
        self._network, self._shares = network, np.array([0.0, share, crowd_share])

    def __call__(self, observations: Floats) -> Doubles:
        logits = self._network(self._network.as_inputs(observations))
        enemies = np.ascontiguousarray(observations).view(dtype_of(Observation))["enemies"]
        share = self._shares[np.count_nonzero(enemies["present"][..., :2], axis=-1)]
        place = enemies["place"][..., 0]
        for head in ("turn", *FIXED_HABITS):
            logits[:, COLUMNS[head]] *= 1 - share
        cosines = place["bearing_cos"] * TURN_COSINES + place["bearing_sin"] * TURN_SINES
        logits[:, COLUMNS["turn"]] += share * TURN_LOGIT * cosines
        for head, choice in FIXED_HABITS.items():
            logits[:, COLUMNS[head].start + choice] += share[:, 0] * HABIT_LOGIT
        return logits


class Difficulty(NetworkPolicy):
    """Makes pilots that fly as `champion` does, but for these shares of a beginner's habits."""

    def __init__(self, share: float, crowd_share: float) -> None:
        self._shares = share, crowd_share

    @cached_property
    def network(self) -> LogitsWithHabits:
        return LogitsWithHabits(CHAMPION.network, *self._shares)


DIFFICULTY_1 = Difficulty(1.0, 1.0)
DIFFICULTY_2 = Difficulty(0.891, 0.895)
DIFFICULTY_3 = Difficulty(0.852, 0.835)
DIFFICULTY_4 = Difficulty(0.765, 0.62)
