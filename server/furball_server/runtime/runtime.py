"""Connects the lobby to the clock, the journal, the pilots and the sockets, and applies its effects."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from structlog.typing import FilteringBoundLogger

from furball.protocol import ErrorCode, Refusal, Request
from furball_server.effects import Effects, OrderRequest, Peer
from furball_server.journal.monitor import JournalMonitor
from furball_server.journal.store import Journal, open_journal
from furball_server.journal.writer import CommitGroup, JournalWriter
from furball_server.lobby.lobby import Lobby
from furball_server.logs import BatchedLog
from furball_server.net.client_socket import ClientSocket
from furball_server.net.connection import Connection
from furball_server.net.send_queue import SendQueue
from furball_server.runtime.ai_seats import AiSeats, PilotAnswer
from furball_server.runtime.clock import ServerClock
from furball_server.settings import Settings
from furball_server.threads import run_in_thread

DRAIN_SECONDS = 2.0
WRITER_EXIT_SECONDS = 0.5
COMMIT_WAIT_SECONDS = 3.0
UNAVAILABLE = "the server cannot store anything just now; matches and their clocks wait until it can"


class Runtime:
    """Does the lobby's I/O. While the journal is failing, `healthy` is false and every match stands still."""

    def __init__(self, lobby: Lobby, journal: Journal, log: FilteringBoundLogger) -> None:
        settings = lobby.settings
        self.lobby = lobby
        self.journal = journal
        self.healthy = True
        self.log = BatchedLog(settings.log, settings.on_log)
        self.ai_seats = AiSeats(lobby.catalogue.pilots, self._on_pilot_answer, log)
        self.connections: dict[Peer, Connection] = {}
        self.clock = ServerClock(journal.clock, self._on_alarm)
        self.writer = JournalWriter(journal, self.clock.now, self._on_commit, self._check_health)
        self.monitor = JournalMonitor(
            journal, self.writer, settings.keep_days, lambda: bool(lobby.matches), self._check_health
        )
        self._send_queue = SendQueue(self.connections, self.writer)
        self._deferred_answers: list[tuple[OrderRequest, PilotAnswer]] = []  # until the journal recovers
        self._stopped = False

    def connect(self, peer: Peer, socket: ClientSocket) -> Connection:
        connection = Connection(socket, peer.codec, self.lobby.settings.backlog_bytes)
        connection.on_cut_off = partial(self._log_cut_off, peer)
        connection.on_failure = partial(self._log_failure, peer)
        self.connections[peer] = connection
        return connection

    def disconnect(self, peer: Peer) -> None:
        del self.connections[peer]
        if not self._stopped:
            effects = Effects()
            self.lobby.disconnect(peer, self.clock.now(), effects)
            self.apply(effects)

    def receive(self, peer: Peer, request: Request, now: float, effects: Effects) -> None:
        """Pass a request to the lobby, or refuse it if the journal is failing and the answer needs it."""
        if self.healthy or self._reads_only_committed_state(request):
            self.lobby.receive(peer, request, now, effects)
        else:
            effects.send(peer, Refusal(ErrorCode.UNAVAILABLE, UNAVAILABLE).reply_to(request))

    def apply(self, effects: Effects) -> None:
        """Queue the rows and messages, ask the pilots, set the alarms and log the lines."""
        if self._stopped:
            return
        if effects.rows:
            self.writer.add(effects.rows)
        if effects.messages:
            self._send_queue.add(effects)
        for request in effects.order_requests:
            self.ai_seats.ask(request)
        for match_id in effects.touched:
            if match_id in self.lobby.matches:
                self.clock.set_alarm(match_id, self.lobby.alarm(match_id))
            else:
                self.ai_seats.end_match(match_id, effects.results.get(match_id))
                self.clock.clear_alarm(match_id)
        for event, fields in effects.log_lines:
            self.log.add(event, fields)
        if self.monitor.problem():
            self._check_health()

    async def wait_until_committed(self, match_id: str) -> bool:
        """Wait a few seconds for all of a match's rows to be committed. Return whether they are."""
        group = self.writer.last_group_of(match_id)
        return group is None or (self.healthy and await self.writer.wait_for(group, COMMIT_WAIT_SECONDS))

    async def drain(self) -> None:
        """Take no more input, commit what is waiting, and send the messages that were held for it."""
        self._stopped = True
        self.monitor.close()
        self.clock.stop()
        for match_id in list(self.clock.timers):
            self.clock.clear_alarm(match_id)
        self.writer.pending.compact = True
        self.writer.request_commit()
        try:
            if not await self.writer.wait_for(self.writer.pending, DRAIN_SECONDS):
                self.log.add("stopped with unacknowledged work undone", {"why": self.monitor.problem()})
        finally:
            self.log.flush()
            self.writer.close(WRITER_EXIT_SECONDS)

    def _reads_only_committed_state(self, request: Request) -> bool:
        handler = self.lobby.handlers[type(request)]
        if handler.reads_all_matches:
            return handler.read_only and not self.writer.uncommitted()
        return handler.read_only and not self.writer.last_group_of(getattr(request, "match", ""))

    def _on_commit(self, group: CommitGroup) -> None:
        self._send_queue.release(group)
        if not self.healthy:
            self._check_health()

    def _check_health(self) -> None:
        """Stop the clock if the journal has begun to fail, and start it again if it has recovered."""
        problem = self.monitor.problem()
        if self._stopped or self.healthy == (problem is None):
            return
        self.healthy = problem is None
        if problem:
            self.clock.stop()
            self.log.add("journal failing", {"why": problem})
            return
        self.clock.start()
        self.log.add("journal recovered", {})
        deferred, self._deferred_answers = self._deferred_answers, []
        for request, answer in deferred:
            self._on_pilot_answer(request, answer)

    def _on_pilot_answer(self, request: OrderRequest, answer: PilotAnswer) -> None:
        if not self.healthy:
            self._deferred_answers.append((request, answer))
        elif not self._stopped:
            effects = Effects()
            self.lobby.take_pilot_answer(request, answer, self.clock.now(), effects)
            self.apply(effects)

    def _on_alarm(self, match_id: str) -> None:
        effects = Effects()
        self.lobby.wake(match_id, self.clock.now(), effects)
        self.apply(effects)

    def _log_cut_off(self, peer: Peer) -> None:
        self.log.add("slow reader cut off", {"name": peer.name})

    def _log_failure(self, peer: Peer, error: Exception) -> None:
        self.log.add("connection failed", {"name": peer.name, "exc_info": error})


@asynccontextmanager
async def start_runtime(settings: Settings, log: FilteringBoundLogger) -> AsyncIterator[Runtime]:
    """Open the journal, compile the rules and restore the live matches. Only then does the clock start."""
    with open_journal(settings.data) as journal:
        runtime = Runtime(Lobby(settings, journal.archive), journal, log)
        try:
            await run_in_thread(
                partial(runtime.ai_seats.warm_up, runtime.lobby.catalogue.pilots_to_warm_up())
            )
            restored = await run_in_thread(partial(_restore_matches, runtime))
            runtime.clock.start()
            runtime.apply(restored)
            yield runtime
        finally:
            await runtime.drain()


def _restore_matches(runtime: Runtime) -> Effects:
    effects, stored = Effects(), runtime.journal.live_matches
    stored.reverse()
    while stored:  # popping frees each match's rows as soon as it is restored
        runtime.lobby.restore(stored.pop(), runtime.clock.now(), effects)
    return effects
