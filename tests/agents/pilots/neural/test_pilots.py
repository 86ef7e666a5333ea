import numpy as np
import pytest

from furball import Game, PilotError, load_scenario
from furball.rules.record import dtype_of
from furball_agents import PolicyPilot, load_pilot
from furball_agents.encoding.arrays import HEAD_SIZES
from furball_agents.encoding.layout import Observation
from furball_agents.sim.run_match import play_match
from furball_clients import connect
from furball_server import Settings, running
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, RandomActionPilot, action, make

SPEC = """
from furball_agents import PolicyPilot

class Level(PolicyPilot):
    def __init__(self):
        super().__init__(lambda observation, mask: [0] * 12)
"""


class RecordingPolicy:
    def start(self, seat, seed):
        self.began, self.dice, self.seen = (seat, seed), np.random.default_rng(seed), []

    def __call__(self, observation, mask):
        speed, turn, climb, *_ = self.dice.integers(HEAD_SIZES)
        self.seen.append((observation, mask, action(speed=speed, turn=turn, climb=climb, missile=1)))
        return self.seen[-1][-1]

    def finish(self, result):
        self.result = result


def test_a_policy_hears_of_its_matchs_start_and_finish():
    game, policy = Game(load_scenario("duel"), 0), RecordingPolicy()
    result = play_match(game, {"blue-1": load_pilot("pursuit"), "red-1": lambda: PolicyPilot(policy)})
    assert (policy.began, policy.result) == (("red-1", game.pilot_seed("red-1")), result)


def test_a_subclass_is_a_pilot_spec(tmp_path):
    (tmp_path / "level.py").write_text(SPEC)
    env = make(opponent=tmp_path / "level.py")
    env.reset(seed=0)
    env.step(action())
    assert env.game().view("red-1").me.speed == env.view().me.speed == 102


def test_a_bad_policy_is_named():
    with pytest.raises(PilotError, match=r"policy\(observation, mask\): got str"):
        PolicyPilot("model.zip")
    env = make(opponent=lambda: PolicyPilot(lambda observation, mask: [0, 0]))
    env.reset(seed=0)
    with pytest.raises(PilotError, match=r"red-1 failed on turn 1.*shape \(12,\)"):
        env.step(action())


async def test_a_policy_on_a_server_sees_what_it_saw_in_the_environment():
    settings = {"scenarios": {"melee": load_scenario(MELEE)}, "pilots": {"erratic": RandomActionPilot}}
    sights = []
    for seed, seat_name in enumerate(load_scenario(MELEE).seats):
        policy = RecordingPolicy()
        async with (
            running(Settings(port=0, seed=seed, turn_seconds=0, log=False, **settings)) as server,
            connect(server.url, codec=("json", "msgpack")[seed % 2]) as client,
        ):
            created = await client.create("melee", fill="erratic")
            seat = await client.join(created.match, seat_name)
            await client.start(created)
            await seat.fly(PolicyPilot(policy))
        env = make(scenario=MELEE, seat=seat_name, opponent=RANDOM_ACTIONS, teammate=RANDOM_ACTIONS)
        observation, _ = env.reset(seed=seed)
        for seen, mask, chosen in policy.seen:
            assert (seen.tobytes(), mask.tobytes()) == (observation.tobytes(), env.action_masks().tobytes())
            observation, *_, info = env.step(chosen)
            sights.append(seen)
        assert info["result"] == policy.result
    parts = np.array(sights).view(dtype_of(Observation))
    assert parts["match"]["unspotted"].any()
    assert all(parts[kind]["present"].any() for kind in ("enemies", "friends", "ground", "missiles"))
