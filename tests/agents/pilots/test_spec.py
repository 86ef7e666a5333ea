from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.pilots.spec import PilotKind, PilotSpec, assign_seats, parse_spec, split_team


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot").mkdir()
    for name in ("c++.py", "a.safetensors", "bot/bot.toml"):
        Path(name).touch()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Pursuit ", PilotSpec(PilotKind.BUILT_IN, "pursuit")),
        ("a.safetensors", PilotSpec(PilotKind.POLICY, "a.safetensors", Path("a.safetensors"))),
        ("c++.py", PilotSpec(PilotKind.PYTHON, "c++.py", Path("c++.py"))),
        ("c++.py:Ace", PilotSpec(PilotKind.PYTHON, "c++.py:Ace", Path("c++.py"), "Ace")),
        ("exec: sh bot.py", PilotSpec(PilotKind.COMMAND, "exec: sh bot.py", command="sh bot.py")),
        ("bot", PilotSpec(PilotKind.FOLDER, "bot", Path("bot"))),
        ("bot/bot.toml", PilotSpec(PilotKind.FOLDER, "bot/bot.toml", Path("bot"))),
    ],
)
def test_each_form_of_spec_is_parsed(text, expected):
    assert parse_spec(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "unknown pilot ''"),
        ("persuit", "unknown pilot 'persuit'.* one of random, pursuit"),
        ("gone.py:Ace", "'gone.py' does not exist"),
        ("gone.safetensors", "does not exist"),
        ("exec:", "needs a command"),
        ("exec:sh 'open", "is not a command"),
        ("exec:no-such-program", "there is no program"),
    ],
)
def test_a_bad_spec_is_named(text, message):
    with pytest.raises(PilotError, match=message):
        parse_spec(text)


@pytest.mark.parametrize(
    "specs",
    [
        ["random", "c++.py:Ace", "bot"],
        ["exec:sh -c 'a+random'", "a.safetensors"],
        ["exec:g++ bot.cc", "exec:sh"],
    ],
)
def test_a_team_is_split_only_between_its_pilots(specs):
    assert split_team("+".join(specs)) == specs


def test_the_last_pilot_takes_the_seats_left_over():
    assert assign_seats(["a", "b"], ["red-1", "red-2", "red-3"]) == {"red-1": "a", "red-2": "b", "red-3": "b"}
    assert assign_seats(["a", "b"], ["red-1"]) == {"red-1": "a"}
