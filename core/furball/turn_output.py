"""What a turn tells each team: a patch to its view, and the events that it heard."""

from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Raw, Struct

from furball.patch import Document

if TYPE_CHECKING:  # reading a replay must not load the rules
    from furball.convert.views import ViewSnapshot

# A part asked for in an encoding is a `msgspec.Raw`, which an encoder of that kind copies as it is.
Encoding = Literal["json", "msgpack"]


class EncodedEvent(Struct, gc=False):
    """An event, its audience, and each encoding of it once made. Matches share it, so do not edit `data`."""

    audience: int  # bit n is set for the nth team
    impulse: int
    data: Document
    json: Raw | None = None
    msgpack: Raw | None = None

    def encode_json(self) -> Raw:
        self.json = Raw(msgspec.json.encode(self.data))
        return self.json

    def encode_msgpack(self) -> Raw:
        self.msgpack = Raw(msgspec.msgpack.encode(self.data))
        return self.msgpack


def select_events(events: list[EncodedEvent], audience: int, encoding: Encoding | None) -> list[Any]:
    """Return the events that every team in the `audience` bit mask heard."""
    if encoding == "json":
        return [one.json or one.encode_json() for one in events if one.audience & audience == audience]
    if encoding == "msgpack":
        return [one.msgpack or one.encode_msgpack() for one in events if one.audience & audience == audience]
    return [one.data for one in events if one.audience & audience == audience]


class TurnOutput(Struct, gc=False):
    """Everything that a host sends or records of one turn. `Game.turn_output` makes it.

    Its parts are shared, so do not edit them. It stays true when the game goes on.
    """

    snapshots: "dict[str, ViewSnapshot]"  # each team's view after the turn
    patches: dict[str, Document]  # to each team's view from its previous one
    audiences: dict[str | None, int]  # by team, the bit mask of who must have heard an event
    log: list[EncodedEvent]

    def events(self, team: str | None, encoding: Encoding | None = None) -> list[Any]:
        """Return the events that a team heard. None is a spectator, who hears what every team does."""
        return select_events(self.log, self.audiences[team], encoding)

    def all_events(self, encoding: Encoding | None = None) -> list[Any]:
        """Return every event, hidden ones included."""
        return select_events(self.log, 0, encoding)

    def replay_events(self) -> list[tuple[int, Any]]:
        """Return every event in JSON, paired with its audience, as a replay stores them."""
        return [(one.audience, one.json or one.encode_json()) for one in self.log]
