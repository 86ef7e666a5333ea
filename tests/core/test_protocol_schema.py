import json
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from furball import Order, View
from furball.patch import apply_patch
from furball.plain_data import to_plain
from furball.protocol import JSON, MSGPACK, parse_reply, parse_request
from furball.protocol.codec import REPLY_TYPES, REQUEST_TYPES
from furball_cli import main
from tests.schema import SCHEMA_FILE, validator

ROOT = Path(__file__).parents[2]
GOLDEN = Path(__file__).parent / "golden"
STALE = "run `make protocol`"


def golden(codec=JSON):
    """One array frame with every type of message. Never rewrite it: a new type gets a file of its own."""
    files = sorted(GOLDEN.glob(f"frames-*.{codec.name}"))
    return [message for file in files for message in codec.decode(file.read_bytes())]


def first(kind):
    return next(message for message in golden() if message["type"] == kind)


def test_the_published_schema_is_what_the_command_prints(capsys):
    assert main(["protocol", "schema"]) == 0
    schema = json.loads(capsys.readouterr().out)
    assert schema == json.loads(SCHEMA_FILE.read_text("utf-8")), STALE
    Draft202012Validator.check_schema(schema)


def test_the_javascript_clients_types_are_current():
    declarations = runpy.run_path(str(ROOT / "tools/protocol_types.py"))["declarations"]()
    assert declarations == (ROOT / "clients/furball_clients/web/net/protocol.d.ts").read_text("utf-8"), STALE


def test_golden_frames_hold_every_type_and_say_the_same_in_both_encodings():
    assert golden(JSON) == golden(MSGPACK)
    assert {message["type"] for message in golden()} == REQUEST_TYPES.keys() | REPLY_TYPES.keys()


@pytest.mark.parametrize("codec", [JSON, MSGPACK], ids=lambda codec: codec.name)
def test_golden_frames_are_read_and_written_again_with_nothing_lost(codec):
    for message in golden(codec):
        parsed = (parse_request if message["type"] in REQUEST_TYPES else parse_reply)(message)
        assert codec.decode(codec.encode(parsed)) == [message]
        if "order" in message:
            assert json.loads(json.dumps(Order.from_data(message["order"]).to_data())) == message["order"]


@pytest.mark.parametrize("codec", [JSON, MSGPACK], ids=lambda codec: codec.name)
def test_golden_requests_decode_straight_to_what_parsing_gives(codec):
    requests = [message for message in golden(codec) if message["type"] in REQUEST_TYPES]
    assert codec.load_requests(codec.encode(requests)) == [parse_request(message) for message in requests]


def test_a_golden_snapshot_and_delta_still_make_a_view():
    delta = first("delta")
    data = apply_patch(first("snapshot")["view"], delta["patch"])
    view = View.from_data(data, delta["events"])
    assert json.loads(json.dumps(to_plain(view))) == data | {"events": delta["events"]}


def test_golden_frames_fit_the_schema():
    validator(closed=True).validate(golden())


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("hello", {"type": "howdy"}),
        ("join", {"match": None}),
        ("join", {"token": "short"}),
        ("chat", {"to": "enemy"}),
        ("order", {"turn": 1.5}),
        ("order", {"order": {"legs": None}}),
        ("order", {"order": {"legs": [{"forwards": 40}]}}),
        ("order", {"order": {"aim": "wings"}}),
        ("snapshot", {"view": {"teams": None}}),
        ("snapshot", {"view": {"aircraft": {"blue-1": {"level": "high"}}}}),
        ("snapshot", {"order": {"burst": 3}}),
        ("delta", {"patch": {"aircraft": {"blue-1": {"hp": "full"}}}}),
        ("delta", {"events": [{"impulse": 1}]}),
        ("delta", {"events": [{"kind": "flight", "impulse": 1, "path": [[0, 0, 100]]}]}),
        ("previewed", {"preview": {"stalls": 1}}),
    ],
)
def test_a_bad_frame_does_not_fit(kind, change):
    assert validator().is_valid(first(kind))
    assert not validator().is_valid(apply_patch(first(kind), change))


def test_only_what_can_go_from_a_view_may_be_null_and_only_in_a_patch():
    assert validator("ViewPatch").is_valid({"aircraft": {"red-1": None, "red-2": {"edge_over": None}}})
    assert not validator("ViewPatch").is_valid({"turn": None})
    assert not validator("View").is_valid(first("snapshot")["view"] | {"winner": None})
