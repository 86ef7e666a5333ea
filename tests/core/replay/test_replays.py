import gzip
import re
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from furball import (
    RULES_VERSION,
    FurballError,
    Game,
    Recorder,
    Replay,
    ReplayError,
    load_replay,
    load_scenario,
    verify_replay,
)
from furball.files import write_atomically
from furball.game import straight_on
from furball.limits import MAX_TURN_LIMIT
from furball.replay import file_format
from furball.replay.acmi import to_acmi
from furball.replay.file_format import MAX_ENTRY_BYTES, MAX_REPLAY_BYTES, MIB
from furball.replay.text import describe_turns
from tests.core.replay.recorded_matches import DUEL, GOLDEN, RADIO, RAID, edited, entries_of, packed, record
from tests.core.rules.staged_match import ALL_ROUND, card, fly, ground, guns, plane, scenario


@pytest.mark.parametrize("path", [DUEL, RAID, RADIO], ids=lambda path: path.stem)
def test_golden_replays_open_show_and_verify(path):
    replay = load_replay(path)
    for team in (None, *replay.teams):
        told = list(describe_turns(replay, team, range(replay.turns + 1)))
        assert told[-2].startswith(f"Turn {replay.turns} of {replay.turns}")
        assert f"after {replay.turns} turns" in told[-1]
    verify_replay(replay)


def test_the_golden_raid_has_three_teams_missiles_and_ground_attack():
    replay = load_replay(RAID)
    assert replay.teams == ["blue", "red", "pirates"]
    kinds = {event.kind for view in replay.views() for event in view.events}
    assert kinds >= {"missile-flight", "ground-fire", "strafe-attack", "lost"}
    assert any(view.missiles for view in replay.views())


def test_each_side_is_shown_what_it_saw_in_play_and_all_sides_see_everything():
    seen = []

    def watch(game):
        seen.append({game.team_of(seat): replace(game.view(seat), seat=None) for seat in game.seats})

    raid = replace(load_scenario(GOLDEN / "raid.toml"), visibility=-4)
    replay = Replay(record(raid, 5, watch=watch).to_bytes())
    assert [{team: replay.view(turn, team) for team in replay.teams} for turn in range(len(seen))] == seen
    assert len(seen[0]["blue"].aircraft) < len(raid.seats)
    for everything, sides in zip(replay.views(), seen, strict=True):
        assert list(everything.aircraft) == raid.seats
        assert all(one.rounds is not None for one in everything.aircraft.values())
        for side in sides.values():
            assert side.missiles.keys() <= everything.missiles.keys()
            assert all(event in everything.events for event in side.events)


def test_the_same_match_gives_the_same_file():
    assert record(load_scenario("duel"), 3).to_bytes() == record(load_scenario("duel"), 3).to_bytes()


def test_a_recorder_refuses_to_make_a_replay_with_a_hole_or_no_end():
    game = Game(load_scenario("duel"), 1)
    recorder = Recorder(game)
    orders = {seat: straight_on(game.view(seat)) for seat in game.awaiting}
    game.step(orders)
    with pytest.raises(ReplayError, match="lack that of blue-1, red-1"):
        recorder.record({})
    recorder.record(orders)
    with pytest.raises(ReplayError, match="turn 2 is due, not 1"):
        recorder.record(orders)
    with pytest.raises(ReplayError, match="no replay until"):
        recorder.to_bytes()
    with pytest.raises(ReplayError, match="starts before turn 1"):
        Recorder(game)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            (3, "patches", "blue", "aircraft", "blue-1", "hp", 1),
            "turn 3 differs: views.blue.aircraft.blue-1.hp is 1 ",
        ),
        ((2, "events", 0, 1, "amount", 77), "turn 2 differs: events[0].amount is 77 in the replay"),
        ((2, "events", 0, 0, 0), "turn 2 differs: events[0].audience is 0"),
        ((2, "events", []), "turn 2 differs: events[0] is absent in the replay"),
        ((1, "orders", "red-1", "legs", [{"forward": 41}]), "turn 1 differs"),
        ((2, "orders", "red-1", "legs", [{"forward": 999}]), "turn 2 cannot be played again"),
        ((2, "orders", "red-1", "warp", 9), "turn 2 cannot be played again: malformed order"),
        ((2, "orders", {}), "turn 2 differs: seats with orders"),
        ((0, "scenario", "turn_limit", 59), "the start differs: views.blue.turn_limit"),
        ((0, "scenario", "turn_limit", -1), "scenario cannot be played"),
        ((0, "rules_version", RULES_VERSION + 1), f"under rules version {RULES_VERSION + 1}"),
        ((0, "commitment", "0" * 64), "does not fit the commitment"),
        ((-1, "secret", "00" * 16), "does not fit the commitment"),
        ((-1, "secret", "dice"), "not hexadecimal"),
        ((-1, "result", "fates", {}), "the ending differs: result.fates.blue-1 is absent"),
    ],
)
def test_an_edit_that_still_opens_is_named_by_verify(edit, message):
    replay = Replay(edited(DUEL, *edit))
    assert to_acmi(replay)
    with pytest.raises(ReplayError, match=re.escape(message)):
        verify_replay(replay)


BAD_FILES = {
    "empty": (lambda: b"", "not a Furball replay"),
    "text": (lambda: b"name = 'Duel'", "not a Furball replay"),
    "other-gzip": (lambda: gzip.compress(b"\xff\x00"), "not a Furball replay"),
    "other-json": (lambda: packed([{"type": "log", "format": 1}]), "not a Furball replay"),
    "nested": (lambda: gzip.compress(b'{"a":' + b"[" * 100_000), "not a Furball replay"),
    "cut": (lambda: DUEL.read_bytes()[:2000], "cut off"),
    "cut-checksum": (lambda: DUEL.read_bytes()[:-3], "cut off"),
    "no-ending": (lambda: packed(entries_of(DUEL)[:-1]), "cut off"),
    "overwritten": (lambda: DUEL.read_bytes()[:-8] + bytes(8), "damaged"),
    "newer": (lambda: packed([{"type": "furball-replay", "format": 99}]), "format 99, newer"),
    "big": (lambda: DUEL.read_bytes() + bytes(MAX_REPLAY_BYTES), "limit of 64 MiB"),
    "unpacks-big": (lambda: gzip.compress(bytes(MIB)) * 100, "unpacked, it is over the limit of 64 MiB"),
    "unpacks-huge": (lambda: gzip.compress(bytes(MIB)) * 10_000, "line 1 is over the limit"),
    "many-lines": (lambda: gzip.compress(b"\n" * MIB) * 10_000, "over 1002 lines"),
    "long-line": (lambda: edited(DUEL, 1, "note", "x" * MAX_ENTRY_BYTES), "line 2 is over the limit"),
    "twice": (lambda: packed(entries_of(DUEL) + entries_of(DUEL)[-1:]), "goes on after its ending"),
    "skipped": (lambda: edited(DUEL, 2, "turn", 3), "turn 3 follows turn 1"),
    "wrong-type": (lambda: edited(DUEL, 2, "orders", 5), "line 3: Expected `object`"),
    "no-patch": (lambda: edited(DUEL, 2, "patches", {}), "a patch for each team"),
    "winner": (lambda: edited(DUEL, -1, "result", "winner", "green"), "result does not fit"),
    "view": (lambda: edited(DUEL, 2, "patches", "red", "cards", None), "turn 2: .* `cards`"),
    "facing": (
        lambda: edited(DUEL, 0, "views", "red", "aircraft", "red-1", "facing", 12),
        "impossible place",
    ),
    "far": (lambda: edited(DUEL, 0, "views", "red", "aircraft", "red-1", "x_m", 1e300), "impossible place"),
    "card": (lambda: edited(DUEL, 0, "views", "red", "aircraft", "red-1", "card", "ufo"), "unknown card"),
    "index": (lambda: edited(DUEL, 0, "views", "red", "teams", "red", "index", -1), "team number -1"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_gets_one_line_that_names_it_and_the_cause(fault, tmp_path):
    make, message = BAD_FILES[fault]
    (path := tmp_path / "bad.furball").write_bytes(make())
    with pytest.raises(ReplayError, match=rf"\A.*bad\.furball: .*{message}.*\Z"):
        load_replay(path)


def test_a_replay_past_the_small_size_opens_unless_it_packs_too_well_or_has_too_many_values(monkeypatch):
    def with_note(note):
        return Replay(edited(DUEL, 1, "note", note))

    monkeypatch.setattr(file_format, "SMALL_UNPACKED_BYTES", 1_000)
    monkeypatch.setattr(file_format, "MAX_VALUES", 20_000)
    verify_replay(with_note('\\",[{' * 20_000))  # marks in a text are not values
    with pytest.raises(ReplayError, match="limit of 20,000 values"):
        with_note(["\\", [[]] * 20_000])
    with pytest.raises(ReplayError, match="for a file of its size"):
        with_note("x" * 4 * MIB)


def test_the_heaviest_turns_fit_the_limits_a_thousand_times_over():
    cards = card(crew=10, hp=10_000, guns=[guns(rounds=100_000, arc=ALL_ROUND)] * 9)
    sturdy = {"armour_class": 12, "hp": 10_000, "guns": {"count": 1, "calibre": "rifle", "attack_bonus": 0}}
    heavy = scenario([plane(cards, level=2, count=16, spacing_m=0)], [ground(sturdy, count=32, spacing_m=0)])
    teams = [replace(team, name=mark * 24) for team, mark in zip(heavy.teams, "🔵🔴", strict=True)]
    game = Game(replace(heavy, turn_limit=1, teams=tuple(teams)), 1)
    recorder = Recorder(game)
    recorder.play(dict.fromkeys(game.seats, fly(bursts=3, strafe="🔴" * 24 + "-g1")))
    line, packed_bytes = recorder.line, len(recorder.to_bytes())
    assert file_format.SMALL_UNPACKED_BYTES < len(line) * MAX_TURN_LIMIT < file_format.MAX_UNPACKED_BYTES
    assert sum(map(line.count, b",[{")) * MAX_TURN_LIMIT < file_format.MAX_VALUES
    assert len(line) / file_format.MAX_PACKING_RATIO < packed_bytes < MAX_REPLAY_BYTES / MAX_TURN_LIMIT


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "old.furball").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(FurballError, match="no space left"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_showing_and_exporting_never_load_the_rules(tmp_path):
    program = f"""
import sys, furball.replay.gif
from furball_cli import main
assert main(["replay", "show", {str(RAID)!r}]) == 0
assert main(["replay", "export", {str(RAID)!r}, "--json", "j", "--acmi", "a"]) == 0
assert not {{"numba", "furball.rules"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs/reference/replays.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "Result(" in capsys.readouterr().out
