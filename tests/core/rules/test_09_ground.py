"""Chapter 9: ground fire and strafing."""

from itertools import pairwise

import pytest

from tests.core.rules.staged_match import (
    ALL_ROUND,
    BLIND,
    ME,
    Match,
    card,
    crew,
    far,
    fly,
    ground,
    guns,
    plane,
    span,
)

UNIT = "red-g1"
FLAK = {"armour_class": 10, "hp": 1000, "guns": {"count": 4, "calibre": "cannon", "attack_bonus": 3}}


def run(forward=97, climb=-2, **rest):
    """A dive at speed 98."""
    return fly(forward, 0, climb, **{"bursts": 3, "strafe": UNIT} | rest)


def strafed(*units, attacker=None, order=None):
    match = Match([attacker or plane("p-51d", "veteran", level=10)], units)
    return match, match.play(order or run())


@pytest.mark.parametrize("option", ["speed-bonus", "per-25-mph"])
def test_a_p_51d_at_98_fired_on_from_the_ground_has_ac_20_plus_dexterity(option):
    match = Match([plane("p-51d", "veteran", level=10)], [ground(FLAK, y=300)], speed_armour=option)
    fire = match.play(fly(98)).one("ground-fire")
    assert (fire.roll.at_least, fire.roll.basis) == (21, {"armour": 13, "speed": 7, "dexterity": 1})
    assert (fire.amount, fire.roll.dice) == (310, "1d20")
    assert fire.roll.modifiers == {"attack-bonus": 3, "linked-guns": 1, "range": -4}


def test_it_fires_once_a_turn_all_round_in_the_first_impulse_that_an_enemy_is_in_range():
    match = Match([plane(y=-900, level=10)], [ground(FLAK)])
    fire = match.play(fly(50)).one("ground-fire")
    assert (fire.impulse, fire.amount, match.game.awaiting) == (5, 750, [ME])
    assert match.play().one("ground-fire").impulse == 1


def test_it_fires_at_the_nearest_spotted_enemy_aircraft_and_is_revealed():
    blues = [plane(level=30), plane(level=20), plane(level=10), ground(y=10)]
    match = Match(blues, [ground(FLAK), plane(level=5)], visibility=BLIND)
    events = match.seen_by(ME, "red").seen_by("blue-2", "red").play(None, fly(defensive=True))
    assert (events.one("ground-fire").target, events.one("revealed").unit) == ("blue-2", UNIT)
    assert events.one("ground-fire").roll.basis == {"armour": 10}
    assert match.play(None, fly(defensive=True)).one("ground-fire").roll.basis["defensive"] == 4


def test_only_a_unit_with_guns_fires():
    match = Match([plane(level=10)], [ground("truck"), ground("soldier")])
    assert match.play().one("ground-fire").unit == "red-g2"


def test_ground_fire_hits_like_any_gun():
    match = Match([plane(card(hp=10_000), level=10)], [ground(FLAK, count=10)])
    for natural, (fire, after) in match.faces("ground-fire", [19, 20]).items():
        following = dict(zip(map(repr, after.events), after.events[1:], strict=False))[repr(fire)]
        damage = after.events.one("damage", fire.unit)
        assert following.kind == ("critical" if natural == 20 else "damage")
        assert (damage.roll.dice, damage.roll.modifiers) == ("2d8", {"linked-guns": 2})


def test_it_fires_at_initiative_0():
    frail = FLAK | {"hp": 1, "armour_class": 1}
    match = Match([plane(None, crew(dexterity=3, attack_bonus=10), level=10)], [ground(frail, y=200), far()])
    cases = set()
    for _, events in match.tries(run()):
        initiative = events.one("initiative", ME).roll.total
        if events.of("lost", UNIT):
            attacks = [event.kind for event in events if event.kind in ("strafe", "ground-fire")]
            assert (attacks == ["strafe"]) == (initiative > 0)
            assert initiative >= 0 or attacks == ["ground-fire", "strafe"]
            cases.add(initiative)
        if {-1, 0, 1} <= cases:
            break


def test_at_initiative_0_an_aircraft_fires_together_with_the_ground():
    deadly = FLAK | {"guns": FLAK["guns"] | {"attack_bonus": 10}}
    match = Match([plane(card(hp=1), crew(dexterity=3), level=10)], [ground(deadly, y=200)])
    for initiative in (-1, 0):
        after = match.until(
            lambda e, wanted=initiative: e.one("initiative").roll.total == wanted and e.of("wreck"), run()
        )
        assert bool(after.events.of("strafe")) == (initiative == 0)


def test_a_p_51d_at_98_strafes_a_soldier_in_cover_at_plus_11_on_a_strip_438_feet_long():
    match, events = strafed(ground("soldier", y=700, cover=4))
    strafe, attack = events.one("strafe"), events.one("strafe-attack")
    assert (strafe.target, strafe.amount, strafe.impulse) == (UNIT, 438, 1)
    assert (attack.roll.dice, attack.roll.basis) == ("1d20", {"armour": 10, "speed": 7, "cover": 4})
    assert attack.roll.modifiers == {"attack-bonus": 3, "dexterity": 1, "linked-guns": 2, "range": -8}
    assert (attack.roll.at_least, match[ME].rounds) == (21, [370, 240])


@pytest.mark.parametrize("facing", [0, 3])
def test_the_strip_is_30_feet_wide_and_lies_along_the_facing_centred_on_the_named_unit(facing):
    # Half of 438 feet is 66.75 m, and half of 30 is 4.57 m.
    inside = [(0, 0), (457, 0), (-457, 0), (0, 6675), (0, -6675), (457, 6675)]
    outside = [(458, 0), (-458, 0), (0, 6676), (0, -6676)]
    match = Match([plane("p-51d", level=10, facing=facing)], [ground(count=10)])
    for number, (across, along) in enumerate(inside + outside, 1):
        x_cm, y_cm = (across, 40_000 + along) if facing == 0 else (40_000 + along, across)
        match.stage(f"red-g{number}", x_cm=x_cm, y_cm=y_cm)
    attacks = match.play(run()).of("strafe-attack")
    assert [attack.target for attack in attacks] == [f"red-g{number}" for number in span(1, 6)]
    assert {attack.roll.modifiers["range"] for attack in attacks} == {-4}


def test_everyone_in_the_strip_is_attacked_once_friend_or_foe_seen_or_not_but_for_full_cover():
    reds = [ground(y=400), ground(y=410), ground(y=420, cover="full")]
    match = Match([plane(level=10), ground(y=390)], reds, visibility=BLIND).seen_by(UNIT, "blue")
    assert [e.target for e in match.play(run()).of("strafe-attack")] == ["blue-g1", "red-g1", "red-g2"]
    assert all(event.target != "red-g2" for event in match.heard_by("blue"))


def test_a_ground_unit_takes_no_critical_hits():
    match = Match([plane(card(guns=[guns(2)]), level=10)], [ground(y=300, count=12, spacing_m=1)])
    attack, after = match.stage(UNIT, hp=100).faces("strafe-attack", [20], run(aim="engine"))[20]
    damage = next(following for event, following in pairwise(after.events) if event == attack)
    assert (damage.kind, damage.detail, damage.amount) == ("damage", None, damage.roll.value + 1)
    assert after[attack.target].hp == (100 if attack.target == UNIT else 1000) - damage.amount
    assert not after.events.of("critical")


def test_at_0_hit_points_a_ground_unit_is_lost_and_fires_no_more():
    match = Match(
        [plane(None, crew(attack_bonus=10), level=10)], [ground(FLAK | {"hp": 1}, y=200), ground(y=250)]
    )
    match = match.until(lambda events: events.of("lost", UNIT), run(9))
    assert (match[UNIT].lost, match["red-g2"].lost) == ("destroyed", None)
    events = match.play(run(29, strafe="red-g2"))
    assert not events.of("ground-fire")
    match.stage(ME, y_cm=0)
    assert [attack.target for attack in match.play(run(strafe="red-g2")).of("strafe-attack")] == ["red-g2"]


@pytest.mark.parametrize(
    ("unit", "order", "impulses"),
    [
        (ground(y=400), run(98, 0), []),
        (ground(x=400, y=400), run(), []),
        (ground(y=1050), run(99), [4]),
        (ground(y=1050), run(99, open_fire_m=400), [8]),
    ],
)
def test_the_run_comes_in_the_first_impulse_that_arc_pitch_and_range_allow(unit, order, impulses):
    assert [event.impulse for event in strafed(unit, order=order)[1].of("strafe")] == impulses


def test_every_battery_that_bears_spends_three_bursts_linked_as_one():
    groups = [guns(2), guns(3, "cannon", arc=[11, 1]), guns(4, arc=[5, 7])]
    match, events = strafed(ground(y=130), attacker=plane(card(crew=3, guns=groups), "civilian", level=10))
    assert events.one("strafe-attack").roll.modifiers == {"untrained": -4, "linked-guns": 2}
    assert match[ME].rounds == [970, 970, 1000]


def test_a_turret_strafes_from_level_flight_with_no_need_of_the_pilot_class():
    _, events = strafed(ground(y=50), attacker=plane("ah-1g", "civilian", level=5), order=run(0, 0))
    assert (events.one("strafe").amount, events.one("strafe-attack").roll.modifiers) == (0, {})


def test_the_fixed_guns_hold_fire_for_the_run_and_gunners_do_not():
    match = Match([plane(card(crew=2, guns=[guns(), guns(arc=ALL_ROUND)]))], [plane(y=200), ground(y=9000)])
    assert [burst.crew_member for burst in match.play(run(0, 0)).of("burst")] == [2, 2, 2]


def test_a_battery_fires_at_aircraft_or_strafes_but_never_both():
    turret = plane(card(crew=2, guns=[guns(arc=ALL_ROUND)]), level=10)
    for y, kinds in [(100, ["strafe"]), (550, ["burst"] * 3)]:
        _, events = strafed(ground(y=y), plane(y=100, level=10), attacker=turret, order=run(99))
        assert [event.kind for event in events if event.kind in ("burst", "strafe")] == kinds


def test_strafing_needs_all_three_bursts_and_is_not_defensive():
    match = Match([plane()], [ground(y=500)])
    assert match.refusal(run(bursts=2)).rule == "9.2"
    assert match.refusal(run(bursts=0, defensive=True)).rule == "6.4"


@pytest.mark.parametrize("named", [UNIT, "blue-g1", "nobody"])
def test_naming_an_unspotted_friendly_or_unknown_unit_is_no_strafing_order(named):
    match = Match([plane(level=10), ground(y=300)], [ground(y=300)], visibility=BLIND)
    assert match.refusal(run(strafe=named, bursts=1)) is None
    assert not match.play(run(strafe=named)).of("strafe")


def test_the_strip_includes_its_very_edge():
    # At 30 degrees, 700 cm east and 298 cm north is exactly 15 feet to the right.
    match = Match([plane("p-51d", level=10, facing=1)], [ground(x=200, y=346, count=2)])
    match.stage(UNIT, x_cm=20_000, y_cm=34_600).stage("red-g2", x_cm=20_700, y_cm=34_898)
    assert len(match.play(run()).of("strafe-attack")) == 2


def test_a_turret_that_strafes_takes_no_aim_at_an_aircraft_in_reach():
    turret = plane(card(crew=2, guns=[guns(arc=ALL_ROUND)]), level=10)
    _, events = strafed(ground(y=100), plane(y=100, level=10), attacker=turret, order=run(0, 0))
    assert (len(events.of("strafe")), events.of("burst")) == (1, [])
