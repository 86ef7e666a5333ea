"""Train a team with TorchRL's PPO, on a batch of matches.

pip install torchrl
python examples/torchrl_ppo.py --steps 500000
"""

import cyclopts
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Composite, MultiCategorical, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import furball_agents

MATCHES, HORIZON, EPOCHS, MINIBATCH = 256, 16, 2, 512
REWARD_WEIGHTS = {"result": 1, "score": 0, "control": 1, "damage_dealt": 2}


class Matches(EnvBase):
    """A `parallel_vector_env` with no autoreset, since TorchRL resets the matches that have ended."""

    def __init__(self, envs):
        super().__init__(batch_size=[envs.num_envs])
        self.envs, self.next_seed, self.outcomes = envs, None, []
        self.head_sizes, seats = envs.single_action_space.nvec.tolist(), (envs.num_envs, envs.num_seats)
        self.observation_spec = Composite(
            observation=Unbounded((*seats, *envs.single_observation_space.shape)),
            mask=Binary(shape=(*seats, sum(self.head_sizes)), dtype=torch.bool),
            shape=self.batch_size,
        )
        self.action_spec = MultiCategorical(self.head_sizes, (*seats, len(self.head_sizes)))
        self.reward_spec = Unbounded((*seats, 1))

    def _set_seed(self, seed):
        self.next_seed = seed

    def _reset(self, data):
        chosen = None if data is None else data.get("_reset", None)
        options = None if chosen is None else {"reset_mask": chosen[:, 0].numpy()}
        observations, infos = self.envs.reset(seed=self.next_seed, options=options)
        self.next_seed = None
        return TensorDict({"observation": observations, "mask": infos["action_mask"]}, self.batch_size)

    def _step(self, data):
        observations, rewards, ended, _, infos = self.envs.step(data["action"].numpy())
        self.outcomes += infos["result"]["outcome"][ended, 0].tolist()
        seen = {"observation": observations, "mask": infos["action_mask"]}
        paid = {"reward": rewards[..., None].astype("float32"), "terminated": ended[:, None]}
        return TensorDict(seen | paid, self.batch_size)


class MaskedHeads(torch.distributions.Distribution):
    """A masked choice for each head of an action. The logits and the mask have the heads end to end."""

    def __init__(self, logits, mask, head_sizes):
        parts = logits.masked_fill(~mask, -1e9).split(head_sizes, -1)
        self.heads = [torch.distributions.Categorical(logits=part, validate_args=False) for part in parts]
        super().__init__(logits.shape[:-1], torch.Size([len(head_sizes)]), validate_args=False)

    def sample(self, sample_shape=()):
        return torch.stack([head.sample(sample_shape) for head in self.heads], -1)

    def log_prob(self, actions):
        return sum(head.log_prob(actions[..., index]) for index, head in enumerate(self.heads))

    def entropy(self):
        return sum(head.entropy() for head in self.heads)

    @property
    def deterministic_sample(self):
        return torch.stack([head.mode for head in self.heads], -1)


def network(inputs, outputs, key):
    module = MLP(inputs, outputs, num_cells=[64, 64], activation_class=torch.nn.ReLU)
    return TensorDictModule(module, ["observation"], [key])


def train(*, steps: int = 500_000, scenario: str = "dogfight", opponent: str = "pursuit", seed: int = 0):
    """Train the blue team, and print its score in the matches of each round. A draw counts a half."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # a network this small gains nothing from more
    envs = furball_agents.parallel_vector_env(
        MATCHES, scenario, {"red": opponent}, reward_weights=REWARD_WEIGHTS, autoreset_mode="disabled"
    )
    env, inputs = Matches(envs), envs.single_observation_space.shape[0]
    env.set_seed(seed)
    actor = ProbabilisticActor(
        network(inputs, sum(env.head_sizes), "logits"),
        in_keys=["logits", "mask"],
        distribution_class=MaskedHeads,
        distribution_kwargs={"head_sizes": env.head_sizes},
        return_log_prob=True,
    )
    ppo = ClipPPOLoss(actor, network(inputs, 1, "state_value"), entropy_coeff=0.003)
    ppo.set_keys(done="seat_done", terminated="seat_done")
    ppo.make_value_estimator(gamma=0.95, lmbda=0.8)
    optimiser, per_round = torch.optim.Adam(ppo.parameters(), 2e-3), MATCHES * HORIZON
    collector = Collector(
        env,
        actor,
        frames_per_batch=per_round,
        total_frames=steps + -steps % per_round,
        auto_register_policy_transforms=False,
    )
    for number, batch in enumerate(collector, 1):
        batch["next", "seat_done"] = batch["next", "done"][..., None].expand_as(batch["next", "reward"])
        with torch.no_grad():
            batch = ppo.value_estimator(batch, params=ppo.critic_network_params).reshape(-1)
        batch["advantage"] = (batch["advantage"] - batch["advantage"].mean()) / batch["advantage"].std()
        for _ in range(EPOCHS):
            for rows in torch.randperm(per_round).split(MINIBATCH):
                losses = ppo(batch[rows])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                torch.nn.utils.clip_grad_norm_(ppo.parameters(), 0.5)
                optimiser.step()
        if outcomes := env.outcomes:
            score, env.outcomes = (sum(outcomes) / len(outcomes) + 1) / 2, []
            print(f"{number * per_round:,} steps: scored {score:.0%} in {len(outcomes)} matches")
    collector.shutdown()
    envs.close()


if __name__ == "__main__":
    cyclopts.run(train)
