"""What `furball bench core` and `furball bench env` time."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.convert.record_bytes import secret_records
from furball.convert.scratch import NO_LOG
from furball.dice_secret import secret_from_seed
from furball.limits import MAX_STEPS
from furball.rules.record import dtype_of, new_records
from furball.rules.state import Battle, Order
from furball_agents.encoding.arrays import HEADS, Floats
from furball_agents.encoding.layout import TURN_CHOICES, ClimbChoice, Observation, SpeedChoice
from furball_agents.encoding.observations import TURNS
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.play_recorded_orders import play_recorded
from furball_cli.bench.timing import Stopwatch, Workload

ID = "furball_agents:Furball-v0"
SETTINGS: dict[str, Any] = {"scenario": "duel", "opponent": "pursuit"}
SHARPEST_STEPS = 2  # sharper turns black the pilot out
RECORDED_MATCHES = 2_000
WARM_UP_STEPS = 30  # by then a batch's matches are at every stage


def chase(observations: Floats) -> NDArray[np.int64]:
    """Return an action for each row that turns toward the enemy, matches its level and closes in."""
    bearings = observations.view(dtype_of(Observation))["enemies"]["place"]["bearing"][:, 0, 0]
    steps = np.rint(bearings * MAX_STEPS).clip(-SHARPEST_STEPS, SHARPEST_STEPS)
    actions = np.zeros((len(observations), len(HEADS)), np.int64)
    actions[:, HEADS.index("turn")] = steps % TURN_CHOICES
    actions[:, HEADS.index("speed")] = SpeedChoice.CLOSE_IN
    actions[:, HEADS.index("climb")] = ClimbChoice.TO_TARGET
    return actions


def turns_left(observations: Floats) -> Any:
    """Read each match's remaining turns back from its observation."""
    squashed = observations.view(dtype_of(Observation))["match"]["turns_left"][:, 0]
    return np.rint(TURNS * squashed / (1 - squashed)).astype(np.int64)


def turns_played(before: Floats, after: Floats) -> int:
    """Count the turns of one step. A step that starts a match plays none, and a blackout plays several."""
    return int((turns_left(before) - turns_left(after)).clip(0).sum())


def vector_duels(count: int, threads: int = 1) -> Workload:
    """Step a vector environment of duels against `pursuit`. Choosing the actions is not timed."""
    envs = gymnasium.make_vec(ID, count, threads=threads, **SETTINGS)
    observations, _ = envs.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observations
        before, actions = observations, chase(observations)
        with watch:
            observations, *_ = envs.step(actions)
        return turns_played(before, observations)

    for _ in range(WARM_UP_STEPS):
        work(Stopwatch())
    return work


def single_duels() -> Workload:
    """Step a single environment of duels against `pursuit`, resets included."""
    env = gymnasium.make(ID, **SETTINGS)
    observation, _ = env.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observation
        before = observation[np.newaxis]
        action = chase(before)[0]
        with watch:
            after, _, ended, _, _ = env.step(action)
            observation = env.reset()[0] if ended else after
        return turns_played(before, after[np.newaxis])

    return work


def recorded_matches(scenario: Scenario) -> Workload:
    """Record the orders of matches between pursuit pilots. The workload plays them all again."""
    seats = len(scenario.seats)
    secrets = secret_records(b"".join(secret_from_seed(seed) for seed in range(RECORDED_MATCHES)))
    orders = new_records(Order, (RECORDED_MATCHES * scenario.turn_limit, seats))
    arguments: tuple[Any, ...] = (
        *(load_start(scenario)[2], secrets, orders, new_records(Battle, 1), NO_LOG),
        *(np.full(seats, ScriptId.PURSUIT, np.int64), np.zeros(seats, np.int64), new_records(Battle, 1)),
    )
    play_recorded(True, *arguments)

    def work(watch: Stopwatch) -> int:
        with watch:
            return play_recorded(False, *arguments)

    return work
