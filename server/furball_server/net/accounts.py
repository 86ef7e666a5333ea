"""What each client is using. A client is an access token's name or an address, with all its connections."""

from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from furball_server.scheduler import Share

BACKLOGS_PER_CLIENT = 4  # in units of one connection's `backlog_bytes`
BACKLOGS_PER_SERVER = 16


@dataclass(eq=False, slots=True)
class Backlog:
    """The bytes that some connections have yet to read, including those that wait for a commit."""

    limit_bytes: int
    size_bytes: int = 0


@dataclass(eq=False, slots=True, weakref_slot=True)
class Account:
    """One client's shares of the server's time, and its backlog."""

    backlog: Backlog
    server_backlog: Backlog
    requests: Share = field(default_factory=lambda: Share(interactive=True))  # over websockets and HTTP
    matches: Share = field(default_factory=Share)  # AI seats and deadlines, in its matches with people
    ai_only_matches: Share = field(default_factory=lambda: Share(background=True))
    hints: Share = field(default_factory=Share)  # of the process that works them out
    debriefs: Share = field(default_factory=Share)  # likewise


class Accounts:
    """The account of every client that the server is working for, or was lately."""

    def __init__(self, backlog_bytes: int) -> None:
        self.backlog = Backlog(BACKLOGS_PER_SERVER * backlog_bytes)
        self._client_limit_bytes = BACKLOGS_PER_CLIENT * backlog_bytes
        self._by_client = WeakValueDictionary[str, Account]()
        self._recent: set[Account] = set()  # kept, so that reconnecting clears no charge

    def of(self, client: str) -> Account:
        account = self._by_client.get(client)
        if account is None:
            account = self._by_client[client] = Account(Backlog(self._client_limit_bytes), self.backlog)
        self._recent.add(account)
        return account

    def forget_idle(self) -> None:
        """Drop the accounts that no connection, download or match refers to."""
        self._recent.clear()
