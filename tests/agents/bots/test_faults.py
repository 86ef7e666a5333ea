"""The game goes on whatever a bot does, and the report says why."""

import pytest
from msgspec.structs import replace

from furball import Replay, load_scenario, verify_replay
from furball.narration import describe_result
from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.referee import Referee
from furball_agents.bots.report import replay_of
from tests.agents.bots.flying import DUEL, PATIENT, SECRET, TURNS, duel, faults, one_duel, rogue

slow = pytest.mark.slow
HASTY = {"turn_seconds": 0.5, "bank_seconds": 0}


@pytest.fixture(scope="module")
def clean():
    return one_duel(rogue())


@pytest.mark.parametrize("vice", ["noise", "huge", "nested", "flood", "stale"])
def test_the_protocol_stays_in_step(vice, clean):
    report = one_duel(rogue(vice), stderr_kib=2)
    assert (report.faults, report.orders, report.result) == ([], clean.orders, clean.result)
    kept = report.stderr["blue-1"]
    assert len(kept) < 2100
    assert "\x1b" not in kept


def test_a_flood_keeps_its_start_and_its_end():
    kept = one_duel(rogue("flood 1"), stderr_kib=1).stderr["blue-1"]
    assert (kept[:6], kept[-5:], "bytes left out" in kept) == ("first\n", "\nlast", True)


@pytest.mark.parametrize(
    ("vice", "words"), [("illegal", "rule"), ("misspelt", "`burst`"), ("no-echo", 'repeat "turn": 2')]
)
def test_after_an_illegal_order_the_aircraft_flies_straight_without_firing(vice, words):
    report = one_duel(rogue(f"{vice} 2"))
    assert faults(report) == [("blue-1", 2, "illegal-order")]
    assert words in report.faults[0].message
    assert '"code":"illegal-order"' in report.stderr["blue-1"]
    flown = [(turn["blue-1"].legs[0].turn, turn["blue-1"].bursts) for turn in report.orders[:3]]
    assert flown == [(1, None), (0, 0), (1, None)]
    assert report.result.turns == TURNS


def test_an_answer_that_comes_a_turn_late_is_one_fault_and_is_never_flown():
    report = one_duel(rogue("late 2"), **HASTY)
    assert faults(report) == [("blue-1", 2, "timeout")]
    assert [turn["blue-1"].legs[0].turn for turn in report.orders] == [1, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("vice", "words"), [("crash", "status 1; it last wrote: out of ideas"), ("segfault", "")]
)
def test_a_crash_forfeits_and_the_bot_is_started_again(vice, words):
    with Referee(PATIENT) as referee:
        first, second = (duel(referee, rogue(f"{vice} 2")) for _ in range(2))
    assert faults(first) == faults(second) == [("blue-1", turn, "crash") for turn in (2, 3, 4)]
    assert words in first.faults[0].message
    assert (first.result.winner, first.result.reason, first.forfeited) == ("red", "forfeit", ["blue"])


@pytest.mark.parametrize(("red", "winner"), [("random", "red"), (rogue("illegal"), None)])
def test_a_forfeits_replay_verifies_and_names_the_same_winner(red, winner):
    report = one_duel(rogue("illegal"), red)
    replay = Replay(replay_of(DUEL, SECRET, report.orders, report.forfeited))
    verify_replay(replay)
    assert replay.result == report.result
    assert (replay.result.winner, replay.turns) == (winner, 2)
    assert "by forfeit" in describe_result(replay.result)


def test_an_entrant_on_two_teams_cannot_win_by_its_own_forfeit():
    scenario = load_scenario("furball")
    bad, good = load_entrant(f"{rogue('illegal')}+random"), load_entrant("random")
    entrants = dict(zip((team.name for team in scenario.teams), (bad, bad, good, good), strict=True))
    with Referee(PATIENT) as referee:
        report = referee.play(scenario, entrants, SECRET, 0)
    assert entrants[report.result.winner] is good
    assert Replay(replay_of(scenario, SECRET, report.orders, report.forfeited)).result == report.result


def test_a_bot_that_leaves_after_each_game_makes_no_fault():
    with Referee(PATIENT) as referee:
        assert [duel(referee, rogue("one-game")).faults for _ in range(2)] == [[], []]


@slow
def test_a_bot_that_never_reads_blocks_nothing():
    report = one_duel(rogue("deaf"))
    assert "does not read its standard input" in report.faults[0].message
    assert report.result.winner == "red"


def test_a_bot_of_another_protocol_is_told_apart():
    assert "speaks line protocol 2" in one_duel(rogue("future")).faults[0].message


@slow
@pytest.mark.parametrize("vice", ["hang", "babble"])
def test_a_stuck_bot_forfeits_and_costs_the_other_nothing(vice):
    report = one_duel(rogue(vice), rogue("tell"), **HASTY)
    assert faults(report) == [("blue-1", turn, "timeout") for turn in (1, 2, 3)]
    assert report.result.winner == "red"


@slow
def test_bots_think_at_once(tmp_path):
    """Each waits for a sign that the other has been asked too."""
    script = tmp_path / "meet.sh"
    script.write_text(
        f"""cd {tmp_path}; read start; echo '{{"type": "ready"}}'; read turn; touch $1
        until [ -e $2 ]; do sleep 0.02; done
        echo '{{"type": "order", "turn": 1, "order": {{"legs": [{{"forward": 30}}]}}}}'; cat >/dev/null"""
    )
    with Referee(replace(PATIENT, turn_seconds=5, bank_seconds=0)) as referee:
        specs = f"exec:sh {script} a b", f"exec:sh {script} b a"
        assert duel(referee, *specs, scenario=replace(DUEL, turn_limit=1)).faults == []


@slow
def test_the_bank_covers_slow_turns_until_it_is_spent():
    report = one_duel(rogue("dawdle"), turn_seconds=0.05, bank_seconds=0.8)
    assert faults(report)[0] == ("blue-1", 3, "timeout")


@slow
def test_loading_has_an_allowance_of_its_own():
    assert one_duel(rogue("slow-start 8"), **HASTY).faults == []
    report = one_duel(rogue("slow-start 100"), startup_seconds=0.3)
    assert faults(report)[0] == ("blue-1", 0, "timeout")
    assert report.result.reason == "forfeit"


@slow
def test_the_memory_cap_counts_the_bots_children():
    report = one_duel(rogue("hog 2"), memory_mib=100)
    assert faults(report)[0] == ("blue-1", 2, "memory")
    assert "100 MiB" in report.faults[0].message
