import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from furball import Event, Game, Result, Roll, load_scenario
from furball.narration import (
    SENTENCES,
    deciding_rule,
    describe_event,
    describe_result,
    describe_roll,
    in_brief,
    is_routine,
)

DOCUMENTED_KINDS = re.findall(
    r"^\| `([a-z-]+)` \| (?:unit|team)",
    (Path(__file__).parents[2] / "docs/reference/events.md").read_text(),
    re.M,
)
HIT = Roll(
    dice="1d20",
    value=14,
    modifiers={"attack-bonus": 3, "linked-guns": 3},
    at_least=15,
    basis={"armour": 13, "speed": 2},
    outcome="success",
)


def test_every_documented_kind_has_words_of_its_own():
    assert len(DOCUMENTED_KINDS) > 40
    assert {key.partition(":")[0] for key in SENTENCES.events} == set(DOCUMENTED_KINDS)
    for kind in DOCUMENTED_KINDS:
        event = Event(kind=kind, impulse=1, unit="a-1", target="b-1", team="a", missile="m1", amount=2)
        assert describe_event(event) != f"a-1: {kind.replace('-', ' ')}"


def test_a_kind_from_a_later_version_is_named():
    assert describe_event(Event(kind="hailstorm", impulse=1, unit="a-1")) == "a-1: hailstorm"


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"kind": "lost", "detail": "left-arena"}, "a-1 is lost: it left the arena"),
        ({"kind": "lost", "detail": "crashed"}, "a-1 is lost: crashed"),
        ({"kind": "bail-out", "roll": HIT}, "a-1's pilot bails out"),
        ({"kind": "bail-out", "roll": replace(HIT, outcome="catastrophe")}, "a-1's pilot cannot get out"),
        ({"kind": "bail-out", "crew_member": 2}, "a-1's crew member 2 tries to bail out"),
        ({"kind": "airframe-stress", "amount": 0}, "a-1's airframe bears the Gs"),
    ],
)
def test_the_detail_the_outcome_or_the_amount_chooses_the_sentence(fields, sentence):
    assert describe_event(Event(impulse=1, unit="a-1", **fields)).partition(" (")[0] == sentence


def test_a_burst_explains_its_roll():
    burst = Event(kind="burst", impulse=3, unit="blue-1", target="red-1", amount=240, crew_member=1, roll=HIT)
    assert describe_event(burst) == "blue-1 fires at red-1 from 240 m (14 + 6 against AC 15: hit)"
    assert describe_event(burst, itemised=True).endswith(
        "(14 + 6 [attack bonus +3, linked guns +3] against AC 15 [armour +13, speed +2]: hit)"
    )


@pytest.mark.parametrize(
    ("roll", "attack", "words"),
    [
        (
            Roll(dice="1d20", value=20, modifiers={"range": -8}, at_least=15, outcome="success"),
            True,
            "20 − 8 against AC 15: natural 20, hit",
        ),
        (
            Roll(dice="1d20", value=19, at_most=5, difficulty="formidable", second=9, outcome="catastrophe"),
            False,
            "19 on 1d20, needs 5 or less, formidable, then 9: catastrophe",
        ),
        (Roll(dice="2d6", value=7, modifiers={"linked-guns": 3}), False, "7 + 3 on 2d6"),
    ],
)
def test_a_roll_is_described(roll, attack, words):
    assert describe_roll(roll, attack=attack) == words


def test_stress_is_routine_unless_it_does_damage():
    assert is_routine(Event(kind="airframe-stress", impulse=11, unit="a-1", amount=0))
    assert not is_routine(Event(kind="airframe-stress", impulse=11, unit="a-1", amount=1))


def test_a_short_log_merges_neighbouring_events():
    stress = Roll(dice="1d6", value=1, at_least=3, outcome="failure")
    events = [
        *(Event(kind="airframe-stress", impulse=11, unit="a-1", amount=hp, roll=stress) for hp in (1, 0, 1)),
        Event(kind="airframe-stress", impulse=11, unit="a-2", amount=1),
        Event(kind="wound", impulse=11, unit="a-2", crew_member=1, amount=3, detail="fire"),
        Event(kind="wound", impulse=11, unit="a-2", crew_member=2, amount=6, detail="fire"),
        Event(kind="crew-killed", impulse=11, unit="a-2", crew_member=2),
        *(Event(kind="spotted", impulse=11, unit=unit, team="a") for unit in ("b-1", "b-2", "b-3")),
        Event(kind="spotted", impulse=11, unit="a-1", team="b"),
    ]
    assert [describe_event(event) for event in in_brief(events)] == [
        "The Gs cost a-1's airframe 2 hit points",
        "The Gs cost a-2's airframe 1 hit point",
        "a-2's pilot takes 3 damage from fire",
        "a-2's crew member 2 is killed by fire",
        "Team a spots b-1, b-2, b-3",
        "Team b spots a-1",
    ]


def test_results_name_the_winner_and_the_way():
    won = Result(winner="blue", reason="zone", turns=12)
    drawn = Result(winner=None, reason="turn-limit", turns=1, scores={"blue": 100, "red": 100})
    assert describe_result(won) == "Team blue wins by holding the zone after 12 turns"
    assert describe_result(drawn) == "A draw at the turn limit after 1 turn: blue 100, red 100"


def test_control_characters_in_names_are_replaced():
    assert describe_event(Event(kind="stall", impulse=0, unit="\x1b[2J{x}\n")) == "�[2J{x}� stalls"


def test_a_winner_with_the_lower_score_is_explained():
    view = Game(load_scenario("strafe"), 1).view(None)
    held = Result(winner="red", reason="turn-limit", turns=60, scores={"blue": 100, "red": 0})
    assert describe_result(held).endswith("after 60 turns, with its objective still standing")
    assert "the only team with an objective still standing wins" in deciding_rule(held, view)
    view = Game(load_scenario("furball"), 1).view(None)
    assert "ten control points" in deciding_rule(Result(winner="red", reason="zone", turns=12), view)
    assert "highest score wins:" in deciding_rule(Result(winner="red", reason="turn-limit", turns=60), view)
    assert deciding_rule(Result(winner=None, reason="abandoned", turns=3), view) is None
