import subprocess
import sys
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from furball import FurballError, MatchOver, PilotError
from furball.rules.record import dtype_of
from furball_agents.encoding import layout
from furball_agents.encoding.arrays import HEADS, OBSERVATION_SIZE, REWARD_TERMS
from tests.agents.envs.helpers import DOCS, MELEE, V0_NOTICE, action, make, play, run_snippets

BOTS = """
from pathlib import Path
from furball import Leg, Order
from furball_agents.pilots.scripted.pilots import PursuitPilot

class PursuitSubclass(PursuitPilot):
    def finish(self, result):
        Path(__file__).with_name("finished").write_text(result.reason)

class TooFast(PursuitPilot):
    def order(self, view):
        return Order(legs=[Leg(forward=999)])
"""


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


@pytest.mark.parametrize("scenario", ["duel", "dogfight", MELEE])
def test_gymnasiums_checker_has_no_warning(scenario):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", V0_NOTICE)
        check_env(make(scenario=scenario, render_mode="ansi"))


def test_importing_the_package_does_not_load_the_compiler():
    code = "import sys, furball_agents; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_python_pilot_gives_the_episode_that_its_compiled_script_does(bots):
    python = make(
        scenario="dogfight", opponent=f"pursuit+{bots}:PursuitSubclass", teammate=f"{bots}:PursuitSubclass"
    )
    for seed in range(4):
        steps = play(python, seed)
        assert data_equivalence(steps, play(make(scenario="dogfight"), seed), exact=True)
        assert bots.with_name("finished").read_text() == steps[-1][-1]["result"].reason


def test_a_pilots_illegal_order_is_blamed_on_it(bots):
    env = make(opponent=f"{bots}:TooFast")
    env.reset(seed=0)
    with pytest.raises(PilotError, match=r"pilot of red-1.*999 points ordered"):
        env.step(action())
    with pytest.raises(MatchOver, match="reset"):
        env.step(action())


def test_the_teams_result_is_paid_on_the_last_step_even_after_the_learner_is_lost():
    env, won_without_it = make(scenario="dogfight", opponent="random", reward_weights={"score": 0}), 0
    for seed in range(30):
        steps = play(env, seed)
        winner = steps[-1][-1]["result"].winner
        assert [step[1] for step in steps] == [0] * (len(steps) - 1) + [
            {"blue": 1, "red": -1, None: 0}[winner]
        ]
        won_without_it += winner == "blue" and steps[-1][-1]["reward_terms"]["lost"] == 1
    assert won_without_it > 0


def test_rewards_add_up_to_the_final_lead_in_score():
    env = make(seat="red-1", reward_weights={"result": 0, "score": 100})
    for seed in range(10):
        steps = play(env, seed)
        scores = steps[-1][-1]["result"].scores
        assert sum(step[1] for step in steps) == pytest.approx(scores["red"] - scores["blue"], abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scenario": "nowhere"}, "nowhere"),
        ({"seat": "green-1"}, "unknown seat 'green-1'"),
        ({"seat": ["blue-1"]}, "unknown seat .*: the seats are"),
        ({"scenario": 7}, "a name, a path or a Scenario"),
        ({"opponent": None}, "give a pilot spec"),
        ({"opponent": "nobody"}, "unknown pilot 'nobody'"),
        ({"opponent": {"pursuit": 10**400}}, "the weight of 'pursuit' is 1000"),
        ({"reward_weights": {"score": 10**400}}, "not a finite number"),
        ({"reward_weights": [1, 2]}, "maps terms to weights"),
        ({"reward_weights": {"kills": 1}}, "unknown reward term 'kills'"),
        ({"reward_weights": {"score": float("nan")}}, "not a finite number"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(FurballError, match=message):
        make(**arguments)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (action(turn=13), "turn choice is 13, not 0 to 12"),
        (action(speed=-1), "speed choice is -1"),
        (action(aim=2**32), "aim choice is 4294967296"),
        ([0, 0], r"shape \(12,\)"),
        ([[0], *[0] * 11], "uneven rows"),
        (np.full(12, 0.5), "integer actions"),
    ],
)
def test_a_bad_action_is_named_and_changes_nothing(bad, message):
    env = make()
    env.reset(seed=0)
    with pytest.raises(FurballError, match=message):
        env.step(bad)
    assert env.view().turn == 1


def test_a_finished_match_takes_no_step():
    env = make()
    play(env, 0)
    with pytest.raises(MatchOver, match="reset"):
        env.step(action())


def test_the_reference_names_every_field_and_its_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "environment.md").read_text(encoding="utf-8")
    parts = (
        layout.RelativePosition,
        layout.OwnFeatures,
        layout.MatchFeatures,
        layout.ZoneFeatures,
        layout.AircraftFeatures,
        layout.MissileFeatures,
    )
    fields = [field for part in parts for field in dtype_of(part).names]
    assert [name for name in (*fields, *HEADS, *REWARD_TERMS) if f"`{name}`" not in page] == []
    assert f"{OBSERVATION_SIZE} float32" in page
    assert run_snippets(page)["info"]["result"].turns > 0
