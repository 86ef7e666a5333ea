"""Rule 10.5 in the record that built-in pilots read, which holds more than a view shows."""

import numpy as np

from furball.rules import state
from furball.rules.entry_points import censor_first
from furball.rules.enums import ALL_TEAMS, NONE
from furball.rules.record import dtype_of, new_records
from tests.core.rules.staged_match import BLIND, FOE, ME, Match, card, far, fly, ground, missile, plane


def known_to_blue(match):
    seen = new_records(state.Battle, 1)
    censor_first(seen, match.game._battles, 0)
    return seen[0]


def is_blank(record):
    return np.all(record == np.zeros((), record.dtype))


def test_the_dice_the_scatter_and_the_scores_are_hidden():
    match = Match([plane(), ground()], [far()], jitter_m=50)
    match.play()
    seen = known_to_blue(match)
    assert is_blank(seen["secret"])
    assert is_blank(seen["teams"]["dice"])
    assert is_blank(seen["aircraft"]["turn"])
    assert is_blank(seen["ground"]["turn"])
    assert (seen["options"]["jitter_cm"], list(seen["teams"]["score"][:2])) == (0, [0, 0])


def test_an_unspotted_unit_has_no_place_and_no_condition():
    seen = known_to_blue(Match([plane()], [far(), ground(y=9000)], visibility=BLIND))
    for unit in (seen["aircraft"][1], seen["ground"][0]):
        assert (unit["team"], unit["y_cm"], unit["hp"]) == (1, 0, 0)
    assert (seen["aircraft"][1]["edge_over"], seen["aircraft"][0]["seen_by"]) == (NONE, ALL_TEAMS)


def test_an_enemys_stores_are_taken_to_be_full():
    match = Match([plane()], [far()]).stage(FOE, rounds=[5])
    assert known_to_blue(match)["aircraft"][1]["guns"][0]["rounds"] == 1000


def test_only_the_missiles_whose_targets_are_spotted_are_kept():
    hunter = plane(card(missiles={"dart": 2}), y=-3000)
    match = Match([plane()], [hunter], [plane(y=2000)], missiles={"dart": missile()}, visibility=BLIND)
    match.seen_by(ME, "red").seen_by("green-1", "red")
    for target in ("green-1", ME):
        match.play(None, fly(missile="dart", target=target))
    seen = known_to_blue(match)
    assert (seen["missile_count"], seen["missiles"][0]["launch_turn"]) == (1, 2)


def test_an_unspotted_aircraft_is_not_known_to_owe_an_order():
    match = Match([plane()], [far(), far()], visibility=BLIND).seen_by("red-2", "blue")
    assert known_to_blue(match)["awaiting"] == 0b101


def test_no_field_of_an_aircraft_comes_after_its_turn_since_censoring_copies_only_those_before():
    assert dtype_of(state.Aircraft).names[-1] == "turn"
