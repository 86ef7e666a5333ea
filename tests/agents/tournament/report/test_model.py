import json

import msgspec
from msgspec.structs import replace

from furball import load_scenario
from furball_agents.tournament.report.model import ScenarioVersion, TournamentReport, make_report, standings
from tests.agents.tournament.report.helpers import GOLDEN, simulated_totals, small_totals


def test_a_stored_report_keeps_every_field():
    stored = (GOLDEN / "report-1.json").read_bytes()
    assert json.loads(msgspec.json.encode(msgspec.json.decode(stored, type=TournamentReport))) == json.loads(
        stored
    )


def test_an_edited_scenario_has_another_version():
    duel = load_scenario("duel")
    assert ScenarioVersion.of(duel) == ScenarioVersion.of(load_scenario("duel"))
    assert ScenarioVersion.of(duel) != ScenarioVersion.of(replace(duel, turn_limit=7))


def test_the_order_of_entrants_and_pairings_changes_nothing():
    totals = simulated_totals(list("abcde"), scenarios=("duel", "jets"))
    pairings = [replace(each, first=4 - each.first, second=4 - each.second) for each in totals.pairings]
    turned = replace(totals, entrants=totals.entrants[::-1], pairings=pairings[::-1])
    assert make_report(turned) == make_report(totals)


def test_live_standings_lack_only_the_intervals():
    assert standings(small_totals(), intervals=False) == [
        replace(each, interval=None) for each in standings(small_totals())
    ]
