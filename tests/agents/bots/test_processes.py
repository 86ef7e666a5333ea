"""What a bot can see, and that it does not outlive its runner."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import psutil
import pytest
from msgspec.structs import replace

from furball import Game, PilotError
from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.referee import Referee
from tests.agents.bots.flying import DUEL, PATIENT, SECRET, duel, eventually, faults, one_duel, rogue

ROOT = Path(__file__).parents[3]
GOLDEN = Path(__file__).with_name("golden") / "lines-1.jsonl"
slow = pytest.mark.slow

PILOT = """
import os
from furball import Game, Leg, Order, preview

class Ace:
    def order(self, view):
        print('{"type": "order", "turn": %d, "order": {}}' % view.turn)
        os.write(1, b"from a library")
        order = Order(legs=[Leg(forward=view.me.min_speed)])
        ahead = Game.from_view(view, seed=1)
        ahead.step(dict.fromkeys(ahead.awaiting, order))
        print(os.getpid(), preview(view, order).speed, ahead.turn - view.turn)
        return order
"""


def heard(report):
    return [json.loads(line) for line in report.stderr["blue-1"].splitlines()]


def spied(report):
    return json.loads(report.stderr["blue-1"])


def test_a_bot_gets_its_seats_view_in_the_protocols_shapes_and_no_more():
    report, game = one_duel(rogue("tell"), stderr_kib=256), Game(DUEL, secret=SECRET)
    definitions = json.loads((ROOT / "docs/protocol.schema.json").read_text())["$defs"]
    turns = [message for message in heard(report) if message["type"] == "turn"]
    for message, orders in zip(turns, report.orders, strict=True):
        assert message["view"] == game.view_data("blue") | {"seat": "blue-1"}
        assert message["events"] == json.loads(json.dumps(game.event_data("blue")))
        game.step(orders)
    jsonschema.validate(turns[-1]["view"], {"$defs": definitions, "$ref": "#/$defs/View"})
    assert SECRET.hex() not in report.stderr["blue-1"]


def test_the_lines_of_protocol_1_keep_their_fields():
    with Referee(replace(PATIENT, stderr_kib=256)) as referee:
        games = [duel(referee, rogue("tell"), scenario=replace(DUEL, turn_limit=1)) for _ in range(2)]
    sent = {message["type"]: message for report in games for message in heard(report)}
    golden = [json.loads(line) for line in GOLDEN.read_text().splitlines()]
    assert [message["type"] for message in golden] == ["start", "turn", "previewed", "error", "result"]
    for message in golden:
        assert {key: type(sent[message["type"]].get(key)) for key in message} == {
            key: type(value) for key, value in message.items()
        }


def test_a_bot_inherits_no_seed_or_token(monkeypatch):
    for name in ("FURBALL_SEED", "FURBALL_TOKEN", "SEED"):
        monkeypatch.setenv(name, "987654321987")
    report = one_duel(rogue("spy 1"))
    assert "PATH" in spied(report)["env"]
    assert "987654321987" not in report.stderr["blue-1"]


def test_a_bot_stays_alive_between_games_but_never_flies_both_legs():
    with Referee(PATIENT) as referee:
        pids = [spied(duel(referee, rogue("spy 1"), leg=leg))["pid"] for leg in (0, 1, 0, 1)]
    assert pids[0] == pids[2] != pids[1] == pids[3]
    assert not any(map(psutil.pid_exists, pids))


@slow
def test_a_python_pilot_prints_previews_and_plays_forward_in_its_own_process(tmp_path):
    (tmp_path / "ace.py").write_text(PILOT)
    report = one_duel(f"{tmp_path}/ace.py:Ace")
    pid, speed, turns_ahead = report.stderr["blue-1"].splitlines()[-1].removeprefix("from a library").split()
    assert (report.faults, speed, turns_ahead) == ([], "22", "1")
    assert int(pid) != psutil.Process().pid


@slow
def test_a_broken_python_pilot_is_explained(tmp_path):
    (tmp_path / "typo.py").write_text("import nothing_of_the_kind")
    (tmp_path / "raiser.py").write_text("class P:\n    def order(self, view):\n        return 1 / 0")
    with Referee(PATIENT) as referee:
        with pytest.raises(PilotError, match=r"nothing_of_the_kind.*line 1"):
            referee.try_out(load_entrant(f"{tmp_path}/typo.py"))
        report = duel(referee, f"{tmp_path}/raiser.py")
    assert faults(report)[0] == ("blue-1", 1, "crash")
    assert "ZeroDivisionError" in report.faults[0].message


@pytest.fixture
def wrapped(tmp_path):
    """A bot behind a shell, beside one grandchild and one orphan in a session of its own."""
    pids, detach = tmp_path / "pids", "import os, time; os.setsid(); time.sleep(100)"

    def spec(vice):
        (tmp_path / "wrapper.sh").write_text(
            f"""trap '' TERM INT HUP
            sleep 100 & echo $! $$ >>{pids}
            ({sys.executable} -S -c '{detach}' & echo $! >>{pids})
            {rogue(vice).removeprefix("exec:")}; sleep 100"""
        )
        return f"exec:sh {tmp_path}/wrapper.sh"

    spec.pids = lambda: [int(pid) for pid in pids.read_text().split()] if pids.exists() else []
    return spec


@pytest.mark.parametrize("vice", ["none", pytest.param("hang", marks=slow)])
def test_grandchildren_are_gone_after_a_finish_or_a_timeout(wrapped, vice):
    one_duel(wrapped(vice), turn_seconds=0.3, bank_seconds=0)
    assert [psutil.pid_exists(pid) for pid in wrapped.pids()] == [False] * 3


@slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_grandchildren_are_gone_after_the_runner_is_stopped(wrapped, ending):
    command = [sys.executable, "-m", "furball_cli", "bot", "check", wrapped("slow-start 1000")]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as runner:
        try:
            eventually(lambda: len(wrapped.pids()) == 3, seconds=200)
            assert all(map(psutil.pid_exists, wrapped.pids()))
        finally:
            runner.send_signal(ending)
    eventually(lambda: not any(map(psutil.pid_exists, wrapped.pids())), seconds=20)
