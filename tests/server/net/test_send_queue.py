import pytest

from furball import protocol as wire
from furball.game import straight_on
from furball.patch import apply_patch
from furball_server.effects import Peer
from furball_server.net.send_queue import encode_reply
from tests.server.lobby_harness import LobbyHarness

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
    encoded = encode_reply(kind(id=4, match="m", seat="s", turn=2, events=events, **fields), codec)
    *ahead, last = decoded(codec, encoded)
    assert max(map(len, encoded)) <= wire.MAX_FRAME_BYTES
    assert {(type(part), part.id, part.match, part.seat) for part in ahead} == {(wire.Events, None, "m", "s")}
    assert [event for part in (*ahead, last) for event in part.events] == events
    assert (type(last), last.id) == (kind, 4)


def test_those_who_share_a_turn_each_get_it_in_their_own_codec_and_with_events_only_if_wanted():
    harness = LobbyHarness()
    options = [
        {"codec": codec, "wants_events": wanted}
        for codec in (wire.MSGPACK, wire.JSON)
        for wanted in (True, False)
    ]
    watchers = [Peer(**one) for one in options * 2]
    for peer in watchers:
        harness.ask(peer, "watch")
    seats = {
        seat: harness.seated(seat, codec=codec)
        for seat, codec in (("blue-1", wire.MSGPACK), ("red-1", wire.JSON))
    }
    for seat, peer in seats.items():
        order = straight_on(harness.game.view(seat)).to_data()
        harness.ask(peer, "order", seat=seat, turn=1, order=order)
    sides = dict.fromkeys(watchers) | {peer: harness.game.team_of(seat) for seat, peer in seats.items()}
    for peer, side in sides.items():
        *_, snapshot, delta = [one for one in harness.received[peer] if one["type"] in ("snapshot", "delta")]
        assert harness.game.event_data(side)
        assert delta["events"] == (harness.game.event_data(side) if peer.wants_events else [])
        assert apply_patch(snapshot["view"], delta["patch"]).items() >= harness.game.view_data(side).items()
