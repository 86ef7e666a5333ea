"""The server's benchmarks run against real server processes, and report. No test here judges a speed."""

import json

import psutil
import pytest

from furball import Game, load_scenario
from furball.dice_secret import secret_from_seed
from furball_agents.pilots.scripted.pilots import PursuitPilot
from furball_cli import main
from furball_cli.bench.server_load import bare_server, recorded_orders


def report_of(capsys, *arguments):
    before = psutil.Process().children()
    assert main(["bench", *arguments, "--json"]) == 0
    assert psutil.Process().children() == before
    return json.loads(capsys.readouterr().out)


def test_the_recorded_orders_are_those_of_pursuit_in_a_whole_match():
    game = Game(load_scenario("duel"), 3)
    for orders in recorded_orders.OrderRecorder().record(secret_from_seed(3)):
        assert orders == {seat: PursuitPilot().order(game.view(seat)) for seat in game.awaiting}
        game.step(orders)
    assert game.result


def test_the_bare_server_trades_messages_of_the_stated_sizes():
    assert [
        len(bare_server.msgpack.packb(message)) for message in (bare_server.ORDER, bare_server.STATE)
    ] == [40, 150]


@pytest.mark.parametrize(
    "arguments", ["server --duels 0", "server --seconds nan", "crowd --turn-seconds 0", "churn --matches -1"]
)
def test_a_size_out_of_range_is_refused(capsys, arguments):
    assert main(["bench", *arguments.split()]) == 2
    assert arguments.split()[1] in capsys.readouterr().err


@pytest.mark.slow
def test_server_finishes_matches_and_compares_with_the_bare_server(capsys):
    report = report_of(capsys, "server", "--duels", "4", "--seconds", "0.5")
    rates = report["turns_per_cpu_second"]
    cases = ("seats", "fleets", "tactician", "trained", "furball")
    assert report["ratios"] == {name: rates[name] / rates["bare"] for name in ("bare", *cases)}
    assert all(report["runs"][name]["matches"] > 0 for name in cases)


@pytest.mark.slow
def test_crowd_reports_its_delays(capsys):
    report = report_of(capsys, "crowd", "--duels", "10", "--turn-seconds", "0.1", "--seconds", "1")
    assert report["connections"] == 20
    assert report["turns"] > 0
    assert 0 < report["median_ms"] <= report["p99_ms"] <= report["worst_ms"]


@pytest.mark.slow
def test_churn_reads_memory_until_the_matches_are_finished(capsys):
    readings = report_of(capsys, "churn", "--matches", "30", "--duels", "3")["readings"]
    assert readings[-1]["matches"] >= 30
    assert all(reading["resident_mib"] > 0 for reading in readings)
