import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from furball import load_scenario
from furball_agents.pilots.neural.policy_file import load_policy
from furball_agents.pilots.neural.saved_policy import TRAINED_PATH
from furball_agents.sim.evaluate import evaluate
from furball_agents.training.run_files import RunFiles
from furball_agents.training.settings import TrainingSettings
from furball_cli import main
from furball_cli.commands import train

SHORT = ["train", "--scenario", "duel", "--scenario", "strafe", "--steps", "80000"]
POLICY, CHECKPOINT = Path("a.safetensors"), Path("a.run/checkpoint.safetensors")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def error_of(arguments, capsys):
    capsys.readouterr()
    assert main(arguments) == 2
    (message,) = capsys.readouterr().err.splitlines()
    return message


def test_without_torch_it_says_how_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "furball[train]" in error_of([*SHORT, "--out", "a.safetensors"], capsys)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--out a.safetensors", "either --minutes or --steps"),
        ("--out a.safetensors --steps 5 --minutes 1", "either --minutes or --steps"),
        ("--out a.safetensors --minutes nan", "--minutes"),
        ("--out a.safetensors --steps 0", "--steps"),
        ("--out a.safetensors --steps 5 --seed -1", "--seed"),
        ("--out a.safetensors --steps 5 --scenario nowhere", "nowhere"),
        ("--out a.safetensors --steps 5 --ppo entrpy=0.1", "unknown key 'entrpy' in ppo"),
        ("--out a.safetensors --steps 5 --ppo clip=-1", "--ppo.clip"),
        ("--out a.safetensors --steps 5 --rewards score", "--rewards takes NAME=NUMBER"),
        ("--out a.safetensors --steps 5 --opponents pursuit=0", "opponents has no weight above 0"),
        ("--out a.safetensors --steps 5 --opponents self+pursuit", "take no part in an A+B"),
        ("--out a.safetensors --steps 5 --teammates pursuit+past-self", "take no part in an A+B"),
        ("--out a.safetensors --steps 5 --teachers trained", "--teachers takes SCENARIO=POLICY"),
        ("--out a.safetensors --steps 5 --teachers jets=trained", "'jets' has a teacher, but is not one"),
        ("--out a.safetensors --steps 5 --init=", "--init"),
        ("--out a.safetensors --steps 5 --hidden 2000", "--hidden"),
        ("--out a.safetensors --steps 5 --hidden 64 --init trained", "--init or --hidden, not both"),
        ("--out a.safetensors --steps 5 --config none.toml", "none.toml"),
        ("--out a.pt --steps 5", "must end in .safetensors"),
        ("--out no/a.safetensors --steps 5", "cannot write"),
        ("--out a.safetensors --steps 5 --resume", "no run to resume"),
        ("--out mine.safetensors --steps 5", "mine.safetensors exists: give --overwrite"),
        ("--out mine.safetensors --steps 5 --resume --overwrite", "not both"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_touched(monkeypatch, capsys, options, words):
    monkeypatch.setattr(train, "find_spec", lambda name: True)
    Path("mine.safetensors").write_text("mine")
    assert words in error_of(["train", "--scenario", "duel", *options.split()], capsys)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.safetensors": "mine"}


@pytest.mark.torch
def test_a_short_run_learns_and_logs(capsys):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    assert main(["train", "--scenario", "duel", "--steps", "1000000", "--out", str(POLICY)]) == 0
    assert "%, pursuit " in capsys.readouterr().err
    metadata, _ = load_policy(POLICY)
    assert metadata.command == "furball train --scenario duel --seed 0 --steps 1000000"
    assert EventAccumulator("a.run").Reload().Scalars("against/pursuit")[-1].step == metadata.steps
    # An untrained network scores about 1%.
    assert evaluate(load_scenario("duel"), str(POLICY), "pursuit", 1000, 0).score > 0.1


@pytest.mark.torch
def test_the_seed_fixes_the_weights(capsys):
    def trained(*options):
        assert main([*SHORT, "--out", str(POLICY), *options]) == 0
        return load_policy(POLICY)[1][0][0].tobytes()

    first = trained()
    assert trained("--overwrite") == first
    assert "began with --scenario duel --scenario strafe --seed 0" in error_of(
        [*SHORT, "--out", str(POLICY), "--resume", "--seed", "1"], capsys
    )
    assert trained("--overwrite", "--seed", "1") != first


@pytest.mark.torch
def test_ctrl_c_saves_and_resuming_gives_the_uninterrupted_policy():
    arguments = ["train", "--scenario", "dogfight", "--steps", "200000", "--out"]
    command = [sys.executable, "-m", "furball_cli", *arguments, str(POLICY)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "steps;" in line)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "To go on, give the same command with --resume."
    assert process.returncode == 130
    assert 0 < load_policy(POLICY)[0].steps < 200_000
    assert main([*arguments, str(POLICY), "--resume"]) == main([*arguments, "whole.safetensors"]) == 0
    assert POLICY.read_bytes() == Path("whole.safetensors").read_bytes()


@pytest.mark.torch
def test_minutes_count_only_training():
    from furball_agents.training.run import TrainingRun

    config = TrainingSettings(scenarios=["duel"], minutes=1), RunFiles(POLICY)
    run = TrainingRun(*config, resume=False, clock=iter([500, 520]).__next__)
    assert [report.seconds for report in run.rounds(lambda: run.progress.rounds == 1)] == [20]
    run = TrainingRun(*config, resume=True, clock=iter([9000, 9030, 9060]).__next__)
    assert [report.seconds for report in run.rounds(lambda: False)] == [50, 80]


@pytest.mark.torch
def test_a_bad_checkpoint_is_refused_and_the_policy_kept(capsys):
    arguments = ["train", "--scenario", "duel", "--steps", "1", "--out", str(POLICY)]
    assert main(arguments) == 0
    policy = POLICY.read_bytes()
    CHECKPOINT.write_bytes(CHECKPOINT.read_bytes()[:-9])
    assert "is damaged" in error_of([*arguments, "--resume"], capsys)
    shutil.copy(POLICY, CHECKPOINT)
    assert "is a policy, not a checkpoint" in error_of([*arguments, "--resume"], capsys)
    assert POLICY.read_bytes() == policy


@pytest.mark.torch
def test_the_settings_are_recorded_and_the_recorded_command_gives_the_same_policy():
    Path("sub").mkdir()
    shutil.copy(TRAINED_PATH, "sub/rival.safetensors")
    shutil.copy(TRAINED_PATH, "rival.safetensors")
    Path("sub/run.toml").write_text(
        'scenario = "dogfight"\nsteps = 6000\nhidden = [32]\nopponents = ["rival.safetensors", "self"]\n'
        "[ppo]\nround-steps = 2000\nminibatch = 500\nclip = 0.1\n"
    )
    flags = ["--config", "sub/run.toml", "--ppo", "epochs=2", "--rewards", "lost=-1"]
    assert main(["train", *flags, "--out", str(POLICY)]) == 0
    metadata, layers = load_policy(POLICY)
    assert [len(biases) for _, biases in layers] == [32, 63]
    assert metadata.settings["opponents"] == {"rival.safetensors": 1, "self": 1}
    assert [metadata.settings["ppo"][name] for name in ("clip", "epochs", "discount")] == [0.1, 2, 0.99]
    assert main([*shlex.split(metadata.command)[1:], "--out", "b.safetensors"]) == 0
    assert Path("b.safetensors").read_bytes() == POLICY.read_bytes()


@pytest.mark.torch
def test_a_run_from_a_policy_begins_with_its_weights(capsys):
    arguments = ["train", "--scenario", "duel", "--steps", "1", "--out", str(POLICY)]
    assert "pursuit has no weights" in error_of([*arguments, "--init", "pursuit"], capsys)
    assert "cannot use --device 'warp'" in error_of([*arguments, "--device", "warp"], capsys)
    assert "unknown pilot 'nobody'" in error_of([*arguments, "--opponents", "nobody"], capsys)
    assert not list(Path().iterdir())
    assert main([*arguments, "--init", "trained", "--ppo", "learning_rate=0", "muon_rate=0"]) == 0
    np.testing.assert_equal(load_policy(POLICY)[1], load_policy(TRAINED_PATH)[1])


@pytest.mark.torch
def test_a_checkpoint_with_no_settings_goes_on_with_the_default_ones():
    from furball_agents.pilots.neural.tensor_file import write_tensors
    from furball_agents.training.checkpoint import load_checkpoint

    arguments = ["train", "--scenario", "duel", "--out", str(POLICY), "--steps"]
    assert main([*arguments, "1"]) == 0
    progress, tensors = load_checkpoint(CHECKPOINT)
    golden = load_checkpoint(Path(__file__).parents[2] / "agents/training/golden/checkpoint-v1.safetensors")[
        0
    ]
    write_tensors(CHECKPOINT, golden, tensors)
    assert main([*arguments, "100", "--seed", "7", "--resume"]) == 0
    assert load_checkpoint(CHECKPOINT)[0].rounds == golden.rounds + 1 > progress.rounds


@pytest.mark.torch
def test_opponents_of_one_name_are_all_recorded_and_scored(monkeypatch):
    for folder in "xy":
        Path(folder).mkdir()
        Path(folder, "p.safetensors").write_bytes(TRAINED_PATH.read_bytes())
    reports = []
    monkeypatch.setattr(train, "show_progress", reports.extend)
    pool = "x/p.safetensors=20 y/p.safetensors pursuit pursuit"
    assert main(f"train --scenario duel --steps 1 --out {POLICY} --opponents {pool}".split()) == 0
    assert load_policy(POLICY)[0].settings["opponents"] == {"p.safetensors": 21, "pursuit": 2}
    assert len(reports[0].scores["p.safetensors"]) > 4 * len(reports[0].scores["pursuit"])


@pytest.mark.torch
def test_a_policy_gains_the_radio_and_a_result_head_and_keeps_them(capsys):
    start = ["train", "--scenario", "dogfight", "--ppo", "round_steps=500", "--steps"]
    assert "unknown command 'kover'" in error_of(
        [*start, "1", "--out", str(POLICY), "--commands", "kover"], capsys
    )
    first = ["--init", "trained", "--commands", "cover", "none=2", "--result-head", "--out", str(POLICY)]
    assert main([*start, "1", *first]) == 0
    assert main([*start, "2000", *first, "--resume"]) == 0
    assert main([*start, "1", "--init", str(POLICY), "--out", "b.safetensors"]) == 0
    for path in (POLICY, Path("b.safetensors")):
        metadata, ((first_weights, _), *_, (last_weights, _)) = load_policy(path)
        assert (metadata.radio, metadata.result_head) == (True, True)
        assert first_weights[:, 198:].any()
        assert last_weights[63].any()
    assert metadata.settings["commands"]["none"] == 3
