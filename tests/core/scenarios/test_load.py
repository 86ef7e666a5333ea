"""Scenario files as people save them, and as they get them wrong."""

import os
import tomllib
import unicodedata
from pathlib import Path

import msgspec
import pytest

from furball import Game, ScenarioError, load_scenario, scenario_names
from furball.scenario.load import scenario_from_data
from tests.core.scenarios.doc_tables import tables

GOLDEN = Path(__file__).with_name("format-1.toml")
TEXT = GOLDEN.read_text("utf-8")


@pytest.fixture
def load(tmp_path):
    def save_and_load(text):
        path = tmp_path / "mine.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_scenario(path)

    return save_and_load


def refusal(load, text):
    with pytest.raises(ScenarioError) as raised:
        load(text)
    assert str(raised.value).isprintable()
    return str(raised.value)


def keys_in(data, path=""):
    if isinstance(data, list):
        return set().union(*(keys_in(item, path) for item in data))
    if not isinstance(data, dict):
        return set()
    by_id = path.startswith("cards.") and path.count(".") == 1
    inner = (keys_in(value, f"{path}.{'ID' if by_id else key}".lstrip(".")) for key, value in data.items())
    return {(path, key) for key in data}.union(*inner)


def test_the_golden_file_loads_with_every_value_and_plays():
    loaded = load_scenario(GOLDEN)
    assert msgspec.json.decode(msgspec.json.encode(loaded)) == tomllib.loads(TEXT)
    assert Game(loaded, seed=1).seats == ["Armée-1", "Armée-2", "Armée-3", "red-1"]


def test_the_golden_file_uses_every_key():
    every = {(path, field.name) for path, table in tables() for field in table.fields}
    assert every - keys_in(tomllib.loads(TEXT)) == set()


@pytest.mark.parametrize("source", [GOLDEN, *scenario_names()], ids=lambda source: Path(source).name)
def test_checking_a_checked_scenario_changes_nothing(source):
    loaded = load_scenario(source)
    again = scenario_from_data(msgspec.json.decode(msgspec.json.encode(loaded)))
    assert msgspec.json.encode(again) == msgspec.json.encode(loaded)


SAVED = {
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "decomposed accents": unicodedata.normalize("NFD", TEXT),
    "one decomposed accent": TEXT.replace('card = "é', 'card = "e\u0301'),
    "case and spaces in a card": TEXT.replace('card = "épervier"', 'card = " ÉPERVIER\u00a0"'),
    "case in a definition": TEXT.replace("ground.half-track", 'ground." Half  Track"'),
    "crew": TEXT.replace('crew = "réserviste"', 'crew = "Réserviste "'),
    "missile": TEXT.replace("{ dart", "{ DART"),
    "words": TEXT.replace("heavy-cannon", "Heavy Cannon")
    .replace('"full"', '"FULL "')
    .replace("-25-", " 25 "),
    "spaces round a name": TEXT.replace('"red"', '" red\t"'),
    "whole floats": TEXT.replace("hp = 64", "hp = 64.0"),
    "no format": TEXT.replace("format = 1\n", ""),
    "a description on two lines": TEXT.replace('"Every key."', '"""\r\nEvery\r\nkey.\r\n"""'),
    "exactly 256 KiB": TEXT.encode().ljust(256 * 1024, b"#"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_loads_like_the_clean_one(load, how):
    assert SAVED[how] != TEXT
    assert load(SAVED[how]) == load_scenario(GOLDEN)


def test_built_in_names_and_cards_are_found_however_they_are_typed(load):
    assert load_scenario(" DUEL ") == load_scenario("duel")
    loaded = load(TEXT.replace('card = "épervier"', 'card = "Bf 109 G"'))
    assert loaded.teams[0].aircraft[0].card == "bf-109g"
    assert list(loaded.cards.aircraft) == ["bf-109g"]


def test_a_name_may_be_in_any_script(load):
    for name in ("東京\u3000航空隊", "\u0645\u06cc\u200c\u06af", "👩\u200d✈️"):
        assert load(TEXT.replace("Tempête", name)).name == name.replace("\u3000", " ")


def test_a_card_of_its_own_replaces_the_built_in_one(load):
    loaded = load(TEXT.replace('card = "épervier"', 'card = "p-51d"').replace('"épervier"', "P51D"))
    assert [card.hp for card in loaded.cards.aircraft.values()] == [64]


MISTAKES = [
    ("turn_limit", "turn_limt", "line 5: turn_limt: unknown key 'turn_limt'; did you mean 'turn_limit'?"),
    ("x_m = -300", "x = -300", "line 37: teams[2].ground[2].x: unknown key 'x'; did you mean 'x_m'?"),
    ("rounds = 400", "Rounds = 400", "line 52: cards.aircraft.épervier.guns[2].Rounds: unknown key"),
    ('{ card = "épervier"', '{ card = "p51"', "line 34: teams[2].aircraft[1].card: unknown aircraft card"),
    ('crew = "réserviste"', 'crew = "vetran"', "unknown crew card 'vetran'; did you mean 'veteran'?"),
    ('"half-track"', '"zzz"', "unknown ground card 'zzz'; the choices are soldier, truck"),
    ("{ dart", "{ dirt", "line 54: cards.aircraft.épervier.missiles.dirt: unknown missile card"),
    ('"rifle"', '"riffle"', "not 'riffle'; did you mean 'rifle'?"),
    ("level = 50\n", "", "line 21: teams[1].aircraft[1]: the key 'level' is missing"),
    (
        "facing = 1",
        "facing = 90",
        "line 27: teams[1].aircraft[1].facing: must be a whole number from 0 to 11",
    ),
    ("hp = 64", 'hp = "64"', "from 1 to 10000, not '64'"),
    ("hp = 64", "hp = true", "not true"),
    ("hp = 64", "hp = nan", "not nan"),
    ("hp = 64", "hp = 6.5", "not 6.5"),
    ("hp = 64", "hp = 64\nvisibility = 2", "put it above the first [heading]"),
    ("hp = 64", "hp = 0x" + "f" * 5000, "not a huge number"),
    ("hp = 64", "hp = ", "not valid TOML: Invalid value (at line 48"),
    ("cover = 2", "cover = 11", "must be a whole number from 0 to 10 or 'full', not 11"),
    ("[4, 8]", "[4]", "must be a list of 2, each a whole number from 1 to 12"),
    ("format = 1", "novelty = 1\nformat = 2", "line 3: format: 2 is newer than this Furball reads"),
    ("format = 1", "format = 0", "format: must be the number 1, not 0"),
    ("count = 3", "count = 16", "17 aircraft in all, 1 to 16 allowed"),
    ("count = 2, spacing_m", "count = 32, spacing_m", "33 ground units in all, 32 allowed"),
    ('"red"', '"ARMÉE"', "line 33: teams[2].name: 'ARMÉE' is already the name of team 1"),
    ('"red"', '"  "', "must be text of 1 to 24 characters"),
    ('"red"', r'"r\u001b[2J"', "holds U+001B"),
    ('"red"', r'"r\ned"', "holds U+000A"),
    ('"red"', r'"re\u200dd"', "holds U+200D"),
    ('"Every key."', r'"a\u202eb"', "holds U+202E"),
    ("ground.half-track", r'ground."a\u0007"', "cards.ground: a card's id: 'a\\x07' holds U+0007"),
    ("jitter_m", r'"\u001b"', "unknown key '\\x1b'"),
    ('name = "red"', 'name = "idle"\n[[teams]]\nname = "red"', "teams[2]: 'idle' has no aircraft and no"),
    ("min_speed = 21", "min_speed = 91", "line 44: cards.aircraft.épervier.min_speed: 91 is over top_speed"),
    ("crew = 2", "crew = 1", "so crew must be 2, not 1"),
    ("dart = 3", "dart = 5, radar = 4", "9 missiles in all, 8 allowed"),
    ("dart = 3", "dart = 1, Dart = 1", "'Dart' and 'dart' are the same card's id"),
    ("min_range_m = 300", "min_range_m = 2501", "2501 is over max_range_m, 2500"),
    ("floor = 20", "floor = 71", "line 13: zone.floor: 71 is above the zone's ceiling, 70"),
    ("radius_m = 500\n", "radius_m = 4777\n", "zone: reaches 5001 m from the centre"),
    ("level = 50", "level = 951", "951 is above the ceiling of épervier, 950"),
    ("y_m = 1500", "y_m = 4850", "teams[2].aircraft[1]: with jitter_m it can start 5003 m"),
    ("spacing_m = 80", "spacing_m = 4500", "with its formation and jitter_m it can start"),
    ("x_m = -300", "x_m = -5001", "teams[2].ground[2]: it starts 5001 m from the centre"),
    ("hp = 64", "hp = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    ("hp = 64", "a." * 5000 + "a = 1", "line 48 is nested too deeply"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES, ids=lambda text: ascii(text[:20]))
def test_a_mistake_is_refused_with_its_file_place_and_cause(load, right, wrong, message):
    said = refusal(load, TEXT.replace(right, wrong, 1))
    assert "mine.toml" in said
    assert message in said


@pytest.mark.parametrize(
    ("right", "edge"),
    [
        ("count = 3", "count = 15"),
        ("count = 2, spacing_m", "count = 31, spacing_m"),
        ("min_speed = 21", "min_speed = 90"),
        ("dart = 3", "dart = 4, radar = 4"),
        ("min_range_m = 300", "min_range_m = 2500"),
        ("floor = 20", "floor = 70"),
        ("radius_m = 500\n", "radius_m = 4776\n"),
        ("level = 50", "level = 950"),
        ("x_m = -300", "x_m = -5000"),
    ],
)
def test_a_value_right_at_its_limit_is_taken(load, right, edge):
    assert load(TEXT.replace(right, edge, 1)) != load_scenario(GOLDEN)


def test_somebody_must_fly():
    camp = {"ground": [{"card": "tank", "x_m": 0, "y_m": 0}]}
    with pytest.raises(ScenarioError, match="0 aircraft in all"):
        scenario_from_data(tomllib.loads(TEXT) | {"teams": [camp | {"name": "a"}, camp | {"name": "b"}]})


def test_what_is_not_a_small_utf8_file_is_refused(load, tmp_path):
    assert "over 256 KiB" in refusal(load, b"#" * (256 * 1024 + 1))
    assert "line 3 is not UTF-8" in refusal(load, TEXT.encode("cp1252"))
    assert "line 1 is not UTF-8" in refusal(load, TEXT.encode("utf-16"))
    assert "the key 'name' is missing" in refusal(load, "")
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe", os.devnull):
        assert "must be an ordinary file" in refusal(load_scenario, path)


def test_an_unknown_name_gets_a_suggestion():
    assert "did you mean 'dogfight'?" in refusal(load_scenario, "dogfihgt")
    for name in ("", "a\0b", "\x1b[2J"):
        assert "unknown scenario" in refusal(load_scenario, name)


def test_a_flaw_far_down_a_file_is_found_with_one_parse(load, monkeypatch):
    parsed, parse = [], tomllib.loads
    load(TEXT.encode())
    monkeypatch.setattr(tomllib, "loads", lambda text: parsed.append(text) or parse(text))
    flawed = "\n" * 100_000 + TEXT.replace("x_m = -300", "x = -300")
    assert "line 100037: teams[2].ground[2].x" in refusal(load, flawed.encode())
    assert len(parsed) == 1
