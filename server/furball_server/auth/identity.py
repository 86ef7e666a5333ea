"""Who a player is: an access token, a guest's key, or else one connection."""

import secrets

from msgspec import Struct

from furball_server.auth.hashing import digest

TOKEN_PLAYER, KEY_PLAYER, CONNECTION_PLAYER = "token:", "key:", "connection:"
ID_BYTES = 16
LOOPBACK = b""


class Identity(Struct, frozen=True, array_like=True):
    """A player, and the address that they came from. Matches store it, so it holds only digests."""

    player: str
    address: bytes = LOOPBACK  # the digest of the `Peer.quota_key` of a guest from there

    @property
    def verified(self) -> bool:
        return self.player.startswith(TOKEN_PLAYER)

    @property
    def lasting(self) -> bool:
        """Whether the player can come back on another connection."""
        return not self.player.startswith(CONNECTION_PLAYER)

    @property
    def local_guest(self) -> bool:
        """Whether this is a guest on the server's own machine, where many programs share one address."""
        return self.address == LOOPBACK and not self.verified

    def may_be(self, other: "Identity") -> bool:
        """Whether the two may be one person. A guest can change keys at will, but not addresses."""
        if self.player == other.player:
            return True
        return self.address == other.address and not (self.verified and other.verified)

    def covers(self, other: "Identity") -> bool:
        """Whether a list that has this identity need not have the other too."""
        guests_at_one_address = self.address == other.address and not (self.verified or other.verified)
        return self == other or (guests_at_one_address and self.address != LOOPBACK)


def token_player(name: str, token_digest: bytes = b"") -> str:
    """Return the player of an access token. A name's next token is another player."""
    return f"{TOKEN_PLAYER}{token_digest[:ID_BYTES].hex()}:{name}"


def token_name(player: str) -> str | None:
    """Return the name of a player's access token, or None for a guest."""
    return player.split(":", 2)[2] if player.startswith(TOKEN_PLAYER) else None


def key_player(key: str) -> str:
    return KEY_PLAYER + digest(key)[:ID_BYTES].hex()


def new_connection_player() -> str:
    return CONNECTION_PLAYER + secrets.token_hex(ID_BYTES)


def name_quota_key(name: str) -> str:
    """Return what a token holder's live matches count against."""
    return f"name {name}"
