"""`furball bench env`: the speed of the training environments."""

from importlib.util import find_spec

from furball_cli.output import JsonFlag, print_json

ENVS, FEW_ENVS, MANY_ENVS = 1_024, 1_000, 10_000

MPE2_MISSING = "not timed: mpe2 is not installed"
LABELS = {
    "vector": f"duel, {ENVS:,} envs",
    "vector_two_threads": f"duel, {ENVS:,} envs, two threads",
    "vector_few": f"duel, {FEW_ENVS:,} envs",
    "vector_many": f"duel, {MANY_ENVS:,} envs",
    "single": "duel, single env",
    "cartpole_vector": f"CartPole, {ENVS:,} envs",
    "cartpole_single": "CartPole, single env",
    "simple_tag": "simple_tag, single env",
}


def env(*, seconds: float = 1.0, json: JsonFlag = False) -> None:
    """Time the training environments on duels against pursuit, observations and resets included.

    Parameters
    ----------
    seconds
        How long to time each figure.
    """
    rates = measure(seconds)
    ratios = {
        "vector_to_cartpole": rates["vector"] / rates["cartpole_vector"],
        "two_threads_to_one": rates["vector_two_threads"] / rates["vector"],
        "cost_many_to_few": rates["vector_few"] / rates["vector_many"],
    }
    if json:
        print_json({"per_second": {name: rates.get(name) for name in LABELS}, "ratios": ratios})
        return
    for name, label in LABELS.items():
        unit = "turns" if label.startswith("duel") else "steps"
        figure = f"{rates[name]:>12,} {unit} a second" if name in rates else MPE2_MISSING
        print(f"{label:<32}{figure}")
    print(f"\nThe vector env runs at {ratios['vector_to_cartpole']:.3f}× vector CartPole.")
    print(f"Two threads give {ratios['two_threads_to_one']:.2f}× the turns of one.")
    print(f"A turn costs {ratios['cost_many_to_few']:.2f}× as much in {MANY_ENVS:,} envs as in {FEW_ENVS:,}.")


def measure(seconds: float) -> dict[str, int]:
    """Return the rate of each workload in `LABELS` that can be run."""
    from furball_cli.bench.baseline_envs import simple_tag, single_cartpole, vector_cartpole
    from furball_cli.bench.env_workloads import single_duels, vector_duels
    from furball_cli.bench.timing import steps_per_second

    workloads = {
        "vector": vector_duels(ENVS),
        "vector_two_threads": vector_duels(ENVS, threads=2),
        "vector_few": vector_duels(FEW_ENVS),
        "vector_many": vector_duels(MANY_ENVS),
        "single": single_duels(),
        "cartpole_vector": vector_cartpole(),
        "cartpole_single": single_cartpole(),
    }
    if find_spec("mpe2"):
        workloads["simple_tag"] = simple_tag()
    return steps_per_second(workloads, seconds)
