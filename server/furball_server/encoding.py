"""Messages to bytes: a side's turn is encoded at most twice however many get it, and split if too big."""

from msgspec import Raw
from msgspec.structs import replace

from furball.protocol import MAX_FRAME_BYTES, Codec, Delta, Events, Reply, Snapshot
from furball.protocol.codec import runs

ENVELOPE_BYTES = 1024  # more than an `events` message needs around its events


class Encoder:
    """Good for one outbox, which keeps alive the patches that it remembers by identity."""

    def __init__(self) -> None:
        self._turns: dict[tuple[Codec, int, int], dict[str, Raw]] = {}

    def encode(self, message: Reply, codec: Codec) -> list[bytes]:
        encoded = codec.encode(self._shared(message, codec) if isinstance(message, Delta) else message)
        if len(encoded) > MAX_FRAME_BYTES and isinstance(message, Delta | Snapshot):
            return _split(message, codec)
        return [encoded]

    def _shared(self, delta: Delta, codec: Codec) -> Delta:
        key = (codec, id(delta.patch), id(delta.events) if delta.events else 0)
        if key not in self._turns:
            self._turns[key] = {}
            return delta  # most turns have one reader a side, and sharing would only cost
        if not self._turns[key]:
            self._turns[key] = {
                "patch": Raw(codec.encode(delta.patch)),
                "events": Raw(codec.encode(delta.events)),
            }
        return replace(delta, **self._turns[key])


def _split(message: Delta | Snapshot, codec: Codec) -> list[bytes]:
    """The events go ahead in messages of their own."""
    envelope = Events(match=message.match, seat=message.seat, turn=message.turn, events=[])
    parts = runs(map(codec.encode, message.events), MAX_FRAME_BYTES - ENVELOPE_BYTES)
    ahead = [replace(envelope, events=Raw(codec.array(part))) for part in parts]
    return [codec.encode(part) for part in (*ahead, replace(message, events=[]))]
