"""`furball bench core`."""

from furball import load_scenario
from furball.secret import secret_from_seed
from furball_cli.output import JsonFlag, print_json

MATCHES = 2_000


def core(*, scenario: str = "duel", seconds: float = 3.0, json: JsonFlag = False) -> None:
    """Time the rules alone on one core, replaying the orders of pursuit pilots, set-up included.

    Parameters
    ----------
    scenario
        A built-in name or a TOML file.
    seconds
        How long to time each figure.
    """
    from furball_agents.sim.recorded import Rehearsal
    from furball_agents.pilots.scripted.scripts import Script
    from furball_cli.bench.timing import Stopwatch, steps_per_second
    from furball_cli.bench.baselines import vector_cartpole

    secrets = [secret_from_seed(seed) for seed in range(MATCHES)]
    rehearsal = Rehearsal(load_scenario(scenario), Script.PURSUIT, secrets)

    def rehearse(watch: Stopwatch) -> int:
        with watch:
            return rehearsal.play()

    rates = steps_per_second({"core": rehearse, "cartpole": vector_cartpole()}, seconds)
    turns, steps = rates["core"], rates["cartpole"]
    if json:
        print_json({"turns_per_second": turns, "cartpole_steps_per_second": steps, "ratio": turns / steps})
    else:
        print(f"rules core       {turns:>12,} turns a second ({turns / steps:.3f}× CartPole)")
        print(f"vector CartPole  {steps:>12,} steps a second")
