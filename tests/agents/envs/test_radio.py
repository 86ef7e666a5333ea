"""Furball-v1, and the multi-seat environments with commands."""

import pickle
from collections import Counter
from itertools import product

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from furball import FurballError, Game, Leg, Order, load_scenario
from furball.command import KINDS
from furball.pilot import obeys_commands
from furball.replay.resimulate import verify_replay
from furball_agents import load_pilot, parallel_env, parallel_vector_env
from furball_agents.encoding.arrays import HEAD_SLICES, HEADS
from furball_agents.encoding.layout import ClimbChoice, GunsChoice, SpeedChoice
from furball_agents.encoding.view_encoder import ViewEncoder
from tests.agents.pilots.neural.helpers import GOLDEN
from tests.test_docs import python_blocks

V1 = "furball_agents:Furball-v1"
EVERY_COMMAND = dict.fromkeys(KINDS, 1)
COMMAND_FLAGS, HAS_TARGET, TARGET_HEAD = slice(198, 203), 203, HEAD_SLICES[4]
STATION_AHEAD = 227
STRAIGHT = np.zeros(12, int)


def episode(env, seed):
    """Yield each observation and info of an episode of random actions."""
    observation, info = env.reset(seed=seed)
    env.action_space.seed(seed)
    while "result" not in info:
        yield observation, info
        observation, *_, info = env.step(env.action_space.sample(tuple(info["action_mask"])))


def test_it_passes_gymnasiums_checker():
    check_env(gymnasium.make(V1).unwrapped, skip_render_check=True)


def test_the_manuals_example_runs(capsys):
    exec(*python_blocks("docs/train/wingmen.md"))
    assert capsys.readouterr().out.split()[0] in ("cover", "form-up")


def test_a_silent_leader_gives_the_episodes_of_v0():
    arguments = {"scenario": "dogfight", "seat": "blue-2", "teammate": "tactician"}
    old, new = (
        gymnasium.make("furball_agents:Furball-v0", **arguments),
        gymnasium.make(V1, commands={"none": 1}),
    )
    for (before, old_info), (after, info) in zip(episode(old, 3), episode(new, 3), strict=True):
        np.testing.assert_equal(after, np.concatenate([before, np.zeros(36)]))
        np.testing.assert_equal(tuple(info["action_mask"]), tuple(old_info["action_mask"]))
        assert info["reward_terms"] == old_info["reward_terms"] | {"obedience": 0, "leader_damage": 0}


@pytest.mark.parametrize("scenario", ["dogfight", "strafe", "furball"])
def test_an_observation_is_that_of_the_seats_view_and_the_replay_has_its_commands(scenario):
    env, encoder, flagged = (
        gymnasium.make(V1, scenario=scenario).unwrapped,
        ViewEncoder(radio=True),
        Counter(),
    )
    for seed in range(6):
        views = []
        for observation, _ in episode(env, seed):
            views.append(view := env.view())
            np.testing.assert_equal((observation, env.action_masks()), encoder.observe(view))
            kind = "engage" if view.me.command.unable else view.me.command.kind
            assert observation[COMMAND_FLAGS].tolist() == [one == kind for one in KINDS]
            flagged[kind] += 1
        replay = env.replay()
        assert replay.result == env.game().result
        verify_replay(replay)
        for view in views:
            assert replay.commands(view.turn).get(view.seat) == (
                command if (command := view.me.command).turn == view.turn else None
            )
    assert len(flagged) >= 4


def test_the_commanded_enemy_is_the_only_target_however_far_it_is():
    game, encoder = Game(load_scenario("furball"), 1), ViewEncoder(radio=True)
    leader, wingman, *_ = game.seats
    view = game.view(wingman)
    assert len(view.enemies) > 3
    for enemy in view.enemies:
        game.command(leader, "attack", wingman, enemy)
        observation, mask = encoder.observe(game.view(wingman))
        assert (observation[HAS_TARGET], mask[TARGET_HEAD].tolist()) == (1, [True, False, False])
        assert encoder.order([0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0]).target == enemy


def test_an_enemys_command_does_not_show():
    game, encoder = Game(load_scenario("dogfight"), 1), ViewEncoder(radio=True)
    before = encoder.observe(game.view("blue-2"))
    game.command("red-1", "attack", target="blue-2")
    np.testing.assert_equal(encoder.observe(game.view("blue-2")), before)


def total_obedience(command, action, steps=3):
    envs = gymnasium.make_vec(V1, 32, commands={command: 1})
    envs.reset(seed=1)
    return sum(envs.step(np.tile(action, (32, 1)))[4]["reward_terms"]["obedience"] for _ in range(steps))


def test_obedience_pays_for_doing_as_told():
    turning, defensive = np.array([0, 3, *[0] * 10]), np.array([*[0] * 7, 1, 0, 0, 0, 0])
    for command in ("form-up", "attack"):
        assert total_obedience(command, STRAIGHT, 1).mean() > total_obedience(command, turning, 1).mean()
    assert (
        total_obedience("break-off", defensive, 2).mean() > total_obedience("break-off", STRAIGHT, 2).mean()
    )
    assert not total_obedience("engage", turning).any()
    assert not total_obedience("cover", turning, 1).any()  # nobody attacks the leader yet


def test_under_form_up_an_action_closes_on_where_the_leader_will_be():
    game, encoder = Game(load_scenario("dogfight"), 1), ViewEncoder(radio=True)
    closing = [SpeedChoice.CLOSE_IN, 0, ClimbChoice.TO_TARGET, *[0] * 9]
    game.step(dict.fromkeys(game.seats, Order([Leg(40)])))
    flown = {}
    for kind in ("engage", "form-up"):
        game.command("blue-2", kind)
        observation, _ = encoder.observe(game.view("blue-1"))
        flown[kind] = observation[STATION_AHEAD], encoder.order(closing).legs[0].forward
    assert flown["form-up"][0] < 0 == flown["engage"][0]
    assert flown["form-up"][1] < flown["engage"][1]


def test_the_reward_is_the_weighted_sum_and_counts_the_leaders_damage_under_cover():
    weights = {"result": 0, "score": 0, "obedience": 2}
    env = gymnasium.make(V1, reward_weights=weights, commands={"cover": 2, "engage": 1}).unwrapped
    damage = []
    for seed in range(8):
        _, info = env.reset(seed=seed)
        while "result" not in info:
            before, command = env.view().aircraft["blue-1"], env.view().me.command
            _, reward, *_, info = env.step([1, 3, *[0] * 10])
            terms, after = info["reward_terms"], env.view().aircraft["blue-1"]
            assert reward == pytest.approx(2 * terms["obedience"] - 0.3 * terms["leader_damage"])
            left = [
                0 if leader.lost else leader.hp / env.view().cards.aircraft[leader.card].hp
                for leader in (before, after)
            ]
            covers = command.kind == "cover" and not command.unable
            assert terms["leader_damage"] == pytest.approx(covers * (left[0] - left[1]), abs=1e-6)
            damage.append(terms["leader_damage"])
    assert max(damage) > 0


def test_a_wingman_that_is_lost_still_pays_for_its_leader_once():
    envs = parallel_vector_env(1, "dogfight", commands={"cover": 1}, autoreset_mode="disabled")
    envs.reset(seed=1)
    actions, is_over, paid_while_lost = np.zeros((1, 4, 12), int), False, 0
    actions[0, :, 0] = SpeedChoice.HALF, SpeedChoice.HARD, SpeedChoice.SLOWEST, SpeedChoice.SLOWEST
    actions[0, :, HEADS.index("guns")] = GunsChoice.HOLD_FIRE
    is_lost = False  # the wingman flies out of the arena, and its leader some turns later
    while not is_over:
        *_, (is_over,), _, infos = envs.step(actions)
        paid_while_lost += is_lost * infos["reward_terms"]["leader_damage"][0, 1]
        is_lost = not infos["owes_order"][0, 1]
    assert paid_while_lost == 1


def test_the_multi_seat_environments_agree_and_command_only_wingmen():
    one = parallel_env("dogfight", commands=EVERY_COMMAND)
    many = parallel_vector_env(2, "dogfight", commands=EVERY_COMMAND, autoreset_mode="disabled")
    observations, batch = one.reset(seed=8)[0], many.reset(seed=7)[0]
    for _ in range(2):
        np.testing.assert_equal(batch[1], np.array(list(observations.values())))
        assert batch[1, :, COMMAND_FLAGS].sum(1).tolist() == [0, 1, 0, 1]
        many = pickle.loads(pickle.dumps(many))
        observations, batch = (
            one.step(dict.fromkeys(one.agents, STRAIGHT))[0],
            many.step(np.zeros((2, 4, 12), int))[0],
        )
    assert one.state().shape == one.state_space.shape == (4 * 234,)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        (["cover"], "maps commands to weights"),
        ({"formup": 1}, "unknown command 'formup'"),
        ({"cover": -1}, "not a number from 0"),
        ({}, "no weight above 0"),
    ],
)
def test_bad_commands_are_refused(commands, message):
    with pytest.raises(FurballError, match=message):
        parallel_vector_env(commands=commands)


def test_v0_has_no_radio_terms():
    with pytest.raises(FurballError, match="unknown reward term 'obedience'"):
        gymnasium.make("furball_agents:Furball-v0", reward_weights={"obedience": 1})


def test_a_policy_with_the_radio_flies_alike_from_a_view_and_in_a_batch():
    spec = str(GOLDEN.with_name("policy-v2-radio.safetensors"))
    assert obeys_commands(load_pilot(spec))
    assert obeys_commands(load_pilot(spec)())
    assert not obeys_commands(load_pilot("trained"))
    env = gymnasium.make(V1, opponent=f"{spec}+trained").unwrapped
    assert len(list(episode(env, 2))) > 1
    assert env.replay().result == env.game().result

    game, pilot, orders = Game(load_scenario("dogfight"), 1), load_pilot(spec)(), {"engage": [], "cover": []}
    for kind, seed in product(orders, range(50)):
        game.command("blue-1", kind)
        pilot.start("blue-2", seed)
        orders[kind].append(pilot.order(game.view("blue-2")))
        assert pilot.order_in(game.censored("blue-2")) == orders[kind][-1]
    assert orders["engage"] != orders["cover"]
