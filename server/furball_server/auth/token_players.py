"""The players of the access tokens, as their file stood at one moment."""

from collections.abc import Iterable

from furball_server.auth.hashing import digest
from furball_server.auth.identity import name_quota_key, token_name, token_player
from furball_server.auth.tokens import AccessToken


class TokenPlayers:
    """Tells whether the access token behind a stored player is still good."""

    def __init__(self, tokens: Iterable[AccessToken] = ()) -> None:
        self._by_name = {
            token.name: token_player(token.name, token.digest) if token.digest else None for token in tokens
        }
        self.valid = {player for player in self._by_name.values() if player}
        self._names_by_quota = {digest(name_quota_key(name)): name for name in self._by_name}

    def is_revoked(self, player: str) -> bool:
        """Whether a player's token has been revoked or replaced.

        A name that the file lacks is not revoked, so starting with the wrong file ends nothing.
        """
        name = token_name(player)
        return name is not None and name in self._by_name and self._by_name[name] != self.completed(player)

    def completed(self, player: str) -> str:
        """Return the player of a name's token, if `player` is only a name, as format 1 stored it."""
        name = token_name(player)
        return (self._by_name.get(name) or player) if name and player == token_player(name) else player

    def player_of_quota(self, client_digest: bytes | None) -> str | None:
        """Return the token holder that a match counts against: all that format 1 knew of its maker."""
        name = self._names_by_quota.get(client_digest or b"")
        return token_player(name) if name else None
