import numpy as np
import pytest

from furball import FurballError, Game, load_scenario
from furball_agents import load_pilot, parallel_env, parallel_vector_env
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.envs.parallel import IDLE_MASK
from furball_agents.pilots.driver import MatchPilots
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS


def random_actions(envs, seed=0):
    envs.action_space.seed(seed)
    return (envs.action_space.sample() for _ in range(1000))


@pytest.mark.parametrize(
    ("scenario", "pilots"),
    [("duel", {}), ("jets", {}), ("dogfight", {"blue-2": "trained", "red-1": "tactician"}), ("strafe", {})],
)
def test_each_match_is_the_one_that_a_game_gives(scenario, pilots):
    envs = parallel_vector_env(3, scenario, pilots, threads=2, autoreset_mode="disabled")
    observations, infos = envs.reset(seed=5)
    game, encoder, seats = Game(load_scenario(scenario), 6), ViewEncoder(), envs.seats(1)
    others, paid = MatchPilots({seat: load_pilot(spec) for seat, spec in pilots.items()}, game), 0
    for actions in random_actions(envs):
        orders = others.orders(game)
        for column, seat in enumerate(seats):
            seen = observations[1, column], infos["action_mask"][1, column]
            assert infos["owes_order"][1, column] == (seat in game.awaiting)
            if seat in game.awaiting:
                np.testing.assert_equal(seen, encoder.observe(game.view(seat)))
                orders[seat] = encoder.order(actions[1, column])
            else:
                np.testing.assert_equal(seen, (np.zeros(198), IDLE_MASK))
        game.step(orders)
        while not game.result and not set(seats) & set(game.awaiting):
            game.step(others.orders(game))
        observations, _, ended, _, infos = envs.step(actions)
        paid += infos["reward_terms"]["result"][1]
        assert ended[1] == (game.result is not None)
        if ended[1]:
            break
    result = {name: values[1].tolist() for name, values in infos["result"].items()}
    assert envs.game(1).result == game.result == envs.replay(1).result
    assert (result["turns"], [*game.teams, None][result["winner"]]) == (game.result.turns, game.result.winner)
    signs = [
        0 if not game.result.winner else 1 if game.team_of(seat) == game.result.winner else -1
        for seat in seats
    ]
    assert result["outcome"] == paid.tolist() == signs


@pytest.mark.parametrize("copy", [True, False])
def test_match_n_is_that_of_pettingzoo_seeded_n_on_and_the_next_begins_in_the_same_step(copy):
    pilots = {"blue-2": RANDOM_ACTIONS}
    envs, single = parallel_vector_env(2, "dogfight", pilots, copy=copy), parallel_env("dogfight", pilots)
    envs.reset(seed=1)
    single.reset(seed=2)
    endings = 0
    for _, actions in zip(range(130), random_actions(envs), strict=False):
        observations, rewards, ended, _, infos = envs.step(actions)
        expected, expected_rewards, *_ = single.step(
            dict(zip(single.possible_agents, actions[1], strict=True))
        )
        assert rewards[1].tolist() == list(expected_rewards.values())
        if ended[1]:
            assert envs.replay(1).orders(2) == single.replay().orders(2)
            expected, endings = single.reset()[0], endings + 1
        owing = infos["owes_order"][1]
        np.testing.assert_equal(observations[1], np.stack(list(expected.values())) * owing[:, None])
        np.testing.assert_equal(infos["action_mask"][1], np.stack(list(single.action_masks().values())))
    assert endings > 1


def test_arrays_that_were_returned_are_not_written_again():
    envs = parallel_vector_env(8)
    envs.reset(seed=0)
    steps = [envs.step(actions) for _, actions in zip(range(12), random_actions(envs), strict=False)]
    twin = parallel_vector_env(8)
    twin.reset(seed=0)
    for step, actions in zip(steps, random_actions(twin), strict=False):
        np.testing.assert_equal(twin.step(actions), step)
        np.testing.assert_equal(step[1][:, 0], -step[1][:, 1])
    assert any(step[1].any() for step in steps)


def test_scenarios_of_different_sizes_share_the_columns():
    envs = parallel_vector_env(40, {"duel": 1, "dogfight": 1, "furball": 0}, {"red": "pursuit"})
    observations, infos = envs.reset(seed=0)
    assert observations.shape == (40, 12, 198)
    assert {tuple(row[:3]) for row in infos["seat"].tolist()} == {(0, -1, -1), (0, 1, -1)}
    np.testing.assert_equal(infos["owes_order"], infos["seat"] >= 0)
    envs.set_pools(scenario="furball")
    assert envs.reset()[1]["owes_order"].all()


def test_with_an_opponent_one_learner_takes_any_seat_and_may_meet_others():
    envs = parallel_vector_env(200, "dogfight", opponent={"learner": 1, "pursuit": 1}, teammate="tactician")
    envs.reset(seed=0)
    drawn = {tuple(envs.seats(index)) for index in range(200)}
    assert {seats for seats in drawn if len(seats) == 1} == {("blue-1",), ("blue-2",), ("red-1",), ("red-2",)}
    assert {len(seats) for seats in drawn} == {1, 3}


def test_without_autoreset_only_the_chosen_matches_begin_and_each_ends_once():
    envs = parallel_vector_env(4, autoreset_mode="disabled")
    chosen = np.array([True, False, True, False])
    assert (envs.reset(seed=0, options={"reset_mask": chosen})[1]["owes_order"].any(axis=1) == chosen).all()
    steps = [envs.step(actions) for _, actions in zip(range(70), random_actions(envs), strict=False)]
    assert sum(step[2].astype(int) for step in steps).tolist() == [1, 0, 1, 0]
    assert not steps[-1][0].any()
    assert not steps[-1][1].any()
    with pytest.raises(FurballError, match="no match has begun in environment 1"):
        envs.game(1)


def test_the_state_shows_what_no_observation_does():
    envs = parallel_vector_env(6, [MELEE, "strafe"])
    envs.reset(seed=0)
    for _, actions in zip(range(10), random_actions(envs), strict=False):
        envs.step(actions)
        assert all(envs.single_state_space.contains(row) for row in envs.state())
    one = parallel_vector_env(1, "duel", {"red": "pursuit"})
    observations, before = one.reset(seed=0)[0], one.state()
    one._runner.batch.battles["aircraft"]["guns"]["rounds"][0, 1] = 0
    np.testing.assert_equal(one.reset(options={"reset_mask": [False]})[0], observations)
    assert (one.state() != before).any()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda envs: envs.step(np.zeros((2, 12), int)), r"shape \(2, 2, 12\)"),
        (lambda envs: envs.reset(options={"scenario": "jets"}), "unknown reset option 'scenario'"),
        (lambda envs: envs.reset(options={"reset_mask": [True, [False]]}), "needs 2 booleans, not uneven"),
        (lambda _: parallel_vector_env(True), "num_envs is a whole number"),
        (lambda envs: envs.game(True), "no environment True"),
        (lambda envs: envs.replay(0), "no match ended in environment 0"),
        (lambda envs: envs.set_pools(scenario="dogfight"), "needs 4 learners in a match"),
        (lambda envs: envs.set_pools(opponent="pursuit"), "either pilots, or opponent"),
        (lambda envs: envs.set_pools(pilots={"red": "pursuit", "blue": "pursuit"}), "every seat has a pilot"),
        (lambda envs: envs.set_pools(pilots={"green": "pursuit"}), "unknown team or seat 'green'"),
        (lambda envs: envs.set_pools(scenario={"jets": -1}), "the weight of 'jets' is -1"),
        (lambda envs: envs.set_pools(scenario={"jets": float("nan")}), "the weight of 'jets' is nan"),
        (lambda envs: envs.set_pools(pilots={"red": []}), "no weight above 0"),
        (lambda _: parallel_vector_env(2, pilots={}, opponent="pursuit"), "either pilots, or opponent"),
        (lambda _: parallel_vector_env(2, autoreset_mode="later"), "autoreset_mode is one of next_step"),
    ],
)
def test_a_misuse_is_named_and_changes_nothing(misuse, message):
    envs, sound = parallel_vector_env(2), parallel_vector_env(2)
    envs.reset(seed=0)
    sound.reset(seed=0)
    with pytest.raises(FurballError, match=message):
        misuse(envs)
    for _, actions in zip(range(20), random_actions(envs), strict=False):
        np.testing.assert_equal(envs.step(actions), sound.step(actions))
