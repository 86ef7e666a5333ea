"""One admitted connection: who it is, and what its messages cost it. It does no I/O."""

from dataclasses import dataclass, field

from furball.protocol import Error, ErrorCode
from furball_server.access import Grant
from furball_server.allowance import Allowance
from furball_server.callers import Caller
from furball_server.outbox import Outbox, Peer
from furball_server.settings import Settings
from furball_server.visitors import Visitor

MAKERS = ("create", "quick", "queue", "rematch")
DEAR = ("hello", "list", "ladder", "chat", *MAKERS)
DEAR_COST = 20  # in messages
SCENARIO_COST = 400
ENTRANCES = ("join", "resume", "watch")  # each is answered with a roster, a whole view and recent chat
ENTRANCE_COST = 5


@dataclass(eq=False, slots=True)
class Line:
    caller: Caller
    visitor: Visitor
    settings: Settings
    peer: Peer = field(default_factory=Peer)
    grant: Grant | None = None
    dismissed: bool = False
    in_tray: int = 0  # how much of its share of the round it has used
    resting_until: float = 0.0  # after refusals, on the loop's clock
    messages: Allowance = field(init=False)

    def __post_init__(self) -> None:
        self.messages = Allowance.per_second(self.settings.messages_per_second, "messages")
        self.visitor.connections += 1
        self.become(self.peer.name, None)

    @property
    def is_fleet(self) -> bool:
        return self.grant is not None and self.grant.fleet

    def become(self, name: str, grant: Grant | None) -> None:
        self.visitor.fleet_connections -= self.is_fleet
        self.grant = grant
        self.visitor.fleet_connections += self.is_fleet
        peer = self.peer
        peer.name, peer.verified = name, grant is not None
        peer.may_create = peer.verified or self.settings.open or self.caller.trusted
        peer.messages_per_second = 0 if self.is_fleet else self.settings.messages_per_second
        share = f"name {name}" if grant else f"address {self.caller.address}"
        peer.client = "" if self.is_fleet or self.caller.loopback else share
        self.messages.rate_per_second = peer.messages_per_second

    def hang_up(self) -> None:
        self.visitor.connections -= 1
        self.visitor.fleet_connections -= self.is_fleet

    def pay(self, data: object, now: float) -> bool:
        """Raises `too-fast` if it cannot. True if the message tries a password, and so needs `settle`."""
        if self.messages.rate_per_second:
            self.messages.check(now)
            self.messages.charge()
        if not isinstance(data, dict) or (kind := data.get("type")) == "order":
            return False
        if kind in MAKERS and not (self.caller.loopback or self.is_fleet):
            self.visitor.matches.check(now)
            self.visitor.matches.charge()
        has_password = data.get("password") is not None
        if kind in DEAR or has_password:
            self.messages.charge((SCENARIO_COST if data.get("scenario_toml") else DEAR_COST) - 1)
        elif kind in ENTRANCES:
            self.messages.charge(ENTRANCE_COST - 1)
        guessing = has_password and kind != "create"
        if guessing:
            self.visitor.guesses.check(now)  # right or wrong, or the answer would tell which
        return guessing

    def settle(self, out: Outbox, first_answer: int) -> None:
        for _, answer in out.messages[first_answer:]:
            if isinstance(answer, Error) and answer.code == ErrorCode.WRONG_PASSWORD:
                self.visitor.guesses.charge()
