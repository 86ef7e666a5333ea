"""Messages to bytes. A turn that is too big for a frame is split."""

from msgspec import Raw
from msgspec.structs import replace

from furball.protocol import MAX_FRAME_BYTES, Codec, Delta, Events, Reply, Snapshot
from furball.protocol.codec import runs

ENVELOPE_BYTES = 1024  # more than an `events` message needs around its events


def encode(message: Reply, codec: Codec) -> list[bytes]:
    encoded = codec.encode(message)
    if len(encoded) > MAX_FRAME_BYTES and isinstance(message, Delta | Snapshot):
        return _split(message, codec)
    return [encoded]


def _split(message: Delta | Snapshot, codec: Codec) -> list[bytes]:
    """The events go ahead in messages of their own."""
    envelope = Events(match=message.match, seat=message.seat, turn=message.turn, events=[])
    parts = runs(map(codec.encode, message.events), MAX_FRAME_BYTES - ENVELOPE_BYTES)
    ahead = [replace(envelope, events=Raw(codec.array(part))) for part in parts]
    return [codec.encode(part) for part in (*ahead, replace(message, events=[]))]
