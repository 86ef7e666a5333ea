"""The game goes on whatever a bot does, and the report says why."""

import pytest
from msgspec.structs import replace

from furball import Replay, load_scenario, verify_replay
from furball.narration import describe_result
from furball.replay.resimulate import replay_from_orders
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.referee import Referee
from tests.agents.bots.helpers import DUEL, LONG_LIMITS, SECRET, TURNS, bot_spec, duel, faults, one_duel

SHORT_LIMITS = {"turn_seconds": 0.5, "bank_seconds": 0}


@pytest.fixture(scope="module")
def clean():
    return one_duel(bot_spec())


@pytest.mark.parametrize("behaviour", ["noise", "huge", "nested", "flood", "stale"])
def test_the_protocol_stays_in_step(behaviour, clean):
    report = one_duel(bot_spec(behaviour), stderr_kib=2)
    assert (report.faults, report.orders, report.result) == ([], clean.orders, clean.result)
    kept = report.stderr["blue-1"]
    assert len(kept) < 2100
    assert "\x1b" not in kept


def test_a_flood_keeps_its_start_and_its_end():
    kept = one_duel(bot_spec("flood 1"), stderr_kib=1).stderr["blue-1"]
    assert (kept[:6], kept[-5:], "bytes left out" in kept) == ("first\n", "\nlast", True)


@pytest.mark.parametrize(
    ("behaviour", "words"), [("illegal", "rule"), ("misspelt", "`burst`"), ("no-echo", 'repeat "turn": 2')]
)
def test_after_an_illegal_order_the_aircraft_flies_straight_without_firing(behaviour, words):
    report = one_duel(bot_spec(f"{behaviour} 2"))
    assert faults(report) == [("blue-1", 2, "illegal-order")]
    assert words in report.faults[0].message
    assert '"code":"illegal-order"' in report.stderr["blue-1"]
    flown = [(turn["blue-1"].legs[0].turn, turn["blue-1"].bursts) for turn in report.orders[:3]]
    assert flown == [(1, None), (0, 0), (1, None)]
    assert report.result.turns == TURNS


def test_an_answer_that_comes_a_turn_late_is_one_fault_and_is_never_flown():
    report = one_duel(bot_spec("late 2"), **SHORT_LIMITS)
    assert faults(report) == [("blue-1", 2, "timeout")]
    assert [turn["blue-1"].legs[0].turn for turn in report.orders] == [1, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("behaviour", "words"), [("crash", "status 1; it last wrote: out of ideas"), ("segfault", "")]
)
def test_a_crash_forfeits_and_the_bot_is_started_again(behaviour, words):
    with Referee(LONG_LIMITS) as referee:
        first, second = (duel(referee, bot_spec(f"{behaviour} 2")) for _ in range(2))
    assert faults(first) == faults(second) == [("blue-1", turn, "crash") for turn in (2, 3, 4)]
    assert words in first.faults[0].message
    assert (first.result.winner, first.result.reason, first.forfeited) == ("red", "forfeit", ["blue"])


@pytest.mark.parametrize(("red", "winner"), [("random", "red"), (bot_spec("illegal"), None)])
def test_a_forfeits_replay_verifies_and_names_the_same_winner(red, winner):
    report = one_duel(bot_spec("illegal"), red)
    replay = Replay(replay_from_orders(DUEL, SECRET, report.orders, report.forfeited))
    verify_replay(replay)
    assert replay.result == report.result
    assert (replay.result.winner, replay.turns) == (winner, 2)
    assert "by forfeit" in describe_result(replay.result)


def test_an_entrant_on_two_teams_cannot_win_by_its_own_forfeit():
    scenario = load_scenario("furball")
    bad, good = load_entrant(f"{bot_spec('illegal')}+random"), load_entrant("random")
    entrants = dict(zip((team.name for team in scenario.teams), (bad, bad, good, good), strict=True))
    with Referee(LONG_LIMITS) as referee:
        report = referee.play(scenario, entrants, SECRET, 0)
    assert entrants[report.result.winner] is good
    assert (
        Replay(replay_from_orders(scenario, SECRET, report.orders, report.forfeited)).result == report.result
    )


@pytest.mark.slow
def test_a_bot_that_never_reads_blocks_nothing():
    report = one_duel(bot_spec("never-read"))
    assert "does not read its standard input" in report.faults[0].message
    assert report.result.winner == "red"


def test_a_bot_of_another_protocol_is_told_apart():
    assert "speaks line protocol 2" in one_duel(bot_spec("protocol-2")).faults[0].message


@pytest.mark.slow
@pytest.mark.parametrize("behaviour", ["hang", "endless-output"])
def test_a_stuck_bot_forfeits_and_costs_the_other_nothing(behaviour):
    report = one_duel(bot_spec(behaviour), bot_spec("echo"), **SHORT_LIMITS)
    assert faults(report) == [("blue-1", turn, "timeout") for turn in (1, 2, 3)]
    assert report.result.winner == "red"


@pytest.mark.slow
def test_bots_think_at_once(tmp_path):
    """Each waits for a sign that the other has been asked too."""
    script = tmp_path / "meet.sh"
    script.write_text(
        f"""cd {tmp_path}; read start; echo '{{"type": "ready"}}'; read turn; touch $1
        until [ -e $2 ]; do sleep 0.02; done
        echo '{{"type": "order", "turn": 1, "order": {{"legs": [{{"forward": 30}}]}}}}'; cat >/dev/null"""
    )
    with Referee(replace(LONG_LIMITS, turn_seconds=5, bank_seconds=0, sandbox=False)) as referee:
        specs = f"exec:sh {script} a b", f"exec:sh {script} b a"
        assert duel(referee, *specs, scenario=replace(DUEL, turn_limit=1)).faults == []


@pytest.mark.slow
def test_the_bank_covers_a_slow_turn():
    report = one_duel(bot_spec("slow 2"), turn_seconds=0.05, bank_seconds=300)
    assert report.faults == []
    assert report.slowest_seconds["blue-1"] > 0.05


@pytest.mark.slow
def test_loading_has_an_allowance_of_its_own():
    assert one_duel(bot_spec("slow-start 8"), **SHORT_LIMITS).faults == []
    report = one_duel(bot_spec("slow-start 100"), startup_seconds=0.3)
    assert faults(report)[0] == ("blue-1", 0, "timeout")
    assert report.result.reason == "forfeit"
