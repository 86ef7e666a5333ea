import base64
import gzip
import json
import re

import pytest

from furball import Circle, Line, Replay, ReplayError, Text, load_replay, verify_replay
from furball.replay.file_format import with_sketches
from furball.replay.text import describe_turns
from furball_clients.replay_page import to_html
from tests.core.replay.recorded_matches import DUEL, SKETCHED, entries_of, packed

BLUE = {"blue-1": {1: [Line([[0, -900], [0, 0]], "green"), Circle(0, 0, 200, "purple")]}}
RED = {"red-1": {2: [Text(0, 300, "</script><b>[red]é", "yellow")]}}


def unpacked_page(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'id="packed"[^>]*>([^<]+)', page)[1])))


def test_the_golden_replay_has_each_teams_sketches():
    replay = load_replay(SKETCHED)
    verify_replay(replay)
    assert [replay.sketches(team) for team in ("blue", "red", None)] == [BLUE, RED, BLUE | RED]


def test_sketches_change_nothing_else_and_none_leave_no_trace(tmp_path):
    plain = DUEL.read_bytes()
    assert with_sketches(plain, {}) == plain
    assert "sketches" not in unpacked_page(to_html(Replay(plain)))["replay"]
    (made := tmp_path / "made.furball").write_bytes(with_sketches(plain, BLUE | RED))
    *entries, ending = entries_of(made)
    assert ending.pop("sketches") == entries_of(SKETCHED)[-1]["sketches"]
    assert [*entries, ending] == entries_of(DUEL)


def test_one_teams_page_and_text_hold_only_its_sketches():
    replay = load_replay(SKETCHED)
    for team in replay.teams:
        ending = json.loads(unpacked_page(to_html(replay, team))["replay"].splitlines()[-1])
        assert list(ending["sketches"]) == [f"{team}-1"]
    shown = [
        "notes for turn 2: </script>" in "".join(describe_turns(replay, team, [1])) for team in replay.teams
    ]
    assert shown == [False, True]


def test_an_edited_sketch_is_refused_or_shown_as_text():
    entries = entries_of(SKETCHED)
    (shape,) = entries[-1]["sketches"]["red-1"]["2"]
    shape["text"] = "\x1b[2J"
    assert "turn 2: \ufffd[2J" in "".join(describe_turns(Replay(packed(entries)), None, [1]))
    shape["x_m"] = 1e300
    with pytest.raises(ReplayError, match="x_m"):
        Replay(packed(entries))
