"""Train a team with TorchRL's PPO, on the PettingZoo environment.

It plays one match at a time. mappo.py plays a batch, which is far quicker.

pip install torchrl
python examples/torchrl_ppo.py --steps 20000
"""

import cyclopts
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import furball_agents

EPOCHS, MINIBATCH = 4, 128
REWARD_WEIGHTS = {"result": 1, "score": 0, "control": 1, "damage_dealt": 2}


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
    return TensorDictModule(module, [("team", "observation")], [("team", key)])


def train(*, steps: int = 20_000, steps_per_round: int = 1000, scenario: str = "dogfight", seed: int = 0):
    """Train the blue team against `pursuit`, and print the mean reward of each round."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # a network this small gains nothing from more
    match = furball_agents.parallel_env(scenario, {"red": "pursuit"}, REWARD_WEIGHTS)
    agents = match.possible_agents
    env = PettingZooWrapper(match, group_map={"team": agents}, seed=seed)
    inputs, head_sizes = (
        match.observation_space(agents[0]).shape[0],
        match.action_space(agents[0]).nvec.tolist(),
    )
    actor = ProbabilisticActor(
        network(inputs, sum(head_sizes), "logits"),
        in_keys={"logits": ("team", "logits"), "mask": ("team", "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedHeads,
        distribution_kwargs={"head_sizes": head_sizes},
        return_log_prob=True,
    )
    ppo = ClipPPOLoss(actor, network(inputs, 1, "state_value"), entropy_coeff=0.003)
    ends = {name: ("team", name) for name in ("done", "terminated")}
    ppo.set_keys(action=env.action_key, reward=env.reward_key, value=("team", "state_value"), **ends)
    ppo.make_value_estimator(gamma=0.95, lmbda=0.8)
    optimiser = torch.optim.Adam(ppo.parameters(), 1e-3)
    collector = Collector(
        env,
        actor,
        frames_per_batch=steps_per_round,
        total_frames=steps,
        auto_register_policy_transforms=False,
    )
    for number, batch in enumerate(collector, 1):
        with torch.no_grad():
            ppo.value_estimator(batch, params=ppo.critic_network_params)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(batch)).split(MINIBATCH):
                losses = ppo(batch[rows])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimiser.step()
        print(f"{number * steps_per_round:,} steps: mean reward {batch['next', 'team', 'reward'].mean():.3f}")
    collector.shutdown()


if __name__ == "__main__":
    cyclopts.run(train)
