"""`Game` as a program uses it."""

import hashlib
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from furball import (
    Game,
    IllegalOrder,
    Leg,
    MatchOver,
    Order,
    ScenarioError,
    UnknownSeat,
    load_scenario,
    preview,
)
from furball.dice_secret import commitment
from furball.game import straight_on
from tests.core.random_matches import digest, turns

ORDER = Order(legs=[Leg(forward=40, turn=-2, climb=3)], bursts=3)
BOTH = {"blue-1": ORDER, "red-1": ORDER}


@pytest.fixture
def game():
    return Game(load_scenario("duel"), seed=1)


def test_a_duel_is_previewed_stepped_and_viewed(game):
    assert (game.seats, game.teams, game.turn, game.result) == (["blue-1", "red-1"], ["blue", "red"], 1, None)
    end = game.preview("blue-1", ORDER).path[-1]
    game.step(BOTH)
    view = game.view("blue-1")
    assert (view.seat, view.team, view.turn, game.turn) == ("blue-1", "blue", 2, 2)
    assert (view.me.x_m, view.me.y_m, view.me.level, view.me.facing) == (end.x_m, end.y_m, 103, 10)
    assert "flight" in {event.kind for event in view.events}


def test_looking_changes_nothing(game):
    before = pickle.dumps(game)
    game.preview("blue-1", ORDER)
    game.check("red-1", ORDER)
    game.view("red-1")
    assert pickle.dumps(game) == before


@pytest.mark.parametrize(
    ("order", "rule", "words"),
    [
        (Order([Leg(104)]), "3.1", "red-1: 104 points ordered, 102 available (rule 3.1)"),
        (Order([Leg(1_000_000, 0, -1_000_000)] * 6), "3.1", "9000000 points ordered"),
        (Order([Leg(1)] * 1000), "3.1", "1000 legs ordered"),
        (Order([Leg(40)], bursts=9), "6.2", "9 bursts ordered, 0 to 3 allowed"),
        (Order([Leg(40)], missile="radar"), "8.1", "'radar'"),
        (Order([Leg(2**32 + 40)]), "", "forward"),
        (Order([Leg(40.5)]), "", "forward"),
        (Order([Leg(float("nan"))]), "", "forward"),
        (Order([Leg("40")]), "", "forward"),
        (Order([Leg(40)], aim="wing"), "", "aim"),
        (Order([object()]), "", "malformed"),
        ({"legs": []}, "", "expected an Order"),
    ],
)
def test_an_illegal_order_names_its_cause_and_changes_nothing(game, order, rule, words):
    untouched = game.copy()
    with pytest.raises(IllegalOrder) as raised:
        game.step({"blue-1": Order([Leg(90)], bail_out=True), "red-1": order})
    assert raised.value.rule == rule
    assert words in str(raised.value)
    game.step(BOTH)
    untouched.step(BOTH)
    assert [game.view(seat) for seat in game.seats] == [untouched.view(seat) for seat in game.seats]


def test_a_missing_order_is_not_filled_from_an_earlier_turn(game):
    game.step(BOTH)
    with pytest.raises(IllegalOrder, match="no order for red-1"):
        game.step({"blue-1": ORDER})
    assert game.turn == 2


def test_whole_floats_and_numpy_numbers_count_as_integers(game):
    computed = Order([Leg(40.0, np.int64(-2), np.float32(3))], bursts=np.int8(3))
    assert game.preview("blue-1", computed) == game.preview("blue-1", ORDER)


def test_an_unknown_seat_is_told_the_seats(game):
    for call in (game.view, game.team_of, game.pilot_seed, lambda seat: game.step(BOTH | {seat: ORDER})):
        with pytest.raises(UnknownSeat, match="blue-1, red-1"):
            call("green-1")
    assert game.turn == 1


def test_a_spectator_has_no_seat_to_preview_for(game):
    with pytest.raises(UnknownSeat, match="spectator"):
        preview(game.view(None), ORDER)


def test_a_finished_match_takes_no_more_orders(game):
    game.step(BOTH | {"red-1": Order([Leg(40)], bail_out=True)})
    view = game.view("red-1")
    assert (game.result.winner, view.winner, view.reason, game.awaiting) == (
        "blue",
        "blue",
        "elimination",
        [],
    )
    with pytest.raises(MatchOver, match="after turn 1"):
        game.step({})


@pytest.mark.parametrize("duplicate", [Game.copy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_is_independent_and_has_the_same_dice(game, duplicate):
    game.step(BOTH)
    other, before = duplicate(game), game.view("blue-1")
    assert other.view("blue-1") == before
    other.step(BOTH)
    assert game.view("blue-1") == before
    game.step(BOTH)
    assert game.view("blue-1") == other.view("blue-1")


def test_the_secret_alone_fixes_the_match(game):
    assert Game(game.scenario, secret=game.secret).view("red-1") == game.view("red-1")
    assert Game(game.scenario).secret != Game(game.scenario).secret
    assert commitment(game.secret) == hashlib.sha256(game.secret).hexdigest()


@pytest.mark.parametrize("size", [0, 15, 32])
def test_a_secret_of_the_wrong_size_is_refused(game, size):
    with pytest.raises(ValueError, match="16 bytes"):
        Game(game.scenario, secret=bytes(size))


def test_each_seat_has_a_pilot_seed_of_its_own_for_the_whole_match(game):
    seeds = [game.pilot_seed(seat) for seat in game.seats]
    game.step(BOTH)
    assert [game.pilot_seed(seat) for seat in game.seats] == seeds
    assert len({*seeds, Game(game.scenario, seed=2).pilot_seed("blue-1")}) == 3
    assert all(0 <= seed < 2**32 for seed in seeds)


def test_a_game_made_from_a_view_plays_on_but_has_no_scenario(game):
    forward = Game.from_view(game.view("blue-1"), seed=5)
    forward.step(dict.fromkeys(forward.awaiting, ORDER))
    assert (forward.view("blue-1").me.level, forward.result, game.turn) == (103, None, 1)
    with pytest.raises(ScenarioError):
        _ = forward.scenario


def test_flying_straight_on_is_always_legal():
    for seed in range(5):
        for game in turns(seed):
            for seat in game.awaiting:
                assert game.preview(seat, straight_on(game.view(seat))).gees == 0


def test_games_on_several_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(digest, range(4))) == list(map(digest, range(4)))


@pytest.mark.parametrize(
    "code",
    [
        "import furball_clients",
        "import furball_cli\nsys.argv = ['furball', '--help']\nwith suppress(SystemExit): furball_cli.main()",
    ],
    ids=["import furball_clients", "furball --help"],
)
def test_a_client_loads_neither_numba_nor_torch(code):
    loaded = "print('loaded:', sorted({'furball', 'furball_cli', 'numba', 'torch'} & set(sys.modules)))"
    script = f"import sys\nfrom contextlib import suppress\n{code}\n{loaded}"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    modules = run.stdout.rpartition("loaded:")[2]
    assert "furball" in modules
    assert "numba" not in modules
    assert "torch" not in modules
