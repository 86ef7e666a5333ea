"""What passes between the lobby, which does no I/O, and the runtime, which does it for the lobby."""

from dataclasses import dataclass, field
from typing import NamedTuple

from furball import Game, Order, Result
from furball.debrief import AssessedOrder
from furball.protocol import MSGPACK, Codec, Refusal, Reply
from furball_server.auth.hashing import digest
from furball_server.auth.identity import LOOPBACK, Identity, new_connection_player
from furball_server.journal.rows import Row


@dataclass(eq=False, slots=True)
class Peer:
    """One connected client, as the lobby and its matches know it."""

    codec: Codec = MSGPACK
    name: str = "guest"
    verified: bool = False  # the name comes from an access token
    player: str = ""  # by its access token or key; empty with neither, and then it is `connection_player`
    connection_player: str = field(default_factory=new_connection_player)  # no `hello` changes it
    address: bytes = LOOPBACK  # as in `Identity`
    token_players: set[str] = field(default_factory=set)  # of every access token that it has shown
    fleet: bool = False
    may_create: bool = True
    messages_per_second: int = 0  # 0 is no limit
    quota_key: str = ""  # the name or address that its live matches count against; empty is no limit
    wants_events: bool = True
    wants_ordered: bool = False
    wants_held_fire: bool = False
    wants_plans: bool = False
    wants_batches: bool = False
    matches: set[str] = field(default_factory=set)  # live matches that it flies, watches or hosts
    finished: list[str] = field(default_factory=list)  # finished matches that it follows, oldest first

    @property
    def identity(self) -> Identity:
        return Identity(self.player or self.connection_player, self.address)

    @property
    def client_digest(self) -> bytes | None:
        """What a match stores of the `quota_key` that it counts against."""
        return digest(self.quota_key) if self.quota_key else None

    def identities(self) -> list[Identity]:
        """Return its identity, and that of each access token that it showed in an earlier `hello`."""
        earlier = sorted(self.token_players - {self.player})
        return [self.identity, *(Identity(player, self.address) for player in earlier)]

    def is_player(self, identity: Identity | None) -> bool:
        return identity is not None and identity.player in (self.player, self.connection_player)


class OrderRequest(NamedTuple):
    """Asks one of the server's pilots for a seat's order."""

    match: str
    seat: str
    pilot: str
    seed: int
    turn: int
    game: Game
    revision: int = 0  # how often the seat has been asked again in this turn, after a command

    @property
    def is_open(self) -> bool:
        """Whether its turn has yet to be played."""
        return self.game.turn == self.turn and not self.game.result


@dataclass(eq=False, slots=True)
class HintRequest:
    """Asks for a seat's hints in one turn. The runtime fills in the answer, for the seat's next `hint`."""

    match: str
    seat: str
    turn: int
    game: Game
    asked_at: float | None = None  # when the seat began its present wait
    answer: list[AssessedOrder] | Refusal | None = None

    @property
    def is_open(self) -> bool:
        return self.game.turn == self.turn and not self.game.result


PilotAnswer = Order | Exception
PilotAnswers = list[tuple[OrderRequest, PilotAnswer]]  # for seats of one match


@dataclass(slots=True)
class Effects:
    """The I/O that some inputs to the lobby call for. None of it happens until `Runtime.apply`."""

    rows: list[Row] = field(default_factory=list)  # committed before any message that depends on them
    messages: list[tuple[Peer, Reply]] = field(default_factory=list)
    without_rows: set[int] = field(default_factory=set)  # indices of messages whose input made no rows
    order_requests: list[OrderRequest] = field(default_factory=list)
    hint_requests: list[tuple[Peer, HintRequest]] = field(default_factory=list)  # each with who pays
    log_lines: list[tuple[str, dict[str, object]]] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)  # matches that may have a new alarm, or be gone
    results: dict[str, Result] = field(default_factory=dict)  # of the matches that have just ended

    def send(self, peer: Peer, message: Reply) -> None:
        self.messages.append((peer, message))

    def log(self, event: str, **fields: object) -> None:
        self.log_lines.append((event, fields))
