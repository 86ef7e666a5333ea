"""MAPPO: a team shares one policy, and its critic sees the whole match through `state()`.

pip install torch
python examples/mappo.py --steps 500000
"""

import cyclopts
import numpy as np
import torch
from torch import nn

import furball_agents

MATCHES, HORIZON, EPOCHS, MINIBATCH = 256, 16, 2, 512
GAMMA, LAMBDA, CLIP, ENTROPY_WEIGHT = 0.95, 0.8, 0.2, 0.003
REWARD_WEIGHTS = {"result": 1, "score": 0, "control": 1, "damage_dealt": 2}


def network(inputs, outputs):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


class Team(nn.Module):
    def __init__(self, envs):
        super().__init__()
        self.head_sizes = envs.single_action_space.nvec.tolist()
        self.actor = network(envs.single_observation_space.shape[0], sum(self.head_sizes))
        self.critic = network(envs.single_state_space.shape[0], envs.num_seats)  # a value for each seat

    def act(self, observations, masks, actions=None):
        """Return actions, drawn unless they are given, with their log probabilities and the entropies."""
        logits = self.actor(observations).masked_fill(~masks, -1e9).split(self.head_sizes, -1)
        heads = [torch.distributions.Categorical(logits=one, validate_args=False) for one in logits]
        if actions is None:
            actions = torch.stack([head.sample() for head in heads], -1)
        log_probs = sum(head.log_prob(actions[..., index]) for index, head in enumerate(heads))
        return actions, log_probs, sum(head.entropy() for head in heads)


@torch.no_grad()
def collect(envs, team, observations):
    """Play HORIZON steps. Return a row for each step of each match, the outcomes and new observations."""
    steps, rewards, goes_on, outcomes = [], [], [], []
    for _ in range(HORIZON):
        seen, masks, state = map(torch.from_numpy, (observations, envs.action_masks(), envs.state()))
        actions, log_probs, _ = team.act(seen, masks)
        observations, reward, ended, _, infos = envs.step(actions.numpy())
        steps.append((seen, masks, state, actions, log_probs))
        rewards.append(torch.from_numpy(reward).float())
        goes_on.append(torch.from_numpy(~ended)[:, None])
        outcomes += infos["result"]["outcome"][ended, 0].tolist()
    seen, masks, states, actions, log_probs = map(torch.stack, zip(*steps, strict=True))
    values = team.critic(torch.cat([states, torch.from_numpy(envs.state())[None]]))
    advantages = torch.zeros_like(values)
    for step in reversed(range(HORIZON)):
        future = goes_on[step] * (values[step + 1] + LAMBDA * advantages[step + 1])
        advantages[step] = rewards[step] + GAMMA * future - values[step]
    batch = seen, masks, states, actions, log_probs, advantages[:-1], (advantages + values)[:-1]
    return [part.flatten(0, 1) for part in batch], outcomes, observations


def loss(team, seen, masks, states, actions, old_log_probs, advantages, returns):
    # A seat that owes no order has one choice in each head, so it gives the actor no gradient.
    _, log_probs, entropies = team.act(seen, masks, actions)
    ratios = (log_probs - old_log_probs).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gains = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    return (0.5 * (team.critic(states) - returns) ** 2 - gains - ENTROPY_WEIGHT * entropies).mean()


def train(*, steps: int = 500_000, scenario: str = "dogfight", opponent: str = "pursuit", seed: int = 0):
    """Train the blue team, and print its score in the matches of each round. A draw counts a half."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # a network this small gains nothing from more
    envs = furball_agents.parallel_vector_env(
        MATCHES, scenario, {"red": opponent}, reward_weights=REWARD_WEIGHTS
    )
    team = Team(envs)
    optimiser = torch.optim.Adam(team.parameters(), 2e-3)
    observations, _ = envs.reset(seed=seed)
    for done in range(0, steps, MATCHES * HORIZON):
        batch, outcomes, observations = collect(envs, team, observations)
        for _ in range(EPOCHS):
            for rows in torch.randperm(MATCHES * HORIZON).split(MINIBATCH):
                optimiser.zero_grad()
                loss(team, *(part[rows] for part in batch)).backward()
                nn.utils.clip_grad_norm_(team.parameters(), 0.5)
                optimiser.step()
        if outcomes:
            score = (np.mean(outcomes) + 1) / 2
            print(f"{done + MATCHES * HORIZON:,} steps: scored {score:.0%} in {len(outcomes)} matches")
    envs.close()


if __name__ == "__main__":
    cyclopts.run(train)
