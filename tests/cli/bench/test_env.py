"""`furball bench` runs and reports. No test here judges a speed."""

import json
import sys

import gymnasium
import pytest

from furball_cli import main
from furball_cli.bench import duels, env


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
    assert report["ratios"]["vector_to_cartpole"] == rates["vector"] / rates["cartpole_vector"]


def test_env_says_when_mpe2_is_absent(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpe2", None)
    assert main(["bench", "env", "--seconds", "0"]) == 0
    printed = capsys.readouterr().out
    assert "not timed: mpe2 is not installed" in printed
    assert printed.count("turns a second") == 5


def test_the_turns_counted_are_those_of_the_matches():
    envs = gymnasium.make_vec(duels.ID, 1, **duels.SETTINGS)
    before, _ = envs.reset(seed=0)
    counted, played = 0, []
    while len(played) < 20:
        after, _, ended, _, _ = envs.step(duels.chase(before))
        counted, before = counted + duels.turns_played(before, after), after
        if ended[0]:
            played.append(envs.game(0).result.turns)
    assert counted == sum(played)
