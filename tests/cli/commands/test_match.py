import json

import pytest

from furball_cli import main

BOT = """
from furball import Leg, Order

class Circler:
    def start(self, seat, seed):
        print("starting", seat)

    def order(self, view):
        return {order}

    def finish(self, result):
        print("finished after", result.turns)
"""


@pytest.fixture
def bot(tmp_path):
    def write(order="Order(legs=[Leg(forward=25, turn=2)])", name="bot.py"):
        (tmp_path / name).write_text(BOT.format(order=order))
        return str(tmp_path / name)

    return write


def run(capsys, *arguments):
    status = main(["match", *arguments])
    return status, *capsys.readouterr()


def test_the_same_seed_gives_the_same_result(capsys):
    results = [run(capsys, "pursuit", "pursuit", "--seed", seed, "--json")[1] for seed in "112"]
    assert results[0] == results[1] != results[2]
    assert set(json.loads(results[0])) == {"winner", "reason", "turns"}


@pytest.mark.parametrize("suffix", [":Circler", ""])
def test_a_python_pilot_flies_and_its_prints_stay_out_of_the_result(capsys, bot, suffix):
    status, out, err = run(capsys, f"pursuit+{bot()}{suffix}", "random", "--seed", "1", "--json")
    assert status == 0
    assert "starting blue-2" in err
    assert "starting blue-1" not in err
    assert f"finished after {json.loads(out)['turns']}" in err


def test_a_plus_sign_in_a_file_name_is_not_a_team(capsys, bot):
    status, _, err = run(capsys, bot(name="c++.py") + ":Circler", "random", "--scenario", "duel")
    assert (status, "starting blue-1" in err) == (0, True)


def test_narration_tells_every_turn(capsys):
    _, out, err = run(capsys, "pursuit", "pursuit", "--seed", "1", "--narrate", "--json")
    assert err.count("Turn ") == json.loads(out)["turns"]
    assert "against AC" in err


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("Order(legs=[Leg(forward=104)])", "104 points ordered, 102 available (rule 3.1)"),
        (
            "1 / 0",
            "the pilot of blue-1 failed on turn 1: ZeroDivisionError: division by zero (bot.py, line 9)",
        ),
        ("None", "order() returned NoneType, not an Order"),
        ("(", "failed to load: SyntaxError"),
    ],
)
def test_a_broken_pilot_is_one_clear_line(capsys, bot, order, cause):
    status, out, err = run(capsys, bot(order), "pursuit", "--scenario", "duel")
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pursuit", "persuit"], "unknown pilot 'persuit'"),
        (["pursuit", "missing.py:Bot"], "'missing.py' does not exist"),
        (["pursuit"], "needs a pilot for each of blue, red"),
        (["random+random+random", "random"], "names 3 pilots for only blue-1, blue-2"),
        (["random", "random", "--scenario", "picnic"], "unknown scenario 'picnic'"),
        (["random", "random", "--seed", "many"], "--seed"),
    ],
)
def test_bad_arguments_are_one_clear_line(capsys, arguments, cause):
    status, out, err = run(capsys, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
