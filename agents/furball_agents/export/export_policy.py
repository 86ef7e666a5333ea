"""Writing a torch network as a policy file, once the file is shown to act as the network does."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from msgspec import UNSET, Struct
from torch import Tensor

from furball import PilotError, Scenario, load_scenario, scenario_names
from furball.files import check_writable, write_atomically
from furball.text import printable
from furball_agents.encoding.arrays import (
    CHOICE_COUNT,
    HEAD_SLICES,
    Doubles,
    Flags,
    Floats,
    observation_size,
    sample_actions,
)
from furball_agents.envs.parallel_vector import parallel_vector_env
from furball_agents.envs.spaces import COMMANDS
from furball_agents.export.dense_layers import find_layers
from furball_agents.export.torch_policy import evaluating, is_sb3_model
from furball_agents.pilots.neural.network import MAX_ACTIVATION, MAX_WEIGHT, Layer, Normalization
from furball_agents.pilots.neural.policy_file import MAX_LAYERS, PolicyMetadata, load_network, save_policy

CHECKED_MATCHES, CHECKED_STEPS = 128, 24
MAX_PROBABILITY_ERROR = 0.01


class ExportCheck(Struct, frozen=True):
    """How alike a policy file and its network act."""

    observations: int
    max_probability_error: float  # of any allowed choice
    same_likeliest: float  # the share of heads in which both rate the same choice highest


def export_policy(
    network: Any,
    path: str | Path,
    *,
    normalize: Any = None,
    scenarios: Sequence[str | Path | Scenario] = (),
    logit_scale: float = 1.0,
    radio: bool = False,
) -> ExportCheck:
    """Write a torch module, a function of a tensor, or an SB3 model as a policy file.

    `normalize` is the `VecNormalize` or `NormalizeObservation` that it was trained behind; by default, an SB3
    model's own. The file is checked on observations from `scenarios`, or from every built-in one.
    `radio` says that it takes the observations of `Furball-v1`.
    Raise PilotError, and write nothing, if a policy file cannot act as the network does.
    """
    if Path(path).suffix != ".safetensors":
        raise PilotError(printable(f"{path}: a policy file's name must end in .safetensors"))
    if not 0 < logit_scale < np.inf:
        raise PilotError(f"logit_scale is {logit_scale}, and must be above 0")
    check_writable(path)
    given = [scenarios] if isinstance(scenarios, str | Path | Scenario) else scenarios
    loaded = [each if isinstance(each, Scenario) else load_scenario(each) for each in given]
    if normalize is None and is_sb3_model(network):
        normalize = network.get_vec_normalize_env()
    try:
        with evaluating(network) as logits_of, TemporaryDirectory() as folder:
            normalization = _read_normalization(normalize, observation_size(radio))
            (*hidden, (weights, biases)), activation = find_layers(logits_of, observation_size(radio))
            layers = [*hidden, (weights * np.float32(logit_scale), biases * np.float32(logit_scale))]
            _check_limits(layers)
            metadata = PolicyMetadata(
                command="furball_agents.export_policy",
                scenarios=[scenario.name for scenario in loaded],
                seed=int(network.seed or 0) if is_sb3_model(network) else 0,
                steps=int(network.num_timesteps) if is_sb3_model(network) else 0,
                logit_scale=float(logit_scale),
                activation="tanh" if activation == "tanh" else UNSET,
                normalization=normalization or UNSET,
                radio=True if radio else UNSET,
            )
            save_policy(trial := Path(folder, "policy.safetensors"), metadata, layers)
            observations, masks = _real_observations(loaded or scenario_names(), radio)
            saved = load_network(trial)(observations) / logit_scale
            check = _compare(_original_logits(logits_of, normalization, observations), saved, masks)
            contents = trial.read_bytes()
    except PilotError as error:
        advice = "PolicyPilot flies any network as it is"
        raise PilotError(printable(f"cannot export the network: {error}. {advice}")) from error
    write_atomically(path, contents)
    return check


def _read_normalization(wrapper: Any, size: int) -> Normalization | None:
    if wrapper is None or not getattr(wrapper, "norm_obs", True):
        return None
    if np.shape(getattr(getattr(wrapper, "obs_rms", None), "mean", 0.0)) != (size,):
        raise PilotError(f"`normalize` is no VecNormalize or NormalizeObservation of {size} numbers")
    mean, std = wrapper.obs_rms.mean, np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
    if not (np.isfinite([mean, std]).all() and std.all()):
        raise PilotError("the statistics of `normalize` are not finite, or have a deviation of 0")
    clip = min(getattr(wrapper, "clip_obs", MAX_ACTIVATION), MAX_ACTIVATION)
    return Normalization(mean.tolist(), std.tolist(), float(clip))


def _check_limits(layers: Sequence[Layer]) -> None:
    if len(layers) > MAX_LAYERS:
        raise PilotError(f"it has {len(layers)} layers, and a policy file has at most {MAX_LAYERS}")
    for number, layer in enumerate(layers, 1):
        if not (largest := np.abs(np.concatenate(layer, axis=None)).max()) <= MAX_WEIGHT:
            raise PilotError(
                f"layer {number} has a weight of size {largest:g}, and the limit is ±{MAX_WEIGHT:g}"
            )


def _real_observations(scenarios: Sequence[str | Scenario], radio: bool) -> tuple[Floats, Flags]:
    """Return the observations and masks of seats that fly at random among tacticians."""
    seen, allowed = [], []
    commands = dict.fromkeys(COMMANDS, 1) if radio else None
    envs = parallel_vector_env(
        CHECKED_MATCHES, list(scenarios), opponent="tactician", teammate="tactician", commands=commands
    )
    with closing(envs):
        observations, infos = envs.reset(seed=0)
        for step in range(CHECKED_STEPS):
            seen.append(observations[infos["owes_order"]])
            allowed.append(infos["action_mask"][infos["owes_order"]])
            masks = infos["action_mask"].reshape(-1, CHOICE_COUNT)
            actions = sample_actions(np.zeros(masks.shape), masks, range(len(masks)), [step] * len(masks))
            observations, *_, infos = envs.step(actions.reshape(envs.num_envs, envs.num_seats, -1))
    return np.concatenate(seen), np.concatenate(allowed)


def _original_logits(
    logits_of: Callable[[Tensor], Tensor], normalization: Normalization | None, observations: Floats
) -> Doubles:
    inputs = torch.tensor(observations, dtype=torch.float64)
    if normalization:
        inputs = (inputs - inputs.new_tensor(normalization.mean)) / inputs.new_tensor(normalization.std)
        if normalization.clip < MAX_ACTIVATION:  # otherwise only the file clips, which must not matter
            inputs = inputs.clamp(-normalization.clip, normalization.clip)
    logits, again = (logits_of(inputs.clone()).detach().double().cpu() for _ in range(2))
    if not torch.allclose(logits, again, atol=1e-4):
        raise PilotError("its logits differ from call to call, as with dropout: call eval() on its modules")
    return np.asarray(logits)


def _compare(original: Doubles, saved: Doubles, masks: Flags) -> ExportCheck:
    """Compare the probabilities of the allowed choices, and raise PilotError if they differ."""
    both = torch.from_numpy(np.where(masks, [original, saved], -np.inf))
    heads = [both[..., head].softmax(-1) for head in HEAD_SLICES]
    error = float(torch.cat([first - second for first, second in heads], dim=1).abs().max())
    if not error <= MAX_PROBABILITY_ERROR:
        raise PilotError(
            f"as a file it would differ by {error:.1%} in a choice's probability. Either it is not linear "
            f"between its activations, they pass the file's cap of {MAX_ACTIVATION:g}, or it needs weights "
            "finer than the file's steps of 2^-14"
        )
    same = torch.cat([first.argmax(-1) == second.argmax(-1) for first, second in heads])
    return ExportCheck(len(masks), error, float(same.double().mean()))
