import numpy as np
import pytest
from msgspec.structs import replace

from furball import Game, load_scenario, scenario_names
from furball.rules.record import new_records
from furball_agents import load_pilot
from furball_agents.encoding.arrays import CHOICE_COUNT, RADIO_OBSERVATION_SIZE
from furball_agents.pilots.matrix_search.likely_orders import draw_orders
from furball_agents.pilots.matrix_search.regret_matching import Choice, solve_matrix
from furball_agents.pilots.matrix_search.search import play_payoffs, search_turn
from furball_agents.pilots.neural.network import Network
from furball_agents.pilots.neural.saved_policy import CHAMPION
from tests.core.rules.staged_match import Match, fly
from tests.core.test_hidden_information import FACTS

SEED = 11


def order_of(name, game, seat):
    pilot = load_pilot(name)()
    pilot.start(seat, SEED)
    return pilot.order(game.view(seat))


def after_turns(name, turns, **changes):
    game, pilot = Game(replace(load_scenario(name), **changes), 1), load_pilot("tactician")()
    for _ in range(turns):
        game.step({seat: pilot.order(game.view(seat)) for seat in game.awaiting})
    return game


def search(game, seat="blue-1", network=None):
    return search_turn(network or CHAMPION.network, game.censored(seat), SEED)


def network_that_expects(score):
    """It gives every order the same chance, and every observer the same expected score."""
    biases = np.append(np.zeros(CHOICE_COUNT), np.log(score / (1 - score)))
    return Network([(np.zeros((CHOICE_COUNT + 1, RADIO_OBSERVATION_SIZE)), biases)])


@pytest.mark.parametrize(
    ("payoffs", "mix", "enemy_mix"),
    [
        ([[0, -1, 2], [1, 0, -1], [-2, 1, 0]], [1 / 4, 1 / 2, 1 / 4], [1 / 4, 1 / 2, 1 / 4]),
        ([[3, 0], [1, 2], [0, 0]], [1 / 4, 3 / 4, 0], [1 / 2, 1 / 2]),
        ([[1, 1]], [1], [1 / 2, 1 / 2]),
    ],
)
def test_regret_matching_finds_an_equilibrium(payoffs, mix, enemy_mix):
    rows, columns = new_records(Choice, len(mix)), new_records(Choice, len(enemy_mix))
    solve_matrix(np.array(payoffs, float), rows, columns)
    assert rows["mean_share"] == pytest.approx(mix, abs=0.01)
    assert columns["mean_share"] == pytest.approx(enemy_mix, abs=0.01)


@pytest.mark.parametrize("name", scenario_names())
def test_its_candidates_are_legal_and_begin_with_the_champions_order(name):
    game = after_turns(name, 2)
    found = search(game, seat := game.awaiting[0])
    for order in found.candidates:
        game.check(seat, order)
    assert found.candidates[0] == order_of("champion", game, seat)
    assert order_of("champion-search", game, seat) in found.candidates
    assert set(found.guesses[0]) == set(game.awaiting) & set(game.view(seat).aircraft) - {seat}
    assert found.payoffs.shape == (len(found.candidates), len(found.guesses))
    assert 0 <= found.payoffs.min() <= found.payoffs.max() <= 1
    assert (found.mix.sum(), found.guess_mix.sum()) == pytest.approx((1, 1))


def test_any_orders_are_scored_on_the_same_guesses_and_dice():
    battle = after_turns("duel", 2).censored("blue-1")
    guesses, _ = draw_orders(CHAMPION.network, battle, [1], SEED, np.ones(4))
    orders = [fly(22), fly(22, bail_out=True), fly(22)]
    straight, bailed_out, again = play_payoffs(CHAMPION.network, battle, SEED, orders, guesses, 2)
    assert (straight == again).all() and bailed_out.mean() < straight.mean()


@pytest.mark.parametrize(("name", "payoff"), [("duel", 0.5), ("furball", 0.8)])
def test_an_enemys_expectation_counts_against_it_if_there_are_only_two_teams(name, payoff):
    found = search(after_turns(name, 0, visibility=2), network=network_that_expects(0.8))
    assert np.median(found.payoffs) == pytest.approx(payoff, abs=0.001)


def test_it_takes_a_win_that_the_rules_give():
    game = after_turns("duel", 0, turn_limit=1, visibility=2)
    Match(game=game).stage("red-1", hp=1)
    assert search(game, network=network_that_expects(0.5)).payoffs.max() == 1


def assert_blue_cannot_tell(one, other):
    assert one.game.view_data("red") != other.game.view_data("red")
    first, second = search(one.game), search(other.game)
    assert (first.candidates, first.guesses) == (second.candidates, second.guesses)
    np.testing.assert_array_equal(first.payoffs, second.payoffs)
    orders = [load_pilot("champion-search")().order_in(it.game.censored("blue-1")) for it in (one, other)]
    assert orders[0] == orders[1]


@pytest.mark.parametrize("fact", FACTS)
def test_an_enemys_secrets_and_the_dice_to_come_change_nothing(fact):
    match = Match(game=after_turns("grav", 2, visibility=2))
    one, other = (match.with_dice(dice).stage("red-1", **FACTS[fact][dice]) for dice in (0, 1))
    assert_blue_cannot_tell(one, other)


def test_an_unspotted_enemy_and_the_enemys_commands_change_nothing():
    match = Match(game=after_turns("dogfight", 2, visibility=2)).stage("red-1", seen_by=0b10)
    one, other = match.with_dice(0), match.with_dice(0).stage("red-1", x_cm=0, y_cm=0, hp=1)
    other.game.command("red-1", "break-off")
    assert_blue_cannot_tell(one, other)


@pytest.mark.parametrize("kind", ["attack", "cover", "form-up", "break-off"])
def test_under_a_command_it_flies_as_the_champion(kind):
    for turns in range(3):
        game = after_turns("dogfight", turns, visibility=2)
        game.command("blue-1", kind, target="red-2" if kind == "attack" else None)
        assert order_of("champion-search", game, "blue-2") == order_of("champion", game, "blue-2")
