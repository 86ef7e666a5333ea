"""`furball bench` runs and reports. No test here judges a speed."""

import json
import sys

import gymnasium
import pytest

from furball_cli import main
from furball_cli.bench import env, env_workloads


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name in ("ENVS", "FEW_ENVS", "MANY_ENVS"):
        monkeypatch.setattr(env, name, 8)


def test_env_reports_every_figure_as_json(capsys):
    assert main(["bench", "env", "--seconds", "0", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    rates = report["per_second"]
    assert list(rates) == list(env.LABELS)
    assert min(rates.values()) > 0
    assert min(report["ratios"].values()) > 0


def test_env_reports_the_ratios_of_known_rates(capsys, monkeypatch):
    rates = dict.fromkeys(env.LABELS, 1) | {
        "vector": 1_000,
        "cartpole_vector": 4_000,
        "vector_two_threads": 1_800,
        "vector_few": 1_200,  # so a turn takes 1/1200 s in the small batch and 1/800 s in the large one
        "vector_many": 800,
    }
    monkeypatch.setattr(env, "measure", lambda seconds: rates)
    assert main(["bench", "env", "--json"]) == 0
    ratios = json.loads(capsys.readouterr().out)["ratios"]
    assert ratios == {"vector_to_cartpole": 0.25, "two_threads_to_one": 1.8, "cost_many_to_few": 1.5}


def test_env_says_when_mpe2_is_absent(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpe2", None)
    assert main(["bench", "env", "--seconds", "0"]) == 0
    printed = capsys.readouterr().out
    assert "not timed: mpe2 is not installed" in printed
    assert printed.count("turns a second") == 5


def test_the_turns_counted_are_those_of_the_matches():
    envs = gymnasium.make_vec(env_workloads.ID, 1, **env_workloads.SETTINGS)
    before, _ = envs.reset(seed=0)
    counted, played = 0, []
    while len(played) < 20:
        after, _, ended, _, _ = envs.step(env_workloads.chase(before))
        counted, before = counted + env_workloads.turns_played(before, after), after
        if ended[0]:
            played.append(envs.game(0).result.turns)
    assert counted == sum(played)
