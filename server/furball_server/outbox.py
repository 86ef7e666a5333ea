"""What passes between the state machines, which do no I/O, and the host that does it for them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from furball import Result, View
from furball.protocol import MSGPACK, Codec, Reply
from furball_server.rows import Row


@dataclass(eq=False, slots=True)
class Peer:
    """One connection, as a match knows it."""

    codec: Codec = MSGPACK
    name: str = "guest"
    verified: bool = False  # the name is an access token's
    may_create: bool = True
    messages_per_second: int = 0  # 0 is no limit
    client: str = ""  # whose share of the open matches it uses; none has no limit
    wants_events: bool = True
    wants_ordered: bool = False
    wants_batches: bool = False
    matches: set[str] = field(default_factory=set)  # open ones that it flies, watches or created
    finished: list[str] = field(default_factory=list)  # those that it still follows, oldest first


class Question(NamedTuple):
    """A fill pilot is asked for a seat's order."""

    match: str
    seat: str
    pilot: str
    seed: int
    view: View


@dataclass(slots=True)
class Outbox:
    """Everything that some inputs lead to. None of it has happened until the host carries it out."""

    rows: list[Row] = field(default_factory=list)  # committed before any message leaves
    messages: list[tuple[Peer, Reply]] = field(default_factory=list)
    rowless: set[int] = field(default_factory=set)  # the messages, by index, of inputs that made no rows
    questions: list[Question] = field(default_factory=list)
    notes: list[tuple[str, dict[str, object]]] = field(default_factory=list)  # for the log
    touched: set[str] = field(default_factory=set)  # matches that may have a new alarm, or be gone
    results: dict[str, Result] = field(default_factory=dict)  # of those that have just ended

    def send(self, peer: Peer, message: Reply) -> None:
        self.messages.append((peer, message))

    def note(self, what: str, **fields: object) -> None:
        self.notes.append((what, fields))
