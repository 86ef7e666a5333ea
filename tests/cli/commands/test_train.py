import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from furball import load_scenario
from furball_agents.pilots.neural.policy_file import load_policy
from furball_agents.sim.evaluate import evaluate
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
        ("--out a.safetensors --minutes nan", "--minutes must be"),
        ("--out a.safetensors --steps 0", "--steps"),
        ("--out a.safetensors --steps 5 --seed -1", "--seed"),
        ("--out a.safetensors --steps 5 --scenario nowhere", "nowhere"),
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
    assert "vs pursuit" in capsys.readouterr().err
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
    from furball_agents.training.config import TrainingConfig
    from furball_agents.training.run import TrainingRun

    config = TrainingConfig([load_scenario("duel")], ["duel"], 0, POLICY, minutes=1)
    run = TrainingRun(config, resume=False, clock=iter([500, 520]).__next__)
    assert [report.seconds for report in run.rounds(lambda: run.progress.rounds == 1)] == [20]
    run = TrainingRun(config, resume=True, clock=iter([9000, 9030, 9060]).__next__)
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
