"""What compiled code writes fits the schema, and has the plain encoder's values, in both encodings."""

import json
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from furball import load_scenario, scenario_names
from furball.patch import make_patch
from furball.protocol import Delta, Snapshot
from tests.core.random_matches import turns
from tests.core.serialize.plain_encoder import plain_log, plain_view

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/protocol.schema.json").read_text("utf-8"))
CODECS = {"json": msgspec.json, "msgpack": msgspec.msgpack}


def assert_same(encoded, plain, codec):
    """Compare as sorted JSON, in which 1, 1.0 and true differ."""
    assert json.dumps(codec.decode(codec.encode(encoded)), sort_keys=True) == json.dumps(
        plain, sort_keys=True
    )


def assert_serialized_plainly(games):
    before = {}
    for game in games:
        log, now = plain_log(game), {team: plain_view(game, team) for team in (*game.teams, None)}
        patches = {team: make_patch(before[team], view) for team, view in now.items() if before}
        for encoding, codec in CODECS.items():
            assert_same(game.encoded_log(encoding), log, codec)
            for team, view in now.items():
                needed = 2 ** len(game.teams) - 1 if team is None else 1 << game.teams.index(team)
                heard = [event for audience, event in log if audience & needed == needed]
                assert_same(game.encoded_view(team, encoding), view, codec)
                assert_same(game.encoded_events(team, encoding), heard, codec)
                if patches:
                    assert_same(game.encoded_patch(team, encoding), patches[team], codec)
            if patches:
                assert_same(
                    game.encoded_patches(encoding), {team: patches[team] for team in game.teams}, codec
                )
        assert not before or game.copy().view_data(None, before_last_turn=True) == before[None]
        before = now


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_random_matches_are_serialized_as_the_plain_encoder_would(seed):
    assert_serialized_plainly(turns(seed))


@pytest.mark.parametrize("name", scenario_names())
def test_each_scenario_is_too(name):
    assert_serialized_plainly(turns(2, load_scenario(name), most=6))


def test_names_that_are_long_or_need_escapes_and_far_off_places_are_too():
    jets = load_scenario("jets")
    teams = [
        replace(team, name=name, aircraft=[replace(one, x_m=x_m, level=900) for one in team.aircraft])
        for team, name, x_m in zip(jets.teams, ("🔴" * 24, 'a"b\\c'), (-40_000, -39_000), strict=True)
    ]
    assert_serialized_plainly(turns(1, replace(jets, teams=teams, arena_radius_m=50_000), most=4))


@pytest.mark.parametrize("name", ["jets", "strafe"])
def test_snapshots_and_deltas_fit_the_published_schema(name):
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for game in turns(5, load_scenario(name), most=3):
        team, envelope = game.teams[0], {"match": "1-a", "turn": game.turn}
        events = game.encoded_events(team, "json")
        messages = [Snapshot(**envelope, view=game.encoded_view(team, "json"), events=events, commitment="c")]
        if game.turn > 1:
            messages.append(Delta(**envelope, patch=game.encoded_patch(team, "json"), events=events))
        for message in messages:
            validator.validate(json.loads(msgspec.json.encode(message)))
