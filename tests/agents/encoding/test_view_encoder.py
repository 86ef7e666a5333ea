import itertools
import math

import numpy as np
import pytest

from furball import Game, Leg, load_scenario
from furball.rules.record import dtype_of
from furball_agents import load_pilot
from furball_agents.encoding.layout import ClimbChoice, Observation, PathShapeChoice, SpeedChoice
from furball_agents.encoding.view_encoder import ViewEncoder
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, action, make


def play_beside_a_game(scenario, seat, pilot_spec, seed):
    """Fly the environment and a `Game` with the same random actions, and yield each order."""
    env, game, adapter = (
        make(scenario=scenario, seat=seat, opponent=pilot_spec, teammate=pilot_spec),
        Game(load_scenario(scenario), seed),
        ViewEncoder(),
    )
    pilots = {other: load_pilot(pilot_spec)() for other in game.seats if other != seat}
    for other, pilot in pilots.items():
        pilot.start(other, game.pilot_seed(other))
    env.action_space.seed(seed)
    observation, _ = env.reset(seed=seed)
    while game.result is None:
        orders = {other: pilots[other].order(game.view(other)) for other in game.awaiting if other != seat}
        if seat in game.awaiting:
            view = game.view(seat)
            assert env.view() == view
            assert observation in env.observation_space
            seen, mask = adapter.observe(view)
            np.testing.assert_array_equal(seen, observation)
            np.testing.assert_array_equal(mask, env.action_masks())
            chosen = env.action_space.sample()
            orders[seat] = adapter.order(chosen)
            yield orders[seat]
            observation, *_, info = env.step(chosen)
        game.step(orders)
    assert info["result"] == game.result


@pytest.mark.parametrize(
    ("scenario", "seat", "pilot"),
    [
        ("duel", "red-1", "pursuit"),
        ("dogfight", "blue-2", "random"),
        (MELEE, "blue-1", "pursuit"),
        (MELEE, "red-1", RANDOM_ACTIONS),
    ],
)
def test_the_environment_and_a_game_flown_from_views_are_the_same_match(scenario, seat, pilot):
    assert sum(len(list(play_beside_a_game(scenario, seat, pilot, seed))) for seed in range(5)) > 10


def test_every_action_is_a_legal_order_and_every_kind_of_order_is_reached():
    reached, adapter = set(), ViewEncoder()
    for seat, opponent in itertools.product(load_scenario(MELEE).seats, ["pursuit", RANDOM_ACTIONS]):
        env = make(scenario=MELEE, seat=seat, opponent=opponent)
        env.action_space.seed(0)
        for seed in range(12):
            env.reset(seed=seed)
            ended = False
            while not ended:
                game = env.game()
                adapter.observe(game.view(seat))
                for _ in range(8):
                    order = adapter.order(env.action_space.sample())
                    game.check(seat, order)
                    reached |= set(order.to_data())
                ended = env.step(env.action_space.sample())[2]
    assert reached == set(order.__struct_fields__)


@pytest.mark.parametrize(
    ("choices", "legs"),
    [
        ({}, [Leg(102)]),
        ({"speed": SpeedChoice.SLOWEST, "climb": ClimbChoice.DOWN_5}, [Leg(22, 0, -5)]),
        ({"turn": 1}, [Leg(1, 1), Leg(56)]),  # 58 points is 1.97 Gs
        ({"turn": 12, "speed": SpeedChoice.HARD, "shape": PathShapeChoice.ARC}, [Leg(101, -1)]),
        ({"turn": 2, "climb": ClimbChoice.UP_20}, [Leg(2, 2), Leg(20, 0, 6)]),  # 30 points is 1.98 Gs
        (
            {"turn": 6, "shape": PathShapeChoice.TURN_LAST},
            [Leg(21), Leg(4, 4)],
        ),  # more steps are an even chance
    ],
)
def test_a_mustangs_speeds_follow_its_g_thresholds(choices, legs):
    adapter = ViewEncoder()
    adapter.observe(Game(load_scenario("duel"), 0).view("blue-1"))
    assert adapter.order(action(**choices)).legs == legs


def test_an_enemy_is_shown_from_the_cockpit_and_only_once_spotted():
    env, spotted = make(seat="red-1"), set()
    for seed in range(12):
        observation, _ = env.reset(seed=seed)
        contact, view = observation.view(dtype_of(Observation))[0]["enemies"][0], env.view()
        spotted.add("blue-1" in view.aircraft)
        if enemy := view.aircraft.get("blue-1"):
            right_m, ahead_m = view.me.x_m - enemy.x_m, view.me.y_m - enemy.y_m  # red faces south
            assert contact["place"]["right"] == pytest.approx(right_m / (abs(right_m) + 500), abs=1e-6)
            assert contact["place"]["bearing"] == pytest.approx(math.atan2(right_m, ahead_m) / math.pi)
            assert contact["aspect_sin"] == pytest.approx(right_m / math.hypot(right_m, ahead_m))
        else:
            assert not any(contact.tobytes())
    assert spotted == {True, False}
