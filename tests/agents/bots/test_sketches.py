"""Sketches, from a pilot's lines or its method to the replays that may hold them."""

import base64
import json
import re
from pathlib import Path

import msgspec
import pytest

from furball import Circle, Game, Line, Replay, Text, load_replay
from furball_agents.tournament.records import FaultLog
from furball_cli import main
from tests.agents.bots.helpers import DUEL, folder_with, one_duel
from tests.agents.bots.test_simulation import TURNING, open_turn
from tests.core.replay.test_sketches import unpacked_page

GOLDEN_LOG = Path(__file__).with_name("golden") / "log-with-sketches.json"
DOT = {"type": "circle", "x_m": 1, "y_m": 2, "radius_m": 3}
BOT = """
import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "start":
        print('{"type": "ready", "protocol": 1}')
    elif turn := message.get("turn"):
        shapes = [{"type": "text", "x_m": 0, "y_m": 0, "text": sys.argv[1]}, "no shape"]
        print(json.dumps({"type": "sketch", "turn": turn, "shapes": shapes}))
        print(json.dumps({"type": "order", "turn": turn, "order": {"legs": [{"forward": 22}]}}))
"""
PILOT = """
from furball import Leg, Line, Order, Text

class Ace:
    def order(self, view):
        return Order([Leg(22, 1)])

    def sketch(self, view, order):
        order.legs.clear()
        yield Text(view.turn, 0, "here")
        if view.turn == 2:
            yield from [Line([(-1000.5, 1000.5)] * 50)] * 500
        yield 1 / (view.turn - 3) and Text(0, 0, "last")
"""


def sketch_line(**fields):
    return json.dumps({"type": "sketch", "turn": 1, "shapes": [DOT]} | fields).encode()


def sketching_bot(name):
    (folder_with(f'run = "python3 -S bot.py {name}-secret"', name) / "bot.py").write_text(BOT)
    return name


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (sketch_line(turn=0), "came after that turn's order"),
        (sketch_line(turn=None), 'does not repeat the open "turn"'),
        (sketch_line(shapes=DOT), 'has no list of "shapes"'),
        (sketch_line(shapes=[DOT | {"x_m": float("nan")}]), "JSON has no NaN"),
        (sketch_line(shapes=[DOT] * 2000), "is over 64 KiB"),
        (sketch_line(shapes=[DOT | {"colour": 1}]), "the colours are"),
        (b"{'type': 'sketch'}", "double quotes"),
    ],
    ids=range(7),
)
def test_a_bad_sketch_is_logged_and_the_order_stands(line, cause):
    session = open_turn(Game(DUEL, 1))
    order = json.dumps({"type": "order", "turn": 1, "order": TURNING}).encode()
    session.process.lines.extend([sketch_line(), line, sketch_line(), order])
    while session.waiting:
        session.advance([], 0)
    assert (session.failure, session.order.to_data(), len(session.process.sent)) == (None, TURNING, 1)
    assert session.sketch_book.by_turn == {1: [Circle(1, 2, 3)] * 2}
    (logged,) = session.process.transcript.text().splitlines()
    assert logged.startswith("[sketch] turn 1: dropped a s") and cause in logged


def check_the_python_pilots_sketches(sketches, log):
    (by_turn,) = sketches.values()
    assert by_turn[1] == [Text(1, 0, "here"), Text(0, 0, "last")]
    assert (len(by_turn[2]), type(by_turn[2][-1]), by_turn[3]) == (100, Line, [Text(3, 0, "here")])
    assert "turn 2: dropped the shapes past the limit of 100" in log
    assert "turn 3: sketch() failed: ZeroDivisionError: division by zero (ace.py, line 13)" in log


def test_match_puts_a_python_pilots_sketches_and_a_bots_in_its_replay(capsys):
    Path("ace.py").write_text(PILOT)
    assert (
        main(["match", "ace.py", sketching_bot("bo"), "--scenario", "duel", "--replay", "duel.furball"]) == 0
    )
    replay, log = load_replay("duel.furball"), capsys.readouterr().err
    check_the_python_pilots_sketches(replay.sketches("blue"), log)
    assert replay.sketches("red")["red-1"][2] == [Text(0, 0, "bo-secret")]
    assert log.count("[sketch] turn 1: dropped a shape") == 1


@pytest.mark.slow
def test_a_python_pilot_sketches_the_same_as_a_bot():
    Path("ace.py").write_text(PILOT)
    report = one_duel("ace.py")
    assert report.faults == []
    check_the_python_pilots_sketches(report.sketches, report.stderr["blue-1"])


@pytest.mark.slow
def test_a_tournament_gives_sketches_to_their_author_alone():
    def authors(data):
        return set(re.findall(r"(\w+)-secret", repr(Replay(data).sketches())))

    entrants = [sketching_bot("al"), sketching_bot("bo")]
    assert main(["tournament", *entrants, "--scenario", "duel", "--games", "2", "--out", "cup"]) == 0
    for name in entrants:
        replays = re.findall(r'base64,([^"]+)', Path(f"cup/private-pages/{name}.html").read_text())
        assert replays and all(authors(base64.b64decode(each)) == {name} for each in replays)
    for flags, expected in (([], set()), (["--sketches", "bo"], {"bo"})):
        assert main(["tournament", "replay", "cup", "1-2-1-1", "--out", "one.furball", *flags]) == 0
        assert authors(Path("one.furball").read_bytes()) == expected
    published = [unpacked_page(path.read_bytes()) for path in Path("cup/replays").iterdir()]
    assert published and not any("-secret" in page["replay"] for page in published)


def test_a_stored_log_keeps_its_sketches_and_has_no_trace_of_none():
    assert msgspec.json.decode(GOLDEN_LOG.read_bytes(), type=FaultLog).sketches == {
        "blue-1": {2: [Line([[0, 1], [2, 3.5]], "red"), Circle(1, 2, 3), Text(4, 5, "é")]}
    }
    (log := FaultLog()).add_sketches({})
    assert msgspec.json.encode(log) == b'{"faults":[],"forfeited":[],"stderr":{}}'
