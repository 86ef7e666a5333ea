"""`furball bench fairness` misses no request and reports truly. No test here judges a speed."""

import json

import psutil
import pytest

from furball import protocol as wire
from furball.protocol.codec import REQUEST_TYPES
from furball_cli import main
from furball_cli.bench import fairness
from furball_cli.bench.floods import run, samples
from furball_server.http.routes import Route


def test_every_request_and_route_has_a_flood():
    assert set(run.all_floods()) >= {*REQUEST_TYPES, *(route.value for route in Route)}


def test_a_request_or_route_with_no_sample_stops_the_benchmark(monkeypatch, capsys):
    monkeypatch.delitem(samples.REQUEST_SAMPLES, wire.Peek)
    monkeypatch.delitem(samples.ROUTE_SAMPLES, Route.HEALTH)
    assert main(["bench", "fairness"]) != 0
    assert "no flood sends Peek, /healthz" in capsys.readouterr().err


def test_an_unknown_flood_is_refused(capsys):
    assert main(["bench", "fairness", "--only", "wach"]) != 0
    assert "no flood is called 'wach'" in capsys.readouterr().err


@pytest.mark.slow
def test_floods_run_on_real_servers_and_a_missed_target_gives_status_1(monkeypatch, capsys):
    monkeypatch.setattr(run, "TURNS", 3)
    monkeypatch.setattr(fairness, "TARGET_P99_MS", 0)
    before = {child for child in psutil.Process().children() if "serve" in child.cmdline()}
    with pytest.raises(SystemExit, match="1"):
        main(["bench", "fairness", "--seconds", "0.3", "--only", "watch", "--only", "/replays/", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["missed"] == list(report["floods"]) == ["watch", "/replays/"]
    for figures in report["floods"].values():
        assert figures["refused"] == 0 < figures["median_ms"] <= figures["p99_ms"] <= figures["worst_ms"]
    assert {child for child in psutil.Process().children() if "serve" in child.cmdline()} == before
