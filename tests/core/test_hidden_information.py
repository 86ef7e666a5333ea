"""Rule 10.5: two matches that differ only in a hidden fact send the other teams the same bytes."""

from collections import defaultdict
from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from furball import Event, Game, load_scenario, scenario_names
from furball.rules.enums import NONE
from tests.core.random_matches import sent_to, turns
from tests.core.rules.staged_match import (
    BLIND,
    FOE,
    ME,
    Match,
    card,
    crew,
    far,
    fly,
    missile,
    plane,
    rolled,
    shoot,
)

OWN_KINDS = {
    "crew-hit",
    "wound",
    "crew-killed",
    "fall",
    "stall-recovery",
    "blackout-task",
    "bail-out",
    "spotted",
}
FACTS = {
    "ammunition": ({}, {"rounds": [30]}),
    "flares": ({"flares": 1}, {"flares": 2}),
    "missiles": ({"missiles": [0]}, {"missiles": [1]}),
    "wounds": ({"crew_hp": [5]}, {"crew_hp": [4]}),
    "blackout": ({"blackout_turns": 3}, {"blackout_turns": 8}),
}
every_scenario = pytest.mark.parametrize("name", scenario_names())


def pair(name, **changes):
    """Two copies of one match, and a seat to keep secrets about."""
    match = Match(game=Game(msgspec.structs.replace(load_scenario(name), **changes), seed=3))
    seats = match.game.seats
    carriers = [seat for seat in seats if match.game.view(seat).me.missiles]
    return match.with_dice(0), match.with_dice(0), (carriers or seats)[-1]


def assert_outsiders_cannot_tell(one, other, seat):
    for team in (*one.game.teams, None):
        if team != one.game.team_of(seat):
            assert sent_to(one.game, team) == sent_to(other.game, team)


@every_scenario
@pytest.mark.parametrize("fact", FACTS)
def test_a_hidden_fact_changes_nothing_that_others_are_sent(name, fact):
    one, other, seat = pair(name, visibility=2)
    one.stage(seat, **FACTS[fact][0])
    other.stage(seat, **FACTS[fact][1])
    for _ in range(2):
        assert_outsiders_cannot_tell(one, other, seat)
        one.play()
        other.play()
    assert_outsiders_cannot_tell(one, other, seat)


@every_scenario
def test_the_length_of_a_fall_is_hidden_only_until_its_first_drop(name):
    one, other, seat = pair(name, visibility=2)
    one.stage(seat, engine_stalled=True, fall_turns=3)
    other.stage(seat, engine_stalled=True, fall_turns=6)
    assert_outsiders_cannot_tell(one, other, seat)
    assert one[seat] != other[seat]


def test_the_first_drop_gives_the_length_of_a_fall():
    for turns_left in range(3, 9):
        match = Match([plane(level=840), far()], [far()]).stage(
            ME, engine_stalled=True, fall_turns=turns_left
        )
        match.stage(ME, engine_damage=50).play()
        assert 840 / (840 - match.view("red").aircraft[ME].level) == turns_left


def test_a_catastrophic_blackout_looks_like_any_other_until_that_would_end():
    def blackout(outcome):
        match = Match([plane(card(tech_level=4, top_speed=60), crew(constitution=12)), far()], [far()])
        return match.until(rolled("blackout-task", outcome), fly(50, 4)).with_dice(0)

    short, long = blackout("failure"), blackout("catastrophe")
    assert (short[ME].blackout_turns, long[ME].blackout_turns) == (3, 6)
    for match in (short, long):
        told = [event for event in match.heard_by("red") if "blackout" in event.kind]
        assert told == [Event(kind="blackout", impulse=11, unit=ME)]
        match.stage(ME, hp=900)  # the turn's other rolls differed too
        for seat in match.game.seats:
            match.stage(seat, edge_over=NONE)
    for _ in range(2):
        short.play()
        long.play()
        assert_outsiders_cannot_tell(short, long, ME)


def test_nobody_else_learns_which_of_a_crew_were_hit():
    match = Match([plane(flown_by=crew(attack_bonus=10, dexterity=18))], [plane(card(crew=6), y=50)])
    wounds_by_bytes = defaultdict(set)
    for other, events in islice(match.tries(shoot(aim="crew")), 100):
        if events.of("wound"):
            (hit,) = [event for event in other.heard_by("blue") if event.kind == "damage"]
            told = [event.kind for event in other.heard_by("blue") if event.kind in OWN_KINDS - {"spotted"}]
            seen = msgspec.structs.replace(other.view("blue").aircraft[FOE], edge_over=None)
            wounds_by_bytes[msgspec.msgpack.encode([hit, told, seen])].add(tuple(other[FOE].crew_hp))
    assert len(wounds_by_bytes) <= 8 and all(len(wounds) > 1 for wounds in wounds_by_bytes.values())


def test_what_is_spent_out_of_sight_is_not_known_after_the_aircraft_is_spotted():
    one, other = (Match([plane(card(flares=2))], [far()], visibility=BLIND) for _ in range(2))
    one.play(fly(defensive=True, flare=True))
    other.play(fly(defensive=True))
    assert one[ME].flares != other[ME].flares
    for match in (one, other):
        match.seen_by(ME, "red").play()
        assert ME in match.view("red").aircraft
    assert_outsiders_cannot_tell(one, other, ME)


@every_scenario
def test_where_an_unspotted_aircraft_is_and_what_it_does_are_hidden(name):
    one, other, seat = pair(name, visibility=BLIND, zone=None)
    other.stage(seat, x_cm=123, y_cm=456, level=77, facing=5, hp=3)
    assert_outsiders_cannot_tell(one, other, seat)
    one.play()
    other.play(*[None] * other.game.seats.index(seat), fly(other[seat].min_speed, 1, defensive=True))
    assert_outsiders_cannot_tell(one, other, seat)
    assert one[seat] != other[seat]


@every_scenario
def test_the_dice_to_come_are_hidden_from_everyone(name):
    one, _, _ = pair(name)
    other = one.with_dice(1)
    for team in (*one.game.teams, None):
        assert sent_to(one.game, team) == sent_to(other.game, team)
    assert one.play() != other.play()


def test_a_missile_is_hidden_from_a_team_that_has_not_spotted_its_target():
    teams = [plane(card(missiles={"dart": 1}))], [plane(y=2000)], [plane(y=-5000)]
    match = Match(*teams, missiles={"dart": missile()}, visibility=BLIND).seen_by(FOE, "blue")
    for order in (fly(missile="dart"), fly()):
        match.play(order)
        assert match.view("red").missiles
        assert not match.view("green").missiles
        assert FOE.encode() not in sent_to(match.game, "green")


def test_neither_a_refusal_nor_a_preview_tells_an_unspotted_unit_from_no_unit():
    match = Match([plane()], [plane(y=50), {"card": "truck", "x_m": 0, "y_m": 90}], visibility=BLIND)
    assert match.preview(fly(target=FOE, strafe="red-g1", defensive=True)) == match.preview(fly())
    assert (
        match.refusal(fly(strafe="red-g1", bursts=1)) is match.refusal(fly(strafe="red-g9", bursts=1)) is None
    )


def test_a_game_made_from_a_view_has_dice_of_its_own():
    match = Match([plane(count=8)], [plane(y=500, count=8)])
    forward = Match(game=Game.from_view(match.game.view(ME), seed=99))
    assert forward.game.secret != match.game.secret
    assert forward.play().of("initiative") != match.play().of("initiative")


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_a_team_hears_only_of_units_that_it_sees_and_only_its_own_secret_rolls(seed):
    for game in turns(seed):
        for team in (*game.teams, None):
            view = game.view_data(team)
            seen = {None, *view["aircraft"], *view["ground"]}
            for event in game.event_data(team):
                assert {event.get("unit"), event.get("target")} <= seen
                if event["kind"] in OWN_KINDS:
                    assert team == (event.get("team") or game.team_of(event["unit"]))
            for one in view["aircraft"].values():
                assert one.get("edge_over") in seen
                assert ("rounds" in one) == (one["team"] == team)
            assert all(game.team_of(seat) == team for seat in view["awaiting"])
            assert all({one["launcher"], one["target"]} <= seen for one in view["missiles"].values())
