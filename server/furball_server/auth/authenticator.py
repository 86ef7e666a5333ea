"""Checks each `hello` against the access tokens, and follows changes to their file."""

from collections.abc import Iterable

from structlog.typing import FilteringBoundLogger

from furball.protocol import ErrorCode, Hello, Refusal
from furball_server.auth.names import guest_name, skeleton
from furball_server.auth.token_players import TokenPlayers
from furball_server.auth.tokens import AccessFile, AccessToken, find_token
from furball_server.journal.damage import DamageReport
from furball_server.settings import ServerError


class Authenticator:
    """Holds the access tokens as they were last read, and gives each client its name."""

    def __init__(self, file: AccessFile, pilot_names: Iterable[str], log: FilteringBoundLogger) -> None:
        self.tokens: list[AccessToken] = []
        self.players = TokenPlayers()
        self._skeletons: list[str] = []
        self._pilot_skeletons = [skeleton(name) for name in pilot_names]
        self._file = file
        self._log = log
        self._last_error = ""
        self._damage = DamageReport()
        self._read()

    def identify(self, hello: Hello, *, trusted: bool) -> tuple[str, AccessToken | None]:
        """Return the client's name and access token. Refuse a token that is unknown or revoked.

        A `trusted` client may take a pilot's name, as `furball play --pilot` does.
        """
        if not hello.token:
            return guest_name(hello.name, self._skeletons, () if trusted else self._pilot_skeletons), None
        self.refresh()  # so that a token works from the moment it is added until the moment it is revoked
        token = find_token(hello.token, self.tokens)
        if token is None:
            raise Refusal(ErrorCode.WRONG_TOKEN, "the access token is unknown to this server, or revoked")
        return token.name, token

    def refresh(self) -> None:
        """Read the file again. If it cannot be read, warn once and keep the tokens last read."""
        try:
            self._read()
            self._last_error = ""
        except ServerError as error:
            if str(error) != self._last_error:
                self._log.warning("access tokens unreadable", why=str(error))
            self._last_error = str(error)

    def revoked_names(self) -> list[str]:
        return [token.name for token in self.tokens if token.digest is None]

    def _read(self) -> None:
        tokens = self._file.tokens(self._damage)
        self._damage.log_new(lambda event, fields: self._log.warning(event, **fields))
        if tokens != self.tokens:
            self.tokens, self._skeletons = tokens, [skeleton(token.name) for token in tokens]
            self.players = TokenPlayers(tokens)
