import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from furball import Game, Leg, Order, Recorder, load_replay, load_scenario
from furball_agents import PolicyPilot
from furball_agents.encoding.arrays import HEAD_SLICES
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.envs.spaces import action_space, split_mask
from furball_agents.imitation.dataset import Dataset
from furball_agents.sim.run_match import play_match
from furball_cli import main

GOLDEN = Path(__file__).parent / "golden" / "dataset-1.npz"
REPLAYS = Path(__file__).parents[2] / "core" / "replay" / "golden"
OUT = Path("a.npz")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arrays_of(path):
    with np.load(path) as file:
        return dict(file)


def make(capsys, *arguments):
    assert main(["dataset", *map(str, arguments), "--out", str(OUT), "--json"]) == 0
    return json.loads(capsys.readouterr().out), arrays_of(OUT)


class AnyAllowedAction:
    def start(self, seat, seed):
        self.space = action_space()
        self.space.seed(seed)

    def __call__(self, observation, mask):
        return self.space.sample(split_mask(mask))


def test_the_releases_replays_give_the_golden_dataset(capsys):
    Path("sub").mkdir()
    shutil.copy(REPLAYS / "duel-1.furball", ".")
    shutil.copy(REPLAYS / "raid-1.furball", "sub")
    report, arrays = make(capsys, ".", "duel-1.furball")
    np.testing.assert_equal(arrays, arrays_of(GOLDEN))
    assert (report["matches"], report["orders"], report["skipped"]) == (2, 40, 0)
    assert report["same_flight"] == arrays["same_flight"].mean() == 0.85


@pytest.mark.parametrize("name", ["dogfight", "jets", "strafe", "grav"])
def test_any_policys_matches_fit_exactly_and_give_what_its_seats_saw(name, capsys):
    scenario, gathered = load_scenario(name), Dataset()
    pilots = dict.fromkeys(scenario.seats, lambda: PolicyPilot(AnyAllowedAction()))
    gathered.add_game(name, Game(scenario, 1), pilots, scenario.seats)
    gathered.save(Path("played.npz"))
    recorder = Recorder(game := Game(scenario, 1))
    play_match(game, pilots, recorder.record)
    recorder.save("a.furball")
    report, arrays = make(capsys, "a.furball")
    assert report["exact"] == 1
    np.testing.assert_equal(arrays | {"sources": [name]}, arrays_of("played.npz"))

    replay, again, encoder, row = load_replay("a.furball"), Game(scenario, 1), ViewEncoder(), 0
    while again.result is None:
        orders = replay.orders(again.turn)
        for seat in again.awaiting:
            seen = encoder.observe(again.view(seat))
            np.testing.assert_equal(seen, (arrays["observations"][row], arrays["masks"][row]))
            action = arrays["actions"][row]
            assert all(seen[1][head][choice] for head, choice in zip(HEAD_SLICES, action, strict=True))
            assert again.preview(seat, encoder.order(action)) == again.preview(seat, orders[seat])
            won = game.result.winner == game.team_of(seat)
            assert arrays["outcome"][row] == (0 if game.result.winner is None else 1 if won else -1)
            row += 1
        again.step(orders)
    assert row == report["orders"]


def test_an_order_that_no_action_stands_for_gets_the_nearest_and_its_error():
    game, encoder, gathered = Game(load_scenario("duel"), 1), ViewEncoder(), Dataset()
    view = game.view("blue-1")
    order = Order(legs=[Leg(forward=view.me.min_speed + 1)], open_fire_m=280, aim="engine")

    class Fixed:
        def order(self, view):
            return order if view.turn == 1 else Order(legs=[Leg(forward=view.me.points)])

    gathered.add_game("fixed", game.copy(), dict.fromkeys(game.seats, Fixed), ["blue-1"])
    gathered.save(OUT)
    first = {name: array[0] for name, array in arrays_of(OUT).items() if array.ndim}
    encoder.observe(view)
    nearest = encoder.order(first["actions"])
    assert (nearest.open_fire_m, nearest.aim) == (300, "engine")
    assert (first["same_flight"], first["same_weapons"], first["same_range"]) == (False, True, False)
    speeds = {encoder.order([speed] + [0] * 11).legs[0].forward for speed in range(9)}
    assert order.legs[0].forward not in speeds
    assert nearest.legs == [Leg(forward=view.me.min_speed)]
    assert (first["position_error_m"], first["facing_error_deg"]) == (pytest.approx(10, abs=0.02), 0)


def test_a_pilot_flies_each_seed_from_both_sides_and_only_its_orders_are_taken(capsys):
    options = "--pilot trained --opponent random --scenario duel --matches 3 --seed 5"
    report, arrays = make(capsys, *options.split())
    assert report["exact"] == 1
    assert set(zip(arrays["match"], arrays["seat"], strict=True)) == {(0, 0), (1, 1), (2, 0)}
    assert [source[-6:] for source in arrays["sources"]] == ["seed 5", "seed 5", "seed 6"]


def test_one_pilots_orders_can_be_chosen_from_replays(capsys):
    assert (
        main(["match", "pursuit", "random", "--scenario", "duel", "--seed", "1", "--replay", "a.furball"])
        == 0
    )
    capsys.readouterr()
    assert set(make(capsys, ".", "--flown-by", "random")[1]["seat"]) == {1}


def test_a_replay_of_other_rules_is_read_and_its_illegal_orders_are_counted(capsys):
    header, first, *rest = map(
        json.loads, gzip.decompress((REPLAYS / "duel-1.furball").read_bytes()).splitlines()
    )
    first["orders"] = {"blue-1": {"legs": [{"forward": 1}] * 99}, "red-1": {"legs": [{}], "missile": "none"}}
    lines = map(json.dumps, [header | {"rules_version": 0}, first, *rest])
    Path("old.furball").write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
    report, arrays = make(capsys, "old.furball")
    assert (report["skipped"], arrays["turn"][0]) == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--out a.npz", "give replays"),
        ("good.furball --out good.furball", "must end in .npz"),
        ("good.furball --out no/a.npz", "cannot write"),
        ("good.furball cut.furball --out a.npz", "cut.furball: "),
        ("none.furball --out a.npz", "cannot read none.furball"),
        ("empty --out a.npz", "empty holds no .furball file"),
        ("good.furball --flown-by Nobody --out a.npz", "nobody named 'Nobody'"),
        ("good.furball --matches 5 --out a.npz", "for the matches of a --pilot"),
        ("--pilot pursuit --flown-by Ada --out a.npz", "pilots of replays"),
        ("--pilot persuit --out a.npz", "persuit"),
    ],
)
def test_bad_input_is_refused_and_an_earlier_dataset_is_kept(capsys, arguments, words):
    shutil.copy(REPLAYS / "duel-1.furball", "good.furball")
    Path("cut.furball").write_bytes(Path("good.furball").read_bytes()[:-50])
    Path("empty").mkdir()
    OUT.write_text("earlier")
    assert main(["dataset", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
    assert OUT.read_text() == "earlier"
