import re
from pathlib import Path

import msgpack
import pytest

from furball import protocol as wire
from furball.protocol import JSON, MAX_FRAME_BYTES, MSGPACK, ErrorCode, Refusal
from furball.protocol.codec import REPLY_TYPES, REQUEST_TYPES, InvalidRequest

PARTS = [wire.Limits, wire.ScenarioInfo, wire.MatchInfo, wire.SeatInfo, wire.StandingInfo]

both_codecs = pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)


def test_an_order_has_these_bytes_in_each_codec():
    order = wire.SubmitOrder(id=7, match="1-a", seat="red-1", turn=2, order={"legs": [{"forward": 40}]})
    text = b'{"type":"order","match":"1-a","seat":"red-1","turn":2,"order":{"legs":[{"forward":40}]},"id":7}'
    assert JSON.decode(JSON.encode(order)) == JSON.decode(text) == [msgpack.unpackb(MSGPACK.encode(order))]
    assert wire.parse_request(JSON.decode(text)[0]) == order


def test_a_draw_says_that_its_winner_is_null():
    ended = wire.Ended(
        match="1-a", winner=None, reason="turn-limit", turns=3, scores={}, fates={}, secret="00"
    )
    assert b'"winner":null' in JSON.encode(ended)
    assert b"seat" not in JSON.encode(ended)


def test_whole_floats_count_as_integers():
    request = wire.parse_request(
        {"type": "order", "id": 3.0, "match": "m", "seat": "s", "turn": 2.0, "order": {}}
    )
    assert (type(request.id), type(request.turn), request.turn) == (int, int, 2)


def test_clients_pass_over_later_types_and_fields():
    assert wire.parse_reply({"type": "weather"}) is None
    assert wire.parse_reply({"type": "started", "match": "m", "wind": 3}) == wire.Started(match="m")


@both_codecs
@pytest.mark.parametrize(("count", "size"), [(2_500, 1), (100, 5_000)])
def test_batches_keep_their_order_and_the_frame_limits(codec, count, size):
    messages = [wire.Started(id=number, match="m" * size) for number in range(count)]
    frames = list(codec.frames(map(codec.encode, messages)))
    assert 1 < len(frames) < 12
    assert max(map(len, frames)) <= MAX_FRAME_BYTES < 60 * 1024
    assert [wire.parse_reply(data) for frame in frames for data in codec.decode(frame)] == messages


@pytest.mark.parametrize(
    ("codec", "frame"),
    [
        (JSON, b""),
        (JSON, b'{"type":'),
        (JSON, b'"\xff"'),
        (JSON, b"[" * 50_000),
        (JSON, b"[" + b"0," * 1_000 + b"0]"),
        (MSGPACK, b"\xc1"),
        (MSGPACK, b"\x91" * 50_000),
        (MSGPACK, b"\xdd\xff\xff\xff\xff"),
        (MSGPACK, b"\x81\x90\x00"),
        (MSGPACK, '{"type":"list"}'),
    ],
    ids=range(10),
)
def test_a_broken_frame_is_refused(codec, frame):
    for decode in (codec.decode, codec.decode_requests):
        with pytest.raises(Refusal) as refused:
            decode(frame)
        assert refused.value.code == "bad-frame"


@both_codecs
def test_a_frame_of_too_many_valid_requests_is_refused(codec):
    with pytest.raises(Refusal, match="1001 messages"):
        codec.decode_requests(codec.encode([wire.ListMatches()] * 1_001))


@both_codecs
def test_a_frame_is_decoded_to_requests_and_one_bad_message_spoils_no_other(codec):
    join = wire.Join(id=1, match="m")
    assert codec.decode_requests(codec.encode(join)) == codec.decode_requests(codec.encode([join])) == [join]
    frame = [join, {"type": "join", "id": 2, "match": 5, "seat": "s"}, {"type": "ladder", "offset": 3.0}]
    first, invalid, last = codec.decode_requests(codec.encode(frame))
    assert (first, type(invalid), last) == (join, InvalidRequest, wire.AskLadder(offset=3))
    error = invalid.refusal.reply_to(invalid)
    assert (error.code, error.id, error.match, error.seat) == ("bad-message", 2, None, "s")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (5, "`type`"),
        ({"type": ["list"]}, "`type`"),
        ({"type": "join"}, "`match`"),
        ({"type": "create", "turn_seconds": float("nan")}, "turn_seconds"),
        ({"type": "order", "match": "m", "seat": "s", "turn": 1.5, "order": {}}, "turn"),
        ({"type": "list", "id": 2**60}, "id"),
    ],
)
def test_a_malformed_message_is_refused_by_name(data, words):
    with pytest.raises(Refusal, match=words) as refused:
        wire.parse_request(data)
    assert refused.value.code == "bad-message"


def test_the_reference_names_every_message_field_and_code():
    reference = (Path(__file__).parents[2] / "docs/reference/protocol.md").read_text("utf-8")
    for tag, kind in (REQUEST_TYPES | REPLY_TYPES).items():
        row = "".join(re.findall(rf"^\| `{tag}[ `].*", reference, re.MULTILINE))
        assert set(kind.__struct_fields__) - set(re.findall(r"\w+", row)) <= {"id"}, tag
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", reference))))
    for kind in PARTS:
        assert set(kind.__struct_fields__) <= quoted, kind.__name__
    assert [code for code in ErrorCode if f"`{code}`" not in reference] == []
