"""What `furball bench core` and `furball bench env` time, beside the vector duels."""

import json
import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import gymnasium
import numpy as np

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.convert.record_bytes import secret_records
from furball.convert.scratch import NO_LOG
from furball.dice_secret import secret_from_seed
from furball.rules.record import new_records
from furball.rules.state import Battle, Order
from furball_agents import parallel_vector_env
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.play_recorded_orders import play_recorded
from furball_cli.bench import vector_duels
from furball_cli.bench.server_process import BenchError
from furball_cli.bench.timing import Stopwatch, Workload
from furball_cli.bench.vector_duels import ID, WARM_UP_STEPS, chase, turns_played

RECORDED_MATCHES = 2_000


def all_seats(count: int, scenario: str, threads: int = 1) -> Workload:
    """Step matches in which every seat is a learner's, and count the seats that owed an order."""
    envs = parallel_vector_env(count, scenario, threads=threads)
    observations, infos = envs.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observations, infos
        actions, agent_steps = chase(observations), int(infos["owes_order"].sum())
        with watch:
            observations, _, _, _, infos = envs.step(actions)
        return agent_steps

    for _ in range(WARM_UP_STEPS):
        work(Stopwatch())
    return work


def single_duels() -> Workload:
    """Step a single environment of duels against `pursuit`, resets included."""
    env = gymnasium.make(ID, scenario="duel", opponent="pursuit")
    observation, _ = env.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observation
        before, action = observation, chase(observation)
        with watch:
            after, _, ended, _, _ = env.step(action)
            observation = env.reset()[0] if ended else after
        return int(turns_played(before, after))

    return work


@contextmanager
def other_install(python: str, seconds: float) -> Iterator[Callable[..., Workload]]:
    """Yield a `vector_duels` whose workloads run under another Python, for `seconds` at each call."""
    try:
        command = [*shlex.split(python), vector_duels.__file__]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot run {python!r}: {error}") from error

    def run(arguments: dict[str, Any], watch: Stopwatch) -> int:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError, TypeError, ValueError):
            process.stdin.write(json.dumps([arguments, seconds]).encode() + b"\n")
            steps, spent = json.loads(process.stdout.readline())
            watch.seconds += spent
            return int(steps)
        raise BenchError(f"{python!r} timed nothing: give the Python of an install of Furball")

    with process:
        try:
            yield lambda **arguments: lambda watch: run(arguments, watch)
        finally:
            process.kill()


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
