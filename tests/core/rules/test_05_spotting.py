"""Chapter 5: spotting, the maneuver contest and initiative."""

from fractions import Fraction

import pytest

from tests.core.rules.staged_match import (
    BLIND,
    FOE,
    ME,
    TEAMS,
    Match,
    assert_frequency,
    card,
    crew,
    crowd,
    far,
    fly,
    ground,
    gunship,
    missile,
    plane,
    rolled,
    shoot,
    solo,
    span,
    statistical,
    succeeded,
)

ZONE = {"radius_m": 400, "floor": 80, "ceiling": 120}


def spotting_roll(blue, enemy, **options):
    match = Match(blue, [enemy], **{"visibility": 0} | options).seen_by(FOE)
    return match.until(lambda events: events.of("spotted", FOE)).events.one("spotted", FOE).roll


def column_sightings(seed):
    match = Match([plane()], [ground(y=5000, count=30)], visibility=0, seed=seed)
    return match, [event for event in match.events.of("spotted") if event.team == "blue"]


def test_at_set_up_a_d6_for_each_enemy_fails_on_1_or_2_and_makes_no_event():
    match, sightings = column_sightings(seed=0)
    assert {(e.roll.dice, e.roll.at_least, e.roll.value) for e in sightings} == {
        ("1d6", 3, face) for face in span(3, 6)
    }
    assert set(match.view("blue").ground) == {event.unit for event in sightings}
    assert len(sightings) < 30


@statistical
def test_two_enemies_in_three_are_spotted_at_set_up():
    counts = [len(column_sightings(seed)[1]) for seed in range(100)]
    assert_frequency((n < count for count in counts for n in range(30)), Fraction(2, 3))


def test_spotting_is_rolled_after_each_turn_and_is_for_good():
    match = Match([plane()], [far()], visibility=-3).seen_by(FOE)
    match = match.until(lambda events: events.of("spotted", FOE))
    for _ in range(3):
        assert FOE in match.view("blue").aircraft
        assert not match.play().of("spotted", FOE)


@pytest.mark.parametrize(
    ("blue", "enemy", "modifiers"),
    [
        ([plane()], plane(y=1000), {"near": 1}),
        ([plane()], plane(y=1001), {}),
        ([plane()], plane(y=900, level=111), {}),
        ([plane(), plane(y=4000)], plane(y=5000), {"near": 1}),
        ([plane(), ground(y=5000)], plane(y=5000), {"near": 1}),
        ([plane(), ground(y=4999)], plane(y=5000), {}),
        ([plane()], plane(x=2000, y=-1), {"behind": -1}),
        ([plane()], plane(x=2000), {}),
        ([plane(), plane(x=100)], plane(y=-500), {"near": 1, "behind": -1}),
        ([plane(), plane(facing=6)], plane(y=-2000), {}),
        ([ground()], plane(y=-2000), {}),
    ],
)
def test_spotting_is_easier_close_by_and_harder_behind(blue, enemy, modifiers):
    assert spotting_roll(blue, enemy).modifiers == modifiers


def test_a_lost_unit_helps_no_spotting():
    match = Match([plane(y=-1990, level=1, facing=6), plane()], [plane(y=-2000, level=5)], visibility=0)
    match = match.seen_by(FOE).until(lambda events: events.of("spotted", FOE), fly(0, 0, -1))
    assert match.events.one("spotted", FOE).roll.modifiers == {"behind": -1}


@pytest.mark.parametrize("visibility", [-2, 1])
def test_the_scenarios_visibility_is_added(visibility):
    assert spotting_roll([plane()], far(), visibility=visibility).modifiers == {"visibility": visibility}


def test_at_visibility_2_everything_is_seen_without_a_roll():
    match = Match([plane()], [plane(y=-9000), ground(y=-9000, count=20)], [far()], [far()], visibility=2)
    assert not match.events
    for team in TEAMS:
        assert (len(match.view(team).aircraft), len(match.view(team).ground)) == (4, 20)


def test_attacking_reveals_a_unit_to_every_team():
    match = Match([plane()], [plane(y=100)], [far()], [far()], visibility=BLIND).seen_by(FOE, "blue")
    event = match.play(shoot(bursts=3)).one("revealed")
    assert (event.unit, event.detail) == (ME, "attack")
    assert all(ME in match.view(team).aircraft for team in TEAMS)
    assert FOE not in match.view("green").aircraft
    assert not match.heard_by("green").of("burst")


def test_being_in_the_zone_reveals_a_unit_to_every_team():
    match = Match([plane(y=-500)], [far()], [far()], visibility=BLIND, zone=ZONE)
    assert ME not in match.view("red").aircraft
    assert match.play(fly(10)).one("revealed").detail == "zone"
    assert ME in match.view("red").aircraft
    assert ME in match.view("green").aircraft


def test_an_unspotted_enemy_cannot_be_attacked_or_contested_and_is_absent():
    match = Match([gunship()], [plane(y=100)], visibility=BLIND)
    events = match.play(shoot(target=FOE))
    assert not events.of("burst") + events.of("contest")
    assert list(match.view("blue").aircraft) == [ME]
    assert {event.unit for event in match.heard_by("blue")} == {ME}


@pytest.mark.parametrize("named", ["red-2", "red-3", "red-9", "blue-2", "red-g1"])
def test_naming_an_unspotted_lost_or_unknown_target_counts_as_naming_none(named):
    reds = [plane(y=300), plane(y=200), plane(y=100, level=1), ground(y=9000)]
    blues = [plane(card(missiles={"dart": 1})), plane(y=50)]
    match = Match(blues, reds, visibility=BLIND, missiles={"dart": missile()})
    match.seen_by(FOE, "blue").seen_by("red-3", "blue").play(None, None, None, None, fly(0, 0, -1))
    events = match.play(shoot(target=named, missile="dart"))
    assert (events.one("burst").target, events.one("missile-launch").target) == (FOE, FOE)


@pytest.mark.parametrize(("dexterity", "kept"), [(18, {}), (3, {"dexterity": -3})])
def test_a_victim_cannot_dodge_an_attacker_that_it_had_not_spotted_as_the_turn_began(dexterity, kept):
    match = Match([plane()], [plane(None, crew(dexterity=dexterity), y=100)], visibility=BLIND)
    orders = shoot(bursts=2), fly(defensive=True)
    bursts = match.seen_by(FOE, "blue").play(*orders).of("burst")
    assert [burst.roll.basis for burst in bursts] == [{"armour": 10} | kept] * 2
    assert match.play(*orders).of("burst")[0].roll.basis["defensive"] == 4


def test_the_contest_is_a_dexterity_check_plus_pilot_bonus_with_the_nearest_enemy():
    match = Match([plane(None, "veteran"), plane(y=10)], [plane(y=600), plane(y=-500), plane(y=500)])
    contest = match.play().one("contest", ME)
    assert (contest.roll.dice, contest.roll.at_most) == ("1d20", 15)
    assert (contest.target, contest.roll.basis) == ("red-2", {"dexterity": 13, "pilot-bonus": 2})


@pytest.mark.parametrize(("y", "contests"), [(1000, 2), (1001, 0)])
def test_the_contest_reaches_1000_m(y, contests):
    assert len(Match([plane()], [plane(y=y)]).play().of("contest")) == contests


def test_a_success_beats_a_failure_the_higher_success_wins_and_a_tie_gives_nothing():
    pairs = [plane(x=3000 * n) for n in range(4)], [plane(x=3000 * n, y=100) for n in range(4)]
    cases = set()
    for match, events in Match(*pairs).tries():
        shown = match.view("blue").aircraft
        for contest in events.of("contest"):
            mine, theirs = contest.roll.value, events.one("contest", contest.target).roll.value
            wins = mine <= 10 and (theirs > 10 or mine > theirs)
            assert [edge.target for edge in events.of("edge", contest.unit)] == [contest.target] * wins
            assert shown[contest.unit].edge_over == (contest.target if wins else None)
            cases.add(
                "tie" if mine == theirs <= 10 else "1" if mine == 1 and wins else (mine > 10, theirs > 10)
            )
        if len(cases) == 6:
            break


@statistical
def test_a_veteran_wins_the_contest_as_often_as_two_d20_say():
    blue, red = ([plane(None, "veteran", x=2000 * n, y=y) for n in range(8)] for y in (0, 100))
    turns = [events for (_, events), _ in zip(Match(blue, red).tries(), range(200), strict=False)]
    chance = Fraction(sum(a <= 15 and (b > 15 or a > b) for a in span(1, 20) for b in span(1, 20)), 400)
    assert_frequency((bool(events.of("edge", f"blue-{n}")) for events in turns for n in span(1, 8)), chance)


def test_a_success_beats_a_pilot_who_did_not_roll():
    match = Match([plane()], [plane(y=100)]).until(rolled("contest", "success", FOE))
    match = match.stage(FOE, blackout_turns=3).until(rolled("contest", "success", ME))
    assert (match.events.of("contest", FOE), match[ME].edge_over, match[FOE].edge_over) == ([], FOE, None)


def test_the_winner_has_plus_four_initiative_and_plus_four_to_hit_that_enemy_next_turn():
    match = Match([plane()], [plane(y=50), plane(y=90)]).until(lambda events: events.of("edge", ME))
    at_other = match.with_dice(0).play(shoot(target="red-2"))
    assert at_other.one("initiative", ME).roll.modifiers == {"edge": 4}
    assert at_other.one("burst").roll.modifiers == {}
    match = match.until(rolled("contest", "failure", ME), shoot())
    assert match.events.one("burst").roll.modifiers == {"edge": 4}
    assert match.play().one("initiative", ME).roll.modifiers == {}


def test_initiative_is_a_d6_plus_dexterity_modifier_plus_pilot_bonus():
    faces = crowd(None, "ace").faces("initiative", span(1, 6))
    assert {event.roll.dice for event, _ in faces.values()} == {"1d6"}
    assert solo(None, "ace").play().one("initiative", ME).roll.modifiers == {"dexterity": 2, "pilot-bonus": 3}


@pytest.mark.parametrize("flown_by", [crew(attack_bonus=10), crew(attack_bonus=10, dexterity=3)])
def test_whoever_is_knocked_out_first_does_not_fire_and_equals_fire_together(flown_by):
    frail = card(hp=1, armour_class=1)
    match = Match([plane(frail, flown_by)], [plane(frail, flown_by, y=100, facing=6)])
    cases = set()
    for _, events in match.tries(shoot(), shoot()):
        if all(map(succeeded, events.of("burst"))):
            blue, red = (events.one("initiative", seat).roll.total for seat in (ME, FOE))
            fired = tuple(burst.unit for burst in events.of("burst"))
            assert fired == ((ME,) if blue > red else (FOE,) if red > blue else (ME, FOE))
            cases.add(fired)
        if len(cases) == 3:
            break


def test_within_an_impulse_attacks_go_from_high_initiative_to_low():
    match = Match([plane(None, crew(pilot_bonus=2 * n), x=n) for n in range(6)], [plane(y=200)])
    events = match.play(*[shoot()] * 6)
    order = [events.one("initiative", burst.unit).roll.total for burst in events.of("burst")]
    assert (len(order), order) == (6, sorted(order, reverse=True))


def test_the_nearest_enemy_is_not_contested_a_centimetre_past_1000_m():
    assert not Match([plane()], [plane()]).stage(FOE, y_cm=100_001).play().of("contest")
