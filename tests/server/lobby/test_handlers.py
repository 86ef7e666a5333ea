"""The handler table."""

import pytest

from furball.protocol.codec import REQUEST_TYPES
from furball_server import Settings
from furball_server.effects import Peer
from furball_server.lobby.lobby import Lobby
from tests.server.lobby_harness import LobbyHarness, MemoryJournal, token_of

HANDLERS = Lobby(Settings(), MemoryJournal()).handlers
FIELDS = {"seat": "blue-1", "to": "red-1", "pilot": "random", "turn": 999, "order": {}}


def test_every_type_of_request_has_a_handler():
    assert set(HANDLERS) == set(REQUEST_TYPES.values()), "add it to the table in lobby/handlers.py"


@pytest.mark.parametrize("tag", REQUEST_TYPES)
def test_a_handler_has_states_exactly_if_its_request_names_a_match(tag):
    request_type = REQUEST_TYPES[tag]
    assert bool(HANDLERS[request_type].states) == ("match" in request_type.__struct_fields__)


@pytest.mark.parametrize(
    ("state", "tags", "code"),
    [
        ("waiting", ["order", "preview", "pause"], "not-started"),
        ("playing", ["move"], "already-started"),
        ("waiting", ["rematch"], "not-over"),
        ("playing", ["rematch"], "not-over"),
        ("over", ["order", "preview", "move", "fill", "kick", "pause"], "match-over"),
    ],
)
def test_a_request_in_the_wrong_state_is_refused_by_name(state, tags, code):
    harness = LobbyHarness()
    blue = harness.seated("blue-1")
    if state != "waiting":
        harness.start()
    if state == "over":
        harness.play_out()
    answers = [harness.ask(blue, tag, token=harness.created["token"], **FIELDS) for tag in tags]
    assert [answer["code"] for answer in answers] == [code] * len(tags)


def test_the_wrong_sender_is_named_before_the_wrong_state():
    harness = LobbyHarness()
    codes = [
        harness.ask(Peer(), tag, token=token_of("guess"), **FIELDS)["code"] for tag in ("order", "pause")
    ]
    assert codes == ["wrong-seat", "wrong-token"]
