"""What an exported page holds. tests/browser/test_replay_viewer.py opens it."""

import base64
import gzip
import json
import re
from html.parser import HTMLParser

import pytest

from furball import Replay, load_replay
from furball.patch import apply_patch
from furball_cli import main
from furball_clients.replay_page import to_html
from tests.core.replay.recorded_matches import RADIO, RAID, entries_of, packed


def contents_of(page):
    text = re.search(rb'id="packed"[^>]*>([^<]*)<', page)[1]
    return json.loads(gzip.decompress(base64.b64decode(text)))


def tags_of(page):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(page.decode())
    return tags


@pytest.mark.parametrize("team", ["blue", "red", "pirates"])
def test_a_teams_page_holds_its_views_and_events_and_the_result_and_no_more(team):
    replay = load_replay(RAID)
    header, *turns, ending = map(json.loads, contents_of(to_html(replay, team))["replay"].splitlines())
    assert header.keys() == {"format", "pilots", "views", "events"}
    assert ending == {"result": entries_of(RAID)[-1]["result"]}
    document = {}
    for entry, known in zip([header, *turns], replay.views(team), strict=True):
        assert entry is header or entry.keys() == {"patches", "events", "pilots"}
        ((side, patch),) = entry.get("views", entry.get("patches")).items()
        document = apply_patch(document, patch)
        assert side == team
        assert known.from_data(document, [event for _, event in entry["events"]]) == known
        assert {audience for audience, _ in entry["events"]} <= {1 << known.teams[team].index}


def test_a_teams_page_holds_no_other_teams_commands():
    replay = load_replay(RADIO)
    blue, everyone = (contents_of(to_html(replay, team))["replay"] for team in ("blue", None))
    assert json.loads(blue.splitlines()[4])["commands"].keys() == {"blue-2"}
    assert json.loads(everyone.splitlines()[4])["commands"].keys() == {"blue-2", "red-1"}
    assert "break-off" not in blue


def test_markup_in_a_replay_adds_nothing_to_the_page():
    entries = entries_of(RAID)
    markup = "</title></script><!--<script><img src=x>{style}"
    entries[0]["pilots"]["blue-1"] = markup
    for view in entries[0]["views"].values():
        view["scenario"] = markup
    assert tags_of(to_html(Replay(packed(entries)))) == tags_of(to_html(load_replay(RAID)))


def test_a_page_carries_no_code_for_the_network_and_imports_nothing_that_it_lacks():
    modules = contents_of(to_html(load_replay(RAID)))["modules"]
    code = "".join(piece for module in modules for piece in module if isinstance(piece, str))
    assert "class Plot" in code
    assert not re.search(r'WebSocket|\bfetch\(|(from|import) ?\(?"\.', code)


def test_the_command_writes_the_page_and_names_an_unknown_team(tmp_path, capsys):
    export = ["replay", "export", str(RAID), "--html", str(out := tmp_path / "raid.html"), "--team"]
    assert main([*export, "green"]) == 2
    assert "the teams are blue, red, pirates" in capsys.readouterr().err
    assert not out.exists()
    assert main([*export, "red"]) == 0
    assert out.read_bytes() == to_html(load_replay(RAID), "red")
