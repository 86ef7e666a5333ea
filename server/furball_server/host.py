"""Gives the lobby its clock, journal, pilots and sockets, and carries out each outbox."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from structlog.typing import FilteringBoundLogger
from websockets.asyncio.server import ServerConnection

from furball.protocol import ErrorCode, Hello, Refusal
from furball_server.clock import Clock
from furball_server.connection import Connection
from furball_server.errors import error_reply
from furball_server.fill import Answer, FillPilots
from furball_server.journal.keeper import Keeper
from furball_server.journal.store import Journal, opened
from furball_server.journal.writer import Group, Writer
from furball_server.lobby import Lobby
from furball_server.logs import in_one_write
from furball_server.outbox import Outbox, Peer, Question
from furball_server.post import post, release
from furball_server.settings import Settings
from furball_server.threads import off_loop
from furball_server.warm_up import warm_up

DRAIN_SECONDS = 2.0
WRITER_EXIT_SECONDS = 0.5
SETTLE_SECONDS = 3.0
READING_REQUESTS = ("preview", "peek", "watch")
UNAVAILABLE = "the server cannot store anything just now; matches and their clocks wait until it can"

Admit = Callable[[Peer, Hello], None]


class Host:
    def __init__(self, lobby: Lobby, journal: Journal, log: FilteringBoundLogger) -> None:
        self.lobby = lobby
        self.journal = journal
        self.healthy = True
        self.pilots = FillPilots(lobby.catalogue.pilots, self._answer, log)
        self.connections: dict[Peer, Connection] = {}
        self.clock = Clock(journal.clock, self._wake)
        self.now = self.clock.now
        self.writer = Writer(journal, self.now, self._committed, self._check_health)
        self._keeper = Keeper(
            journal, self.writer, lobby.settings.keep_days, lambda: bool(lobby.matches), self._check_health
        )
        self._log = log
        self._put_off: list[tuple[Question, Answer]] = []  # until the journal takes rows again
        self._unlogged: list[tuple[str, dict[str, object]]] = []
        self._stopped = False

    def connect(self, peer: Peer, socket: ServerConnection) -> Connection:
        connection = self.connections[peer] = Connection(
            socket, peer.codec, self.lobby.settings.backlog_bytes
        )
        connection.on_cut_off = partial(self._note_cut_off, peer)
        connection.on_failure = partial(self._note_failure, peer)
        return connection

    def receive(self, peer: Peer, data: object, now: float, out: Outbox) -> None:
        """The lobby's `receive`, while the journal can keep what comes of it."""
        if self.healthy or self._only_reads(data):
            self.lobby.receive(peer, data, now, out)
        else:
            out.send(peer, error_reply(data, Refusal(ErrorCode.UNAVAILABLE, UNAVAILABLE)))

    def disconnect(self, peer: Peer) -> None:
        del self.connections[peer]
        if not self._stopped:
            out = Outbox()
            self.lobby.disconnect(peer, self.now(), out)
            self.carry_out(out)

    def carry_out(self, out: Outbox) -> None:
        if self._stopped:
            return
        if out.rows:
            self.writer.add(out.rows)
        if out.messages:
            post(out, self.connections, self.writer)
        for question in out.questions:
            self.pilots.ask(question)
        for match_id in out.touched:
            if match_id in self.lobby.matches:
                self.clock.set_alarm(match_id, self.lobby.alarm(match_id))
            else:
                self.pilots.dismiss(match_id, out.results.get(match_id))
                self.clock.clear_alarm(match_id)
        for what, fields in out.notes:
            self._note(what, fields)
        if self._keeper.trouble():
            self._check_health()

    async def settled(self, match_id: str) -> bool:
        """True once all that the lobby says of the match is committed. Until then, tell nobody."""
        group = self.writer.last_group(match_id)
        return group is None or (self.healthy and await self.writer.committed(group, SETTLE_SECONDS))

    async def drain(self) -> None:
        """Take no more input, commit what is waiting, and send what that frees."""
        self._stopped = True
        self._keeper.close()
        self.clock.stop()
        for match_id in list(self.clock.timers):
            self.clock.clear_alarm(match_id)
        self.writer.gathering.sweep = True
        self.writer.want_commit()
        try:
            if not await self.writer.committed(self.writer.gathering, DRAIN_SECONDS):
                self._note("stopped with unacknowledged work undone", {"why": self._keeper.trouble()})
        finally:
            self._write_log()
            self.writer.close(WRITER_EXIT_SECONDS)

    def _only_reads(self, data: object) -> bool:
        """And only what is committed, so that the answer need not wait for the disk."""
        if not isinstance(data, dict):
            return True
        kind, match_id = data.get("type"), data.get("match")
        if kind in ("list", "ladder"):
            return not any(group and group.matches for group in (self.writer.gathering, self.writer.writing))
        return kind == "hello" or (kind in READING_REQUESTS and not self.writer.last_group(str(match_id)))

    def _committed(self, group: Group) -> None:
        release(group)
        if not self.healthy:
            self._check_health()

    def _check_health(self) -> None:
        trouble = self._keeper.trouble()
        if self._stopped or self.healthy == (trouble is None):
            return
        self.healthy = trouble is None
        if trouble:
            self.clock.stop()
            self._note("journal failing", {"why": trouble})
            return
        self.clock.start()
        self._note("journal recovered", {})
        put_off, self._put_off = self._put_off, []
        for question, answer in put_off:
            self._answer(question, answer)

    def _answer(self, question: Question, answer: Answer) -> None:
        if not self.healthy:
            self._put_off.append((question, answer))
        elif not self._stopped:
            out = Outbox()
            self.lobby.answer(question, answer, self.now(), out)
            self.carry_out(out)

    def _wake(self, match_id: str) -> None:
        out = Outbox()
        self.lobby.wake(match_id, self.now(), out)
        self.carry_out(out)

    def _note_cut_off(self, peer: Peer) -> None:
        self._note("slow reader cut off", {"name": peer.name})

    def _note_failure(self, peer: Peer, error: Exception) -> None:
        self._note("connection failed", {"name": peer.name, "exc_info": error})

    def _note(self, what: str, fields: dict[str, object]) -> None:
        if not self._unlogged:
            asyncio.get_running_loop().call_soon(self._write_log)
        self._unlogged.append((what, fields))
        if on_log := self.lobby.settings.on_log:
            on_log(what, fields)

    def _write_log(self) -> None:
        """Once a round of the loop: lines cost less in a run, while the logger is in the CPU's cache."""
        unlogged, self._unlogged = self._unlogged, []
        with in_one_write(self._log):
            for what, fields in unlogged:
                grave = "exc_info" in fields or what == "journal failing"
                (self._log.error if grave else self._log.info)(what, **fields)


@asynccontextmanager
async def hosting(settings: Settings, log: FilteringBoundLogger, admit: Admit) -> AsyncIterator[Host]:
    """Entered once the rules are compiled and the open matches are back. Only then does the clock run."""
    with opened(settings.data) as journal:
        host = Host(Lobby(settings, journal.archive, admit=admit), journal, log)
        try:
            restored = await off_loop(partial(_prepare, host))
            host.clock.start()
            host.carry_out(restored)
            yield host
        finally:
            await host.drain()


def _prepare(host: Host) -> Outbox:
    warm_up(host.lobby, host.pilots)
    out, open_matches = Outbox(), host.journal.open_matches
    open_matches.reverse()
    while open_matches:
        host.lobby.restore(open_matches.pop(), host.now(), out)
    return out
