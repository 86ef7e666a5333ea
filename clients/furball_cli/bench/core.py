"""`furball bench core`: the speed of the rules alone."""

from furball import load_scenario
from furball_cli.output import JsonFlag, print_json


def core(*, scenario: str = "duel", seconds: float = 3.0, json: JsonFlag = False) -> None:
    """Time the rules alone on one core, replaying the orders of pursuit pilots, set-up included.

    Parameters
    ----------
    scenario
        A built-in name or a TOML file.
    seconds
        How long to time each figure.
    """
    from furball_cli.bench.baseline_envs import vector_cartpole
    from furball_cli.bench.env_workloads import recorded_matches
    from furball_cli.bench.timing import steps_per_second

    workloads = {"core": recorded_matches(load_scenario(scenario)), "cartpole": vector_cartpole()}
    rates = steps_per_second(workloads, seconds)
    turns, steps = rates["core"], rates["cartpole"]
    if json:
        print_json({"turns_per_second": turns, "cartpole_steps_per_second": steps, "ratio": turns / steps})
    else:
        print(f"rules core       {turns:>12,} turns a second ({turns / steps:.3f}× CartPole)")
        print(f"vector CartPole  {steps:>12,} steps a second")
