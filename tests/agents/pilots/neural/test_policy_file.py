import hashlib
import json
import pickle

import numpy as np
import pytest
from msgspec.structs import replace
from safetensors import safe_open
from safetensors.numpy import load_file, save, save_file

from furball import PilotError
from furball.rules.record import dtype_of
from furball_agents import load_pilot
from furball_agents.encoding.arrays import OBSERVATION_SIZE
from furball_agents.encoding.layout import (
    ACTION_VERSION,
    OBSERVATION_VERSION,
    RADIO_OBSERVATION_VERSION,
    ActionMask,
    Observation,
    RadioFeatures,
)
from furball_agents.pilots.neural.network import GRID, Network, Normalization
from furball_agents.pilots.neural.policy_file import PolicyMetadata, load_network, load_policy, save_policy
from furball_agents.pilots.neural.tensor_file import write_tensors
from tests.agents.pilots.neural.helpers import GOLDEN, METADATA, random_layers

OBSERVATIONS = np.random.default_rng(0).uniform(-1, 1, (300, OBSERVATION_SIZE)).astype(np.float32)
NORMALIZATION = Normalization([0.25] * OBSERVATION_SIZE, [0.3] * OBSERVATION_SIZE, 2.0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "policy.safetensors"


def error_of(path):
    with pytest.raises(PilotError) as caught:
        load_pilot(str(path))
    assert str(path) in str(caught.value)
    assert str(caught.value).isprintable()
    return str(caught.value)


def header_of(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["furball"])


def save_with_header(path, **changes):
    header = header_of(GOLDEN) | changes
    save_file(load_file(GOLDEN), path, {"furball": json.dumps(header, separators=(",", ":"))})


def test_the_golden_policy_gives_its_outputs():
    metadata, layers = load_policy(GOLDEN)
    logits = Network(layers)(np.linspace(-1, 1, OBSERVATION_SIZE, dtype=np.float32)[None])
    assert metadata == METADATA
    assert logits[0, [0, 30, -1]].tolist() == [-0.8353493921458721, 0.11056242510676384, -0.25944534316658974]


def test_the_golden_tanh_policy_gives_its_outputs():
    network = load_network(GOLDEN.with_name("policy-v2-tanh.safetensors"))
    logits = network(np.linspace(-1, 1, OBSERVATION_SIZE, dtype=np.float32)[None])
    assert logits[0, [0, 30, -1]].tolist() == [
        -0.0034829899668693542,
        0.021771516650915146,
        -0.6549284011125565,
    ]


def test_the_golden_radio_policy_gives_its_outputs_and_its_result():
    network = load_network(path := GOLDEN.with_name("policy-v2-radio.safetensors"))
    observations = np.linspace(-1, 1, 234, dtype=np.float32)[None]
    assert network.outputs(observations)[0, [0, 30, 63]].tolist() == [
        -0.2198779433965683,
        -1.0680254474282265,
        0.911448534578085,
    ]
    assert network(observations).shape == (1, 63)
    assert (header_of(path)["environment"], header_of(path)["observation_version"]) == ("Furball-v1", 2)


@pytest.mark.parametrize("uses", ["radio", "result_head"])
def test_layers_must_have_what_the_header_says(path, uses):
    save_policy(path, replace(METADATA, **{uses: True}), random_layers(4))
    assert "has layers that do not lead from" in error_of(path)


@pytest.mark.parametrize(
    ("uses", "version"), [({}, 1), ({"activation": "tanh"}, 2), ({"normalization": NORMALIZATION}, 2)]
)
def test_a_file_has_version_2_only_if_it_needs_it(path, uses, version):
    save_policy(path, replace(METADATA, **uses), random_layers(4))
    header = header_of(path)
    assert header["version"] == version
    assert header["training"].keys() == {*header_of(GOLDEN)["training"], "settings", "logit_scale", *uses}


def test_a_change_of_layout_needs_a_new_version():
    digests = [
        hashlib.sha256(str(dtype_of(kind).descr).encode()).hexdigest()[:8]
        for kind in (Observation, ActionMask, RadioFeatures)
    ]
    assert list(
        zip((OBSERVATION_VERSION, ACTION_VERSION, RADIO_OBSERVATION_VERSION), digests, strict=True)
    ) == [
        (1, "6ea362de"),
        (1, "cd99aa2e"),
        (2, "8eeaeb01"),
    ]


def test_weights_survive_saving_whatever_their_order_in_memory(path):
    layers = random_layers(16, 8)
    save_policy(path, METADATA, [(np.asfortranarray(weights), biases) for weights, biases in layers])
    np.testing.assert_equal(load_policy(path)[1], layers)


def test_the_forward_pass_is_a_relu_network():
    (first, first_bias), (last, last_bias) = layers = random_layers(64)
    expected = np.maximum(OBSERVATIONS @ first.T + first_bias, 0) @ last.T + last_bias
    np.testing.assert_allclose(Network(layers)(OBSERVATIONS), expected, atol=2e-3)


def test_the_forward_pass_may_normalize_and_use_tanh():
    (first, first_bias), (last, last_bias) = layers = random_layers(64)
    inputs = np.clip((OBSERVATIONS - 0.25) / 0.3, -2, 2)
    expected = np.tanh(inputs @ first.T + first_bias) @ last.T + last_bias
    np.testing.assert_allclose(Network(layers, "tanh", NORMALIZATION)(OBSERVATIONS), expected, atol=2e-3)


def test_no_tanh_on_the_grid_is_so_near_a_tie_that_libraries_could_round_it_differently():
    steps = np.tanh(np.arange(20 * GRID) / GRID) * GRID
    assert steps[-1] == pytest.approx(GRID)
    assert np.abs(steps % 1 - 0.5).min() > 10_000 * np.spacing(GRID)


def test_a_normalization_of_another_length_is_refused(path):
    save_policy(path, replace(METADATA, normalization=replace(NORMALIZATION, std=[1.0])), random_layers(4))
    assert "normalization" in error_of(path)


@pytest.mark.parametrize("options", [(), ("tanh", NORMALIZATION)])
def test_logits_have_the_same_bits_in_any_batch(options):
    network = Network(random_layers(256, 256), *options)
    singly = np.concatenate([network(row[None]) for row in OBSERVATIONS])
    assert np.array_equal(network(OBSERVATIONS), singly)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 3, "sha256": None}, "format version 3, and this Furball has version 2: upgrade"),
        ({"version": 0}, "format version 0"),
        ({"observation_version": 0}, "observation version 0, and this Furball has version 1: train"),
        ({"observation_version": 3}, "observation version 3, and this Furball has version 2: upgrade"),
        ({"action_version": 5}, "action version 5"),
        ({"kind": "checkpoint"}, "is a checkpoint, not a policy"),
        ({"kind": "\x1b[2J\n"}, "not a policy"),
        ({"training": []}, "damaged"),
        ({"version": "one"}, "damaged"),
    ],
)
def test_a_wrong_header_is_refused(path, changes, words):
    save_with_header(path, **changes)
    assert words in error_of(path)


def test_a_policy_trained_under_other_rules_still_loads(path):
    save_with_header(path, rules_version=99)
    assert load_policy(path)[0] == METADATA


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda whole: b"", "damaged"),
        (lambda whole: whole[:-1], "damaged"),
        (lambda whole: whole + b"\n", "damaged"),
        (lambda whole: whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:], "checksum"),
        (lambda whole: whole.replace(b'"F32"', b'"I32"'), "not float32"),
        (lambda whole: pickle.dumps(whole), "not a Furball policy"),
        (lambda whole: save({"weight": np.zeros(3)}), "PolicyPilot"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(path, spoil, words):
    path.write_bytes(spoil(GOLDEN.read_bytes()))
    assert words in error_of(path)


@pytest.mark.parametrize(("value", "words"), [(np.nan, "not finite"), (np.inf, "not finite"), (65, "beyond")])
def test_wild_weights_are_refused(path, value, words):
    layers = random_layers(4)
    layers[1][0][2, 3] = value
    save_policy(path, METADATA, layers)
    assert words in error_of(path)


@pytest.mark.parametrize(
    "layers", [[], random_layers(4)[:1], random_layers(4)[::-1], random_layers(1025), random_layers(*[2] * 8)]
)
def test_layers_that_do_not_fit_are_refused(path, layers):
    save_policy(path, METADATA, layers)
    assert "layers" in error_of(path)


def test_a_stray_tensor_is_refused(path):
    write_tensors(path, METADATA, load_file(GOLDEN) | {"extra": np.zeros(1, np.float32)})
    assert "layers" in error_of(path)


def test_a_missing_or_oversized_file_or_a_folder_is_refused(path):
    assert "does not exist" in error_of(path)
    with path.open("wb") as file:
        file.truncate(PolicyMetadata.MAX_BYTES + 1)
    assert "32 MB" in error_of(path)
    path.unlink()
    path.mkdir()
    assert "has no bot.toml" in error_of(path)
