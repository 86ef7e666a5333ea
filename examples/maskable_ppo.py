"""Train with sb3-contrib's MaskablePPO, then fly the result on a server.

    pip install sb3-contrib
    python examples/maskable_ppo.py train --steps 500000
    furball serve
    python examples/maskable_ppo.py fly localhost:8765

After training, `examples/maskable_ppo.py:Trainee` is a pilot wherever a command takes one.
"""

import asyncio
from functools import cache
from pathlib import Path

import cyclopts
import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from furball_agents import PolicyPilot, SB3VecEnv
from furball_clients import connect

MODEL = Path("maskable_ppo.zip")  # SB3's files hold pickles: load only your own
# Rewarding damage and zone control as they happen gives much faster learning than the default weights.
REWARD_WEIGHTS = {"result": 1, "score": 0, "control": 1, "damage_dealt": 2}

app = cyclopts.App(help=__doc__, help_format="plaintext")


@cache
def load_model(path):
    return MaskablePPO.load(path, device="cpu")


class Trainee(PolicyPilot):
    """The model that `train` saved in the current folder. Each match makes a new pilot, on the same model."""

    def __init__(self):
        model = load_model(MODEL.resolve())
        super().__init__(lambda seen, mask: model.predict(seen, action_masks=mask, deterministic=True)[0])


@app.command
def train(*, steps: int = 500_000, scenario: str = "duel", opponent: str = "pursuit", seed: int = 0):
    """Train a new model, and save it in the current folder."""
    torch.set_num_threads(1)  # a network this small gains nothing from more
    torch.distributions.Distribution.set_default_validate_args(False)  # the checks cost more than the network
    arguments = {"scenario": scenario, "opponent": opponent, "reward_weights": REWARD_WEIGHTS}
    envs = VecMonitor(SB3VecEnv(gymnasium.make_vec("furball_agents:Furball-v0", 256, **arguments)))
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=2e-3,
        n_steps=16,
        batch_size=512,
        n_epochs=2,
        gamma=0.95,
        gae_lambda=0.8,
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=10)
    model.save(MODEL)
    envs.close()


@app.command
async def fly(url: str, *, scenario: str = "duel", opponent: str = "pursuit"):
    """Open a match on a server, and fly its first seat with the saved model."""
    pilot = await asyncio.to_thread(Trainee)
    async with connect(url, name="maskable-ppo") as client:
        created = await client.create(scenario, fill=opponent)
        seat = await client.join(created.match)
        await client.start(created)
        result = await seat.fly(pilot)
    print(f"Flew {seat.name} for {result.turns} turns. Winner: {result.winner or 'nobody'} ({result.reason})")


if __name__ == "__main__":
    app()
