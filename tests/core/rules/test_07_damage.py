"""Chapter 7: criticals, engines, crew, wrecks and bailing out."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

from furball.rules.enums import LossCause
from tests.core.rules.staged_match import (
    FOE,
    ME,
    Match,
    assert_frequency,
    card,
    crew,
    far,
    fly,
    guns,
    gunship,
    plane,
    rolled,
    shoot,
    solo,
    span,
    statistical,
    succeeded,
)

SOFT = card(armour_class=1, hp=10_000)
MARKSMAN = crew(attack_bonus=10)


def under_fire(kind=SOFT, flown_by=None, attacker=None, **place):
    """red-1 sits in front of blue-1's gun, and red-2 keeps the match going."""
    shooter = attacker or plane(None, MARKSMAN, level=place.get("level", 100))
    return Match([shooter], [plane(kind, flown_by, y=50, **place), far()])


def hit(events):
    return events.of("damage")


def wrecked(how, flown_by=None, **place):
    match = under_fire(card(armour_class=1, hp=1, crew=2), flown_by, **place)
    return match.until(lambda e: [w.detail for w in e.of("wreck")] == [how] and not e.of("critical"), shoot())


def engine_stalled(flown_by=None, turns=4, **condition):
    return solo(None, flown_by).stage(ME, engine_stalled=True, fall_turns=turns, **condition)


def test_only_a_natural_20_is_critical_on_a_sound_aircraft():
    naturals = set()
    for _, events in under_fire(attacker=gunship()).tries(shoot(bursts=3)):
        for burst, following in pairwise(events):
            if burst.kind == "burst":
                assert (following.kind == "critical") == (burst.roll.value == 20)
                naturals.add(burst.roll.value)
        if {19, 20} <= naturals:
            break


@pytest.mark.parametrize(("hp", "criticals"), [(5001, 0), (5000, 1)])
def test_a_hit_is_critical_if_the_target_was_already_at_half_hit_points(hp, criticals):
    match = under_fire().stage(FOE, hp=hp).until(lambda e: 1 < e.one("burst").roll.value < 20, shoot())
    assert len(match.events.of("critical")) == criticals


def test_a_critical_hit_finds_the_engine_on_1_to_4_and_the_crew_on_5_or_6():
    faces = under_fire().stage(FOE, hp=5000).faces("critical", span(1, 6), shoot())
    assert [(e.roll.dice, e.detail) for e, _ in faces.values()] == [("1d6", "engine")] * 4 + [
        ("1d6", "crew")
    ] * 2
    for event, match in faces.values():
        damage = match.events.one("damage")
        assert (damage.detail, damage.roll.dice) == (event.detail, "1d8")


@pytest.mark.parametrize("aim", ["engine", "crew"])
def test_an_aimed_hit_goes_where_it_was_aimed(aim):
    events = under_fire().stage(FOE, hp=5000).until(hit, shoot(aim=aim)).events
    assert (events.one("damage").detail, events.of("critical")) == (aim, [])


def test_engine_damage_is_doubled_and_adds_up():
    match = under_fire(attacker=plane(card(guns=[guns(2)]), MARKSMAN))
    match = match.until(lambda events: len(hit(events)) == 2, shoot(bursts=2, aim="engine"))
    amounts = [event.amount for event in hit(match.events)]
    assert amounts == [2 * (event.roll.value + 1) for event in hit(match.events)]
    assert (match[FOE].hp, match[FOE].engine_damage) == (10_000 - sum(amounts), sum(amounts))
    checks = [event.roll for event in match.events.of("engine-check")]
    assert [(roll.dice, roll.at_least) for roll in checks] == [("1d100", amount + 1) for amount in amounts]


def test_a_d100_at_or_under_the_damage_weakens_the_engine_and_1_to_5_stalls_it():
    cases = set()
    for _, events in under_fire(attacker=gunship()).tries(shoot(aim="engine")):
        quarters = 4
        for index, check in enumerate(events):
            if check.kind == "engine-check":
                value, damage = check.roll.value, events[index - 1].amount
                weakened = value <= damage and quarters > 0
                quarters -= weakened
                expected = ["engine-weakened"] * weakened + ["engine-stall"] * (value <= 5)
                following = [event.kind for event in events[index + 1 : index + 3]]
                assert [kind for kind in following if kind in ("engine-weakened", "engine-stall")] == expected
                cases |= {value, "equal" if value == damage else "other"}
        if {5, 6, "equal"} <= cases:
            break


@statistical
def test_engines_fail_as_often_as_the_dice_say():
    checks = under_fire(attacker=gunship()).sample("engine-check", 4000, shoot(aim="engine"))
    assert_frequency((not succeeded(e) for e in checks), sum(Fraction(2 * d8, 800) for d8 in span(1, 8)))
    assert_frequency((event.roll.value <= 5 for event in checks), Fraction(5, 100))


def weakened(events):
    return events.of("engine-weakened") and not events.of("engine-stall") + events.of("lost")


def big_gun():
    return plane(card(guns=[guns(12, "heavy-cannon")]), MARKSMAN)


@pytest.mark.parametrize(("quarters", "top_speed"), [(3, 73), (2, 49), (1, 24)])
def test_each_weakening_takes_a_quarter_of_the_cards_top_speed_from_the_next_turn(quarters, top_speed):
    match = under_fire(SOFT | {"top_speed": 98}, crew(skill=4), big_gun())
    match = match.stage(FOE, engine_quarters=quarters + 1).until(weakened, shoot(aim="engine"), fly(49))
    assert match.events.one("engine-weakened").amount == quarters
    assert (match[FOE].top_speed, match[FOE].points, match[FOE].y_m) == (top_speed, top_speed + 4, 540)


def test_after_the_fourth_quarter_it_spirals_down():
    match = under_fire(attacker=big_gun()).stage(FOE, engine_quarters=1)
    match = match.until(lambda e: e.of("engine-weakened") and not e.of("engine-stall"), shoot(aim="engine"))
    assert (match[FOE].lost, match.events.one("fall").roll.dice) == ("engine-dead", "1d6")


def test_a_stalled_engine_falls_from_next_turn_for_1d4_plus_2_turns_and_is_not_lost():
    match = under_fire(attacker=gunship())
    match = match.until(
        lambda e: len(e.of("engine-stall")) == 1 and not e.of("lost"), shoot(aim="engine"), fly(10)
    )
    fall, red = match.events.one("fall"), match[FOE]
    assert (fall.roll.dice, fall.amount, red.fall_turns) == ("1d4", fall.roll.value + 2, fall.amount)
    assert (red.engine_stalled, red.lost, red.level, red.y_m) == (True, None, 100, 150)
    assert not match.events.of("restart") + match.events.of("contest", FOE)


def test_a_restart_is_an_intelligence_check_plus_pilot_bonus_less_engine_damage():
    roll = engine_stalled("veteran", engine_damage=6, hp=9).play().one("restart").roll
    assert roll.basis == {"intelligence": 12, "pilot-bonus": 2, "engine-damage": -6}
    assert (roll.dice, roll.at_most) == ("1d20", 8)


def test_a_restart_ends_the_fall_and_a_stall():
    match = engine_stalled(stalled=True, recovery_penalty=1).until(rolled("restart", "success"))
    me = match[ME]
    assert (me.engine_stalled, me.stalled, me.fall_turns, me.recovery_penalty) == (False, False, 0, 0)
    assert match.play(fly(10)).one("flight", ME).detail == "ordered"


def test_a_restart_in_the_last_turn_comes_before_the_impact():
    match = engine_stalled(turns=1).until(rolled("restart", "success"))
    assert (match[ME].lost, match[ME].level, match.events.of("impact")) == (None, 1, [])


def test_a_fall_goes_straight_down_at_an_even_rate_and_strikes_for_20d6():
    match, levels = engine_stalled(turns=3), []
    for _ in range(3):
        assert match[ME].lost is None
        match = match.until(rolled("restart", "failure"), fly(50, 2))
        levels.append(match[ME].level)
    assert (levels, match[ME].y_m, match[ME].lost, match[ME].airborne) == ([67, 34, 0], 0, "crashed", False)
    assert match.events.one("flight", ME).path[-1].level == 1
    wound = match.events.one("wound")
    assert (match.events.one("impact").impulse, wound.detail, wound.roll.dice) == (11, "impact", "20d6")
    assert match[ME].crew_hp == [200 - wound.roll.value]
    assert not match.play().of("flight", ME)


def test_a_crew_hit_wounds_1d3_of_the_living_and_the_airframe_alike():
    match = under_fire(SOFT | {"crew": 5}).stage(FOE, crew_hp=[200, 0, 200, 200, 200])
    for face, (event, after) in match.faces("crew-hit", span(1, 3), shoot(aim="crew")).items():
        damage, wounds = after.events.one("damage"), after.events.of("wound")
        hurt = {wound.crew_member for wound in wounds}
        assert (event.roll.dice, len(hurt), damage.amount) == ("1d3", face, damage.roll.value)
        assert {(wound.amount, wound.detail) for wound in wounds} == {(damage.amount, "gunfire")}
        assert after[FOE].crew_hp == [0 if n == 2 else 200 - damage.amount * (n in hurt) for n in span(1, 5)]
        assert after[FOE].hp == 10_000 - damage.amount


def test_the_lot_can_fall_on_anyone_and_always_on_as_many_as_were_rolled():
    match = under_fire(SOFT | {"crew": 4}, attacker=gunship())
    events = match.play(shoot(bursts=3, aim="crew"))
    assert len(events.of("wound")) == sum(event.roll.value for event in events.of("crew-hit"))
    assert {wound.crew_member for wound in events.of("wound")} == {1, 2, 3, 4}


@statistical
def test_the_lot_is_fair():
    wounds = under_fire(SOFT | {"crew": 5}, attacker=gunship()).sample("wound", 4000, shoot(aim="crew"))
    for member in span(1, 5):
        assert_frequency((wound.crew_member == member for wound in wounds), Fraction(1, 5))


@pytest.mark.parametrize(("member", "lost"), [(1, "pilot-killed"), (2, None)])
def test_it_spirals_down_with_its_pilot_dead_but_not_its_gunner(member, lost):
    match = under_fire(SOFT | {"crew": 2}, crew(hp=1))
    match = match.until(lambda e: [k.crew_member for k in e.of("crew-killed")] == [member], shoot(aim="crew"))
    assert (match[FOE].lost, len(match.events.of("fall"))) == (lost, 1 if lost else 0)
    assert match[FOE].crew_hp[member - 1] == 0


def test_one_hit_point_keeps_an_aircraft_and_its_pilot_flying():
    match = solo().stage(ME, hp=1, crew_hp=[1], engine_quarters=1)
    match.play()
    assert match[ME].lost is None


def test_at_0_hit_points_it_explodes_on_1_burns_on_2_and_otherwise_spirals():
    faces = under_fire(card(armour_class=1, hp=1)).faces("wreck", span(1, 6), shoot())
    assert [event.detail for event, _ in faces.values()] == ["explodes", "burns", *["spirals"] * 4]
    assert {(e.roll.dice, m[FOE].hp, m[FOE].lost) for e, m in faces.values()} == {("1d6", 0, "destroyed")}
    assert [match[FOE].burning for _, match in faces.values()] == [False, True, False, False, False, False]


@pytest.mark.parametrize(("hp", "thrown_clear"), [(200, 2), (6, 0)])
def test_an_explosion_does_6d6_to_each_and_throws_survivors_clear(hp, thrown_clear):
    match = wrecked("explodes", crew(hp=hp))
    wounds = [(w.crew_member, w.detail, w.roll.dice) for w in match.events.of("wound")]
    assert wounds == [(1, "explosion", "6d6"), (2, "explosion", "6d6")]
    assert len(match.events.of("parachute")) == match[FOE].crew_aboard.count(False) == thrown_clear
    assert (match[FOE].airborne, len(match.events.one("flight", FOE).path)) == (False, 2)


def test_a_fire_does_1d6_a_turn_to_each_aboard():
    match = wrecked("burns", level=9)
    for events in (match.events, match.play()):
        wounds = [(w.crew_member, w.detail, w.roll.dice, w.impulse) for w in events.of("wound")]
        assert wounds == [(1, "fire", "1d6", 11), (2, "fire", "1d6", 11)]


def test_a_spiral_hits_the_ground_in_1d6_plus_2_turns():
    match = wrecked("spirals", level=9)
    fall = match.events.one("fall")
    assert (fall.roll.dice, fall.amount) == ("1d6", fall.roll.value + 2)
    impacts = [len(match.play().of("impact")) for _ in range(fall.amount)]
    assert impacts == [0] * (fall.amount - 1) + [1]
    assert [wound.roll.dice for wound in match.events.of("wound")] == ["20d6"] * 2
    assert match[FOE].lost == "destroyed"


def test_an_aircraft_stopped_mid_turn_finishes_its_path():
    match = under_fire(card(armour_class=1, hp=1)).until(lambda e: e.of("fall"), shoot(), fly(30))
    assert (match.events.one("lost").impulse, match[FOE].y_m, match[FOE].level) == (1, 350, 100)


@pytest.mark.parametrize("turns", [2, 20])
def test_a_second_fall_keeps_the_earlier_end(turns):
    match = engine_stalled(turns=turns).until(rolled("restart", "failure"), fly(bail_out=True))
    assert match[ME].fall_turns == min(turns - 1, match.events.one("fall").roll.value + 2)


def test_the_order_to_bail_out_loses_the_aircraft_and_each_of_the_crew_makes_a_dexterity_check():
    match = solo(card(crew=10), crew(dexterity=11, pilot_bonus=3))
    checks = match.play(fly(bail_out=True)).of("bail-out")
    assert [(e.crew_member, e.roll.dice, e.roll.at_most) for e in checks] == [
        (n, "1d20", 11) for n in span(1, 10)
    ]
    aboard = [not succeeded(check) for check in checks]
    assert (match[ME].lost, match[ME].crew_aboard, set(aboard)) == ("abandoned", aboard, {True, False})
    assert len(match.events.of("parachute")) == aboard.count(False)
    assert len(match.play().of("bail-out")) == aboard.count(True)


@pytest.mark.parametrize(("level", "tries"), [(10, 1), (9, 0)])
def test_bailing_out_needs_level_10(level, tries):
    match = solo(level=level)
    assert len(match.play(fly(bail_out=True)).of("bail-out")) == tries
    assert match[ME].lost == ("abandoned" if tries else None)


def test_a_lapsed_order_to_bail_out_is_forgotten():
    match = solo(level=9)
    match.play(fly(bail_out=True))
    assert not match.play(fly(0, 0, 5)).of("bail-out")


def test_the_conscious_living_crew_of_a_lost_aircraft_try_unasked():
    match = solo(card(crew=3)).stage(
        ME, lost=LossCause.DESTROYED, fall_turns=5, blackout_turns=2, crew_hp=[9, 0, 9]
    )
    assert [check.crew_member for check in match.play().of("bail-out")] == [3]


def test_those_who_got_out_take_no_harm_from_the_impact():
    match = solo().until(rolled("bail-out", "success"), fly(bail_out=True)).stage(ME, fall_turns=1)
    assert match.play().of("impact")
    assert match[ME].crew_hp == [200]


def test_when_the_match_ends_wrecks_are_played_out_to_give_every_fate():
    doomed = plane(card(crew=10), crew(dexterity=3, hp=70), level=20)
    match = Match([doomed], [plane(card(crew=3), y=5000)]).stage(FOE, crew_hp=[200, 199, 0])
    match = match.until(
        lambda e: e.of("parachute") and 0 < len(e.of("crew-killed")) < len(e.of("wound")), fly(bail_out=True)
    )
    events, fates = match.events, match.game.result.fates
    out, killed = len(events.of("parachute")), len(events.of("crew-killed"))
    assert Counter(fates[ME]) == {"bailed-out": out, "killed": killed, "survived-crash": 10 - out - killed}
    assert (fates[FOE], len(events.of("impact")), match.game.result.turns) == (
        ["unhurt", "wounded", "killed"],
        1,
        1,
    )


def test_strain_hinders_bailing_out_only_in_the_turn_that_it_was_pulled():
    match = Match([plane(card(tech_level=20), crew(dexterity=3))], [far()])
    match = match.until(
        lambda e: len(e.of("bail-out")) > 1 and not e.of("blackout"), fly(59, 1, bail_out=True)
    )
    assert [check.roll.basis.get("strain") for check in match.events.of("bail-out")[:2]] == [-2, None]


def test_hits_on_the_engine_that_land_together_take_no_fifth_quarter():
    turrets = card(crew=10, guns=[guns(4, "heavy-cannon", arc=[1, 12])] * 9)
    match = under_fire(attacker=plane(turrets, MARKSMAN)).stage(FOE, engine_quarters=1)
    match = match.until(
        lambda e: sum(not succeeded(c) for c in e.of("engine-check")) > 1, shoot(aim="engine")
    )
    assert (match.events.one("engine-weakened").amount, match[FOE].lost) == (0, "engine-dead")


def test_a_wreck_that_is_played_out_falls_too_low_to_leave():
    match = Match([plane(None, crew(dexterity=3), level=10)], [far()])
    match = match.until(lambda events: not succeeded(events.of("bail-out")[0]), fly(bail_out=True))
    assert (len(match.events.of("bail-out")), len(match.events.of("impact"))) == (1, 1)


def test_a_wound_is_told_only_to_its_own_team():
    match = under_fire().until(hit, shoot(aim="crew"))
    assert (len(match.heard_by("red").of("wound")), match.heard_by("blue").of("wound")) == (1, [])
