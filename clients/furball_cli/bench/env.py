"""`furball bench env`: the speed of the training environments."""

from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

from furball_cli.output import JsonFlag, print_json

ENVS, FEW_ENVS, MANY_ENVS = 1_024, 1_000, 10_000

MPE2_MISSING = "not timed: mpe2 is not installed"
LABELS = {  # and units
    "vector": (f"duel, {ENVS:,} envs", "turns"),
    "vector_agent_steps": (f"duel, {ENVS:,} envs", "agent steps"),
    "vector_two_threads": (f"duel, {ENVS:,} envs, two threads", "turns"),
    "vector_trained": (f"duel, {ENVS:,} envs, against trained", "turns"),
    "vector_few": (f"duel, {FEW_ENVS:,} envs", "turns"),
    "vector_many": (f"duel, {MANY_ENVS:,} envs", "turns"),
    "all_seats_duel": ("duel, all seats", "agent steps"),
    "all_seats_two_threads": ("duel, all seats, two threads", "agent steps"),
    "all_seats_dogfight": ("dogfight, all seats", "agent steps"),
    "single": ("duel, single env", "turns"),
    "cartpole_vector": (f"CartPole, {ENVS:,} envs", "steps"),
    "cartpole_single": ("CartPole, single env", "steps"),
    "simple_tag": ("simple_tag, single env", "steps"),
}
# The figure of the other install with which each is compared.
COMPARED_WITH = {
    "vector": "vector",
    "vector_agent_steps": "vector_agent_steps",
    "vector_trained": "vector_trained",
    "all_seats_duel": "vector_agent_steps",
    "all_seats_dogfight": "vector_agent_steps",
}
OTHER = "other_"  # begins the names of that install's figures


def env(*, seconds: float = 1.0, against: str = "", json: JsonFlag = False) -> None:
    """Time the training environments, observations and resets included.

    Parameters
    ----------
    seconds
        How long to time each figure.
    against
        The Python of another install, whose vector environment is timed in the same run.
    """
    rates = measure(seconds, against)
    ratios = {
        "vector_to_cartpole": rates["vector"] / rates["cartpole_vector"],
        "two_threads_to_one": rates["vector_two_threads"] / rates["vector"],
        "all_seats_two_threads_to_one": rates["all_seats_two_threads"] / rates["all_seats_duel"],
        "cost_many_to_few": rates["vector_few"] / rates["vector_many"],
    }
    gains = {name: rates[name] / rates[OTHER + base] for name, base in COMPARED_WITH.items() if against}
    if json:
        per_second = {name: rates.get(name) for name in LABELS}
        print_json({"per_second": per_second, "ratios": ratios, "ratios_to_other": gains})
        return
    for name, (label, unit) in LABELS.items():
        figure = f"{rates[name]:>12,} {unit} a second" if name in rates else MPE2_MISSING
        gain = f", {gains[name]:.2f}× the other install's vector env" if name in gains else ""
        print(f"{label:<36}{figure}{gain}")
    print(f"\nThe vector env runs at {ratios['vector_to_cartpole']:.3f}× vector CartPole.")
    print(
        f"Two threads give {ratios['two_threads_to_one']:.2f}× the turns of one, "
        f"and {ratios['all_seats_two_threads_to_one']:.2f}× with all seats."
    )
    print(f"A turn costs {ratios['cost_many_to_few']:.2f}× as much in {MANY_ENVS:,} envs as in {FEW_ENVS:,}.")


def measure(seconds: float, against: str) -> dict[str, int]:
    """Return the rate of each workload in `LABELS` that can be run, and those of any other install."""
    from furball_cli.bench.baseline_envs import simple_tag, single_cartpole, vector_cartpole
    from furball_cli.bench.env_workloads import all_seats, other_install, single_duels
    from furball_cli.bench.timing import ROUNDS, steps_per_second
    from furball_cli.bench.vector_duels import vector_duels

    shared: dict[str, dict[str, Any]] = {
        "vector": {"count": ENVS},
        "vector_agent_steps": {"count": ENVS, "unit": "agent steps"},
        "vector_trained": {"count": ENVS, "opponent": "trained"},
    }
    with ExitStack() as stack:
        workloads = {}
        if against:
            other_duels = stack.enter_context(other_install(against, seconds / ROUNDS))
            workloads = {OTHER + name: other_duels(**arguments) for name, arguments in shared.items()}
        workloads |= {name: vector_duels(**arguments) for name, arguments in shared.items()}
        workloads |= {
            "vector_two_threads": vector_duels(ENVS, threads=2),
            "all_seats_duel": all_seats(ENVS, "duel"),
            "all_seats_two_threads": all_seats(ENVS, "duel", threads=2),
            "all_seats_dogfight": all_seats(ENVS, "dogfight"),
            "vector_few": vector_duels(FEW_ENVS),
            "vector_many": vector_duels(MANY_ENVS),
            "single": single_duels(),
            "cartpole_vector": vector_cartpole(),
            "cartpole_single": single_cartpole(),
        }
        if find_spec("mpe2"):
            workloads["simple_tag"] = simple_tag()
        return steps_per_second(workloads, seconds)
