"""Who each connection is: it answers `hello` from the access tokens, and follows changes to them."""

from collections.abc import Iterator

from structlog.typing import FilteringBoundLogger

from furball.protocol import ErrorCode, Hello, Refusal
from furball_server.access import AccessFile, Grant, find_grant
from furball_server.line import Line
from furball_server.names import guest_name, likeness
from furball_server.outbox import Peer
from furball_server.settings import ServerError


class Doorkeeper:
    def __init__(self, file: AccessFile, log: FilteringBoundLogger) -> None:
        self.lines: dict[Peer, Line] = {}
        self._file = file
        self._log = log
        self._trouble = ""
        self.grants: list[Grant] = []
        self._likenesses: list[str] = []
        self._take(file.grants())

    def admit(self, peer: Peer, hello: Hello) -> None:
        if not hello.token:
            self.lines[peer].become(guest_name(hello.name, self._likenesses), None)
            return
        self.refresh()  # so that a token works from the moment it is added, until the moment it is revoked
        grant = find_grant(hello.token, self.grants)
        if grant is None:
            raise Refusal(ErrorCode.WRONG_TOKEN, "the access token is unknown to this server, or revoked")
        self.lines[peer].become(grant.name, grant)

    def refresh(self) -> None:
        """While the file cannot be read, the tokens last read hold."""
        try:
            self._take(self._file.grants())
            self._trouble = ""
        except ServerError as error:
            if str(error) != self._trouble:
                self._log.warning("access tokens unreadable", why=str(error))
            self._trouble = str(error)

    def revoked(self) -> Iterator[Line]:
        standing = {None, *self.grants}
        return (line for line in self.lines.values() if line.grant not in standing and not line.dismissed)

    def revoked_names(self) -> list[str]:
        return [grant.name for grant in self.grants if grant.digest is None]

    def _take(self, grants: list[Grant]) -> None:
        if grants != self.grants:
            self.grants, self._likenesses = grants, [likeness(grant.name) for grant in grants]
