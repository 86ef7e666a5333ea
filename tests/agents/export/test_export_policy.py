from pathlib import Path

import gymnasium
import numpy as np
import pytest

import furball_agents
from furball import PilotError, load_scenario
from furball_agents.encoding.arrays import CHOICE_COUNT, HEAD_SIZES, HEAD_SLICES, OBSERVATION_SIZE
from furball_agents.pilots.neural.policy_file import load_network, load_policy
from furball_agents.sim.evaluate import evaluate
from furball_cli import main
from tests.test_docs import python_blocks

pytestmark = pytest.mark.torch
torch = pytest.importorskip("torch")
nn = torch.nn

POLICY = Path("mine.safetensors")
OBSERVATIONS = np.random.default_rng(0).uniform(-1, 1, (50, OBSERVATION_SIZE)).astype(np.float32)


@pytest.fixture(autouse=True)
def seeded_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    torch.set_num_threads(1)


def export(network, **options):
    return furball_agents.export_policy(network, POLICY, **{"scenarios": ["duel"]} | options)


def chain(*between, width=16, inputs=OBSERVATION_SIZE, outputs=CHOICE_COUNT):
    return nn.Sequential(nn.Linear(inputs, width), *between, nn.Linear(width, outputs))


def with_bias(network, value):
    nn.init.constant_(network[0].bias, value)
    return network


class ActorCritic(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.critic = nn.Linear(OBSERVATION_SIZE, 32), chain(nn.GELU(), nn.Tanh(), outputs=1)
        self.norm, self.dropout = nn.BatchNorm1d(32), nn.Dropout(0.5)
        self.heads = nn.ModuleList(nn.Linear(32, size, bias=False) for size in HEAD_SIZES.tolist())

    def forward(self, observations):
        value = self.critic(observations)
        hidden = self.dropout(nn.functional.relu(self.norm(self.body(observations * 2 - 0.5)), inplace=True))
        return {"value": value, "heads": [head(hidden) for head in self.heads]}


class Residual(nn.Linear):
    def forward(self, inputs):
        return inputs + super().forward(inputs).relu()


class Squared(nn.Module):
    def forward(self, inputs):
        return 20 * inputs * inputs


def test_a_sequential_keeps_its_weights_and_training_can_start_from_it():
    network = chain(nn.ReLU(inplace=True))
    check = furball_agents.export_policy(network, POLICY)
    metadata, layers = load_policy(POLICY)
    np.testing.assert_equal(
        layers, [(it.weight.detach().numpy(), it.bias.detach().numpy()) for it in network[::2]]
    )
    assert (metadata.version(), metadata.logit_scale) == (1, 1)
    assert check.observations > 2_500
    assert 0 < check.max_probability_error < 1e-3
    assert main(f"train --scenario duel --steps 1 --init {POLICY} --out next.safetensors".split()) == 0
    np.testing.assert_allclose(load_policy(Path("next.safetensors"))[1][0][0], layers[0][0], atol=0.01)


def test_a_module_with_its_own_forward_is_exported_as_in_eval_and_left_as_it_was():
    network = ActorCritic()
    network(torch.tensor(OBSERVATIONS))  # which moves the batch statistics
    with torch.no_grad():
        export(network, logit_scale=4)
    assert all(module.training for module in network.modules())
    assert all(weights.grad is None for weights in network.parameters())
    expected = torch.cat(network.eval()(torch.tensor(OBSERVATIONS))["heads"], 1).detach()
    np.testing.assert_allclose(load_network(POLICY)(OBSERVATIONS), 4 * expected, atol=0.01)


@pytest.mark.parametrize("maskable", [False, True])
def test_the_default_sb3_network_behind_vec_normalize_takes_the_same_actions(maskable):
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    envs = VecNormalize(furball_agents.SB3VecEnv(gymnasium.make_vec("furball_agents:Furball-v0", 32)))
    model = (MaskablePPO if maskable else PPO)("MlpPolicy", envs, 0.01, n_steps=16, n_epochs=2, seed=1).learn(
        1024
    )
    export(model)
    assert np.abs(envs.normalize_obs(OBSERVATIONS)).max() == envs.clip_obs
    expected, _ = model.predict(envs.normalize_obs(OBSERVATIONS), deterministic=True)
    logits = load_network(POLICY)(OBSERVATIONS)
    assert (np.transpose([logits[:, head].argmax(1) for head in HEAD_SLICES]) == expected).mean() > 0.99
    assert load_policy(POLICY)[0].steps == 1024


def test_gymnasiums_normalization_is_kept():
    envs = gymnasium.wrappers.vector.NormalizeObservation(gymnasium.make_vec("furball_agents:Furball-v0", 64))
    envs.reset(seed=0)
    for _ in range(100):
        observations, *_ = envs.step(np.zeros(envs.action_space.shape, int))
    export(network := chain(nn.Tanh()), normalize=envs)
    raw = observations * np.sqrt(envs.obs_rms.var + envs.epsilon) + envs.obs_rms.mean
    expected = network(torch.tensor(observations)).detach()
    np.testing.assert_allclose(load_network(POLICY)(raw), expected, atol=0.01)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: chain(nn.LayerNorm(16), nn.ReLU()), "uses LayerNorm"),
        (lambda: chain(nn.GELU()), "uses Gelu"),
        (lambda: chain(nn.LeakyReLU()), "uses LeakyRelu"),
        (lambda: nn.Sequential(chain(nn.ReLU()), nn.Softmax(1)), "uses Softmax"),
        (lambda: chain(nn.ReLU(), nn.Linear(16, 16), nn.Tanh()), "both ReLU and tanh"),
        (lambda: chain(Residual(16, 16)), "skip connection"),
        (lambda: chain(Squared()), "not linear"),
        (lambda: nn.GRU(OBSERVATION_SIZE, CHOICE_COUNT), "no memory"),
        (lambda: chain(nn.ReLU(), inputs=200), "observations of 198 numbers"),
        (lambda: chain(nn.ReLU(), outputs=CHOICE_COUNT + 1), f"not one set of {CHOICE_COUNT} logits"),
        (lambda: chain(nn.ReLU(), width=1025), "1,025 units"),
        (lambda: chain(*[nn.ReLU(), nn.Linear(16, 16)] * 7, nn.ReLU()), "9 layers"),
        (lambda: with_bias(chain(nn.ReLU()), -65), "layer 1 has a weight of size 65"),
        (lambda: with_bias(chain(nn.ReLU()), np.nan), "size nan"),
        (lambda: torch.no_grad()(chain(nn.ReLU()).forward), "no_grad"),
        (lambda: lambda rows, network=chain(nn.Dropout(), nn.ReLU()): network(rows), "call eval"),  # noqa: B008
        (lambda: chain(nn.ReLU()).state_dict(), "not a torch module"),
    ],
)
def test_what_a_file_cannot_hold_is_refused_by_name_and_nothing_is_written(make, words):
    POLICY.write_text("mine")
    with pytest.raises(PilotError, match=words):
        export(make())
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("make", "words"),
    [(lambda: chain(nn.Tanh()), "has tanh layers"), (lambda: chain(), "has no hidden layer")],
)
def test_training_refuses_to_start_from_another_kind_of_network(make, words, capsys):
    export(make())
    assert main(f"train --scenario duel --steps 1 --init {POLICY} --out next.safetensors".split()) == 2
    assert words in capsys.readouterr().err


def test_the_manuals_examples_give_pilots_and_the_clone_flies_nearly_as_well_as_its_teacher():
    assert (
        main(
            [
                "dataset",
                "--pilot",
                "pursuit",
                "--scenario",
                "duel",
                "--matches",
                "300",
                "--out",
                "pursuit.npz",
            ]
        )
        == 0
    )
    for block in python_blocks("docs/train/own-networks.md"):
        exec(block, {})
    clone, barely_trained = (
        evaluate(load_scenario("duel"), name, "pursuit", 400, 10_000).score
        for name in ("clone.safetensors", str(POLICY))
    )
    assert clone > 0.35 > 0.15 > barely_trained


def test_a_network_of_the_radios_observations_obeys_commands(tmp_path):
    network, path = (
        torch.nn.Sequential(torch.nn.Linear(234, 8), torch.nn.ReLU(), torch.nn.Linear(8, 63)),
        tmp_path / "a.safetensors",
    )
    with pytest.raises(PilotError, match="observations of 198 numbers"):
        furball_agents.export_policy(network, path)
    furball_agents.export_policy(network, path, radio=True, scenarios="dogfight")
    assert furball_agents.load_pilot(str(path)).obeys_commands
