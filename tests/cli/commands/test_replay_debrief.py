import json
import shlex
import sys

import pytest
from msgspec.structs import replace

from furball import Game, Recorder, load_scenario
from furball.debrief import Debrief
from furball_agents.sim.run_match import play_match, seat_pilots
from furball_cli import main
from furball_cli.bench.tournament import BOT
from tests.core.replay.recorded_matches import DUEL

COUNTING_BOT = """
from furball import Leg, Order

class Bot:
    def start(self, seat, seed):
        self.turns = []

    def order(self, view):
        print("thinking")
        self.turns.append(view.turn)
        return Order(legs=[Leg(forward=30 + sum(self.turns))])
"""


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    game = Game(replace(load_scenario("duel"), turn_limit=3), 4)
    recorder, path = Recorder(game, {"blue-1": "Ada"}), tmp_path_factory.mktemp("debrief") / "a.furball"
    play_match(game, seat_pilots(game.scenario, ["random", "pursuit"]), recorder.record)
    recorder.save(path)
    return str(path)


def rerun(replay, pilot, *flags, turn=3, seat="blue-1"):
    return main(["replay", "rerun", replay, "--turn", str(turn), "--seat", seat, "--pilot", pilot, *flags])


def test_the_text_and_the_json_of_one_seat_agree(replay, capsys):
    assert main(["replay", "debrief", replay, "--seat", "blue-1", "--json"]) == 0
    debrief = Debrief.from_json(capsys.readouterr().out.encode())
    assert main(["replay", "debrief", replay, "--seat", "blue-1"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert list(debrief.seats) == ["blue-1"] and "blue-1 (Ada): 3 orders" in text
    assert debrief.teams["blue"].summary in text and debrief.seats["blue-1"].key_turns[0].reason in text


def test_the_same_pilot_gives_the_same_order_again(replay, capsys):
    assert rerun(replay, "random") == 0
    assert capsys.readouterr().out.startswith("In turn 3, as blue-1, random gives the same order.")


def test_a_pilot_with_a_memory_first_sees_the_earlier_turns(replay, capsys, tmp_path):
    (tmp_path / "bot.py").write_text(COUNTING_BOT)
    assert rerun(replay, f"{tmp_path / 'bot.py'}:Bot", "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert report["new"]["flown"]["order"] == {"legs": [{"forward": 36}]} != report["old"]["flown"]["order"]


def test_a_pilot_that_raises_is_named_and_its_words_stay_text(replay, capsys, tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def order(self, view): raise ValueError('\\x1b[2J')")
    assert rerun(replay, f"{tmp_path / 'bot.py'}:Bot") == 2
    said = capsys.readouterr().err
    assert "blue-1 failed on turn 1: ValueError" in said and "\x1b" not in said


def test_a_process_bot_is_rerun(replay, capsys):
    assert rerun(replay, f"exec:{shlex.join([sys.executable, '-S', str(BOT), '0'])}") == 0
    assert "New:    straight" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"turn": 0}, "there is no turn 0: give 1 to 3"),
        ({"seat": "blue"}, "unknown seat 'blue': the seats are blue-1, red-1"),
        ({"pilot": "nobody"}, "nobody"),
    ],
)
def test_a_bad_rerun_says_why(replay, capsys, changes, why):
    assert rerun(replay, **{"pilot": "pursuit"} | changes) == 2
    assert why in capsys.readouterr().err


def test_a_seat_that_owed_no_order_cannot_be_rerun(capsys):
    assert rerun(str(DUEL), "pursuit", turn=15) == 2
    assert "owed no order in turn 15: the nearest turn in which it gave one is 13" in capsys.readouterr().err


def test_an_unknown_seat_is_refused(replay, capsys):
    assert main(["replay", "debrief", replay, "--seat", ""]) == 2
    assert "the seats are blue-1, red-1" in capsys.readouterr().err
