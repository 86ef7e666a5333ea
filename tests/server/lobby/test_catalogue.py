"""The scenarios and pilots that a match can be made from."""

import pytest

from furball import verify_replay
from furball.scenario.load import DATA
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness

DUEL_TOML = (DATA / "scenarios" / "duel.toml").read_text()


@pytest.mark.parametrize("text", [DUEL_TOML, "\ufeff" + DUEL_TOML.replace("\n", "\r\n")])
def test_a_custom_scenario_is_played_and_survives_a_restart(text):
    harness = LobbyHarness(create={"scenario_toml": text.replace("turn_limit = 60", "turn_limit = 2")})
    harness.restart()
    assert harness.send(Peer(), "list")["matches"][0]["scenario"] == "custom: Duel"
    harness.start()
    harness.play_out()
    verify_replay(harness.replay())
    assert harness.replay().turns == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (str(DATA / "scenarios" / "duel.toml"), "not valid TOML"),
        ("", "name"),
        ("a = " + "[" * 2_000, "nested too deeply"),
        ("a = [" + "1," * 9_000 + "]", "too intricate"),
        (DUEL_TOML + "#" * 40_000, "32768 allowed"),
        (DUEL_TOML.replace("turn_limit", "turn_limt"), "turn_limt"),
        (
            DUEL_TOML.replace("turn_limit = 60", "turn_limit = 900").replace("facing", "count = 4, facing"),
            "500",
        ),
    ],
    ids=["path", "empty", "deep", "intricate", "long", "misspelt", "heavy"],
)
def test_a_bad_custom_scenario_is_refused_with_its_cause(text, words):
    error = LobbyHarness().send(Peer(), "create", scenario_toml=text)
    assert (error["code"], words in error["message"]) == ("bad-scenario", True), error


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"scenario": "core/furball/data/scenarios/duel.toml"}, "unknown-scenario"),
        ({"fill": "bot.py:Bot"}, "unknown-pilot"),
        ({"fill": {"green-1": "random"}}, "unknown-seat"),
        ({"turn_seconds": 0.001}, "bad-message"),
    ],
)
def test_a_match_is_made_only_from_what_the_server_offers(fields, code):
    harness = LobbyHarness()
    assert harness.send(Peer(), "create", **fields)["code"] == code
    assert len(harness.lobby.matches) == 1
