from pathlib import Path

import pytest

from furball import FurballError
from furball_agents.training.settings import PpoSettings, TrainingSettings, make_settings

GOLDEN = Path(__file__).parent / "golden"


def test_the_golden_file_opens_with_its_paths_beside_it():
    assert make_settings({}, GOLDEN / "training-v1.toml") == TrainingSettings(
        scenarios=["duel", str(GOLDEN / "own/valley.toml")],
        minutes=5,
        seed=3,
        init=str(GOLDEN / "start.safetensors"),
        opponents={"self": 2, f"tactician+{GOLDEN / 'rival.safetensors'}": 1},
        teammates={"trained": 1},
        rewards={"damage_taken": -0.25, "turn_limit": -1},
        ppo=PpoSettings(entropy=0.02, round_steps=20_000),
    )


def test_flags_override_the_file_and_no_folder_is_recorded():
    flags = {"steps": 9, "seed": None, "ppo": {"round-steps": 500.0}, "teammates": {"self": 1}}
    assert make_settings(flags, GOLDEN / "training-v1.toml").without_folders().options() == (
        "--scenario duel --scenario valley.toml --seed 3 --steps 9 --init start.safetensors "
        "--opponents self=2 tactician+rival.safetensors=1 --teammates self=1 "
        "--rewards damage_taken=-0.25 turn_limit=-1 --ppo round_steps=500 entropy=0.02"
    )


def test_bare_file_names_single_values_and_repeated_pilots_are_read_as_meant(tmp_path):
    lines = ["scenario = 'duel'", "steps = 2e6", "hidden = 64", "teammates = ['self', 'random', 'self']"]
    (tmp_path / "run.toml").write_text("\n".join([*lines, "[opponents]", "rival.v2.safetensors = 3"]))
    assert make_settings({}, tmp_path / "run.toml") == TrainingSettings(
        scenarios=["duel"],
        steps=2_000_000,
        hidden=[64],
        teammates={"self": 2, "random": 1},
        opponents={str(tmp_path / "rival.v2.safetensors"): 3},
    )


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "run.toml").touch()
    with pytest.raises(FurballError, match=r"with --scenario, or in .*run\.toml"):
        make_settings({}, tmp_path / "run.toml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 2", "has format 2"),
        ("oponents = ['self']", "unknown key 'oponents'.*opponents.*line 3"),
        ("[ppo]\nentropy = 'high'", "ppo.entropy"),
        ("[ppo]\nentropy = nan", "ppo.entropy"),
        ("[ppo]\nclip = 1\nround-steps = ''", "got `str` - at `ppo.round-steps` .at line 5"),
        ("[opponents]\nself = 1\npursuit = -1", ">= 0.0 - at `opponents.pursuit` .at line 5"),
        ("[rewards]\nscore = 1\nlost = '-1'", "rewards.lost.*line 5"),
        ("[rewards]\nkills = 1", "unknown key 'kills' in rewards.*line 4"),
        ("scenario = 'jets'", "scenarios is given twice"),
        ("hidden = []", "hidden"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, words):
    (tmp_path / "run.toml").write_text(f"scenarios = ['duel']\nsteps = 1\n{text}\n")
    with pytest.raises(FurballError, match=f"run.toml: .*{words}"):
        make_settings({}, tmp_path / "run.toml")
