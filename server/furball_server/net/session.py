"""One connection's identity and rate limits. It does no I/O."""

from dataclasses import dataclass, field

from furball.protocol import Create, Request
from furball_server.auth.hashing import digest
from furball_server.auth.identity import LOOPBACK, key_player, name_quota_key, token_player
from furball_server.auth.tokens import AccessToken
from furball_server.effects import Peer
from furball_server.net.client_address import ClientAddress
from furball_server.net.rate_limit import AddressUsage, TokenBucket
from furball_server.settings import Settings


@dataclass(eq=False, slots=True)
class Session:
    """A connection from its handshake to its close. `peer` is the part of it that the lobby sees."""

    address: ClientAddress
    usage: AddressUsage
    settings: Settings
    peer: Peer = field(default_factory=Peer)
    access_token: AccessToken | None = None
    closing: bool = False  # its frames are ignored from now on
    client: str = field(init=False)  # whose account pays for it
    messages: TokenBucket = field(init=False)

    def __post_init__(self) -> None:
        self.messages = TokenBucket.per_second(self.settings.messages_per_second, "messages")
        self.usage.connections += 1
        self.peer.address = LOOPBACK if self.address.loopback else digest(self.address.client)
        self.set_identity(self.peer.name, None)

    @property
    def is_fleet(self) -> bool:
        return self.access_token is not None and self.access_token.fleet

    def set_identity(self, name: str, access_token: AccessToken | None, key: str | None = None) -> None:
        """Give the peer its name and player, and the rights and limits that go with its token, if any."""
        self.usage.fleet_connections -= self.is_fleet
        self.access_token = access_token
        self.usage.fleet_connections += self.is_fleet
        peer = self.peer
        peer.name, peer.verified = name, access_token is not None
        peer.player, peer.fleet = key_player(key) if key else "", self.is_fleet
        if access_token:
            peer.player = token_player(name, access_token.digest or b"")
            peer.token_players.add(peer.player)
        is_open = self.settings.open and not self.address.rebound
        peer.may_create = peer.verified or is_open or self.address.trusted
        peer.messages_per_second = 0 if self.is_fleet else self.settings.messages_per_second
        self.client = name_quota_key(name) if access_token else self.address.client
        peer.quota_key = "" if self.is_fleet or self.address.loopback else self.client
        self.messages.rate_per_second = peer.messages_per_second

    def close(self) -> None:
        """Stop counting this connection against its address."""
        self.usage.connections -= 1
        self.usage.fleet_connections -= self.is_fleet

    def charge_message(self, now: float) -> None:
        """Count one message of any kind, or refuse it with `too-fast`."""
        if self.messages.rate_per_second:
            self.messages.check(now)
            self.messages.charge()

    def check_address_limits(self, request: Request, creates_match: bool, now: float) -> bool:
        """Count a new match against the address, and refuse with `too-fast` if it is past a limit.

        Return whether the request tries a password. If that is wrong, charge `usage.wrong_passwords`.
        """
        if creates_match and not (self.address.loopback or self.is_fleet):
            self.usage.new_matches.check(now)
            self.usage.new_matches.charge()
        tries_password = getattr(request, "password", None) is not None and type(request) is not Create
        if tries_password:
            self.usage.wrong_passwords.check(now)  # a right one too, or the answer would tell which it is
        return tries_password
