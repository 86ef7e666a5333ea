"""`furball bench` runs and reports. No test here judges a speed."""

import json
import shlex
import sys

import gymnasium
import numpy as np
import pytest

from furball.rules.record import dtype_of
from furball_agents import parallel_vector_env
from furball_agents.encoding import layout
from furball_agents.encoding.arrays import HEADS, OBSERVATION_SIZE
from furball_cli import main
from furball_cli.bench import env, env_workloads, vector_duels
from furball_cli.bench.timing import Stopwatch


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
        "all_seats_duel": 2_000,
        "all_seats_two_threads": 3_000,
        "all_seats_dogfight": 1_600,
        "vector_agent_steps": 800,
        "vector_trained": 100,
        "other_vector": 500,
        "other_vector_agent_steps": 400,
        "other_vector_trained": 2,
    }
    monkeypatch.setattr(env, "measure", lambda seconds, against: rates)
    assert main(["bench", "env", "--json", "--against", "python"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["ratios"] == {
        "vector_to_cartpole": 0.25,
        "two_threads_to_one": 1.8,
        "all_seats_two_threads_to_one": 1.5,
        "cost_many_to_few": 1.5,
    }
    assert report["ratios_to_other"] == {
        "vector": 2,
        "vector_agent_steps": 2,
        "vector_trained": 50,
        "all_seats_duel": 5,
        "all_seats_dogfight": 4,
    }


@pytest.mark.slow
def test_env_times_another_install(capsys):
    assert main(["bench", "env", "--seconds", "0", "--against", shlex.quote(sys.executable)]) == 0
    assert capsys.readouterr().out.count("the other install's") == len(env.COMPARED_WITH)


@pytest.mark.parametrize(
    ("python", "words"),
    [("no-such-python", "cannot run"), (f"{shlex.quote(sys.executable)} -c pass", "timed nothing")],
)
def test_env_names_another_install_that_does_not_run(capsys, python, words):
    assert main(["bench", "env", "--seconds", "0", "--against", python]) != 0
    assert words in capsys.readouterr().err


def test_env_says_when_mpe2_is_absent(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpe2", None)
    assert main(["bench", "env", "--seconds", "0"]) == 0
    printed = capsys.readouterr().out
    assert "not timed: mpe2 is not installed" in printed
    assert printed.count("turns a second") == 6


def test_the_turns_counted_are_those_of_the_matches():
    envs = gymnasium.make_vec(vector_duels.ID, 1)
    before, _ = envs.reset(seed=0)
    counted, played = 0, []
    while len(played) < 20:
        after, _, ended, _, _ = envs.step(vector_duels.chase(before))
        counted, before = counted + vector_duels.turns_played(before, after)[0], after
        if ended[0]:
            played.append(envs.game(0).result.turns)
    assert counted == sum(played)


def test_only_seats_that_owe_an_order_are_counted(monkeypatch):
    envs = parallel_vector_env(8, "dogfight")
    monkeypatch.setattr(env_workloads, "parallel_vector_env", lambda *_, **__: envs)
    work = env_workloads.all_seats(8, "dogfight")
    owing = sum(len(envs.game(index).awaiting) for index in range(8))
    assert work(Stopwatch()) == owing < 8 * 4


def test_the_agent_finds_its_numbers_where_the_layout_has_them():
    places = np.arange(OBSERVATION_SIZE, dtype=np.float32).view(dtype_of(layout.Observation))[0]
    assert places["match"]["turns_left"] == vector_duels.TURNS_LEFT
    assert places["enemies"]["place"]["bearing"][0] == vector_duels.NEAREST_ENEMY_BEARING
    hard_left = np.full(OBSERVATION_SIZE, -1, np.float32)
    assert dict(zip(HEADS, vector_duels.chase(hard_left), strict=True)) == dict.fromkeys(HEADS, 0) | {
        "speed": layout.SpeedChoice.CLOSE_IN,
        "turn": layout.TURN_CHOICES - vector_duels.SHARPEST_STEPS,
        "climb": layout.ClimbChoice.TO_TARGET,
    }
