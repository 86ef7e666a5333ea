import pytest

from furball import protocol as wire
from furball_server.encoding import Encoder

both_codecs = pytest.mark.parametrize("codec", [wire.MSGPACK, wire.JSON], ids=lambda codec: codec.name)


def decoded(codec, encoded):
    return [wire.parse_reply(codec.decode(frame)[0]) for frame in encoded]


@both_codecs
@pytest.mark.parametrize(
    ("kind", "fields"),
    [(wire.Delta, {"patch": {"turn": 2}}), (wire.Snapshot, {"view": {}, "commitment": "c"})],
)
def test_events_that_overflow_a_frame_go_ahead_in_order(codec, kind, fields):
    events = [{"kind": "burst", "amount": number, "detail": "x" * 100} for number in range(2_000)]
    encoded = Encoder().encode(kind(id=4, match="m", seat="s", turn=2, events=events, **fields), codec)
    *ahead, last = decoded(codec, encoded)
    assert max(map(len, encoded)) <= wire.MAX_FRAME_BYTES
    assert {(type(part), part.id, part.match, part.seat) for part in ahead} == {(wire.Events, None, "m", "s")}
    assert [event for part in (*ahead, last) for event in part.events] == events
    assert (type(last), last.id) == (kind, 4)


def test_seats_that_share_a_turn_each_get_their_own_message():
    encoder, patch = Encoder(), {"turn": 2}
    flight, burst = [{"kind": "flight"}], [{"kind": "burst"}]
    for codec in (wire.MSGPACK, wire.JSON):
        for seat, events in zip("abcdefg", (flight, [], flight, burst, flight, [], burst), strict=True):
            delta = wire.Delta(match="m", seat=seat, turn=2, patch=patch, events=events)
            assert decoded(codec, encoder.encode(delta, codec)) == [delta]
