"""Connects the lobby to the clock, the journal, the pilots and the sockets, and applies its effects."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from structlog.typing import FilteringBoundLogger

from furball.protocol import ErrorCode, Refusal, Reply, Request, SubmitOrder
from furball_server.analysis.analyst import Analyst
from furball_server.effects import Effects, OrderRequest, Peer, PilotAnswers
from furball_server.journal.monitor import JournalMonitor
from furball_server.journal.rows import SaveDebrief
from furball_server.journal.store import Journal
from furball_server.journal.writer import CommitGroup, JournalWriter
from furball_server.lobby.lobby import Lobby
from furball_server.logs import BatchedLog
from furball_server.net.accounts import Account, Accounts
from furball_server.net.client_socket import ClientSocket
from furball_server.net.connection import Connection
from furball_server.net.send_queue import SendQueue
from furball_server.runtime.ai_seats import AiSeats
from furball_server.runtime.clock import ServerClock
from furball_server.runtime.row_limits import RowLimits
from furball_server.scheduler import Scheduler, Share

T = TypeVar("T")

MAX_BATCH_MESSAGES = 64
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
        self.scheduler = Scheduler(self._end_turn)
        self.accounts = Accounts(settings.backlog_bytes)
        self.ai_seats = AiSeats(
            lobby.catalogue.pilots,
            self.scheduler,
            settings.pilot_seconds,
            self._on_pilot_answers,
            self._on_pilot_clock,
            log,
        )
        self.analyst = Analyst(self.scheduler, self._store_debrief, self.log.add)
        self.connections: dict[Peer, Connection] = {}
        self.clock = ServerClock(journal.clock, self._on_alarm)
        self.writer = JournalWriter(journal, self.clock.now, self._on_commit, self._check_health)
        self.monitor = JournalMonitor(
            journal, self.writer, settings.keep_days, lobby.matches, self._check_health, self.log.add
        )
        self._send_queue = SendQueue(self.connections, self.writer, self.scheduler)
        self._row_limits = RowLimits(self.writer, self.scheduler)
        self._batch = Effects()  # of the orders just handled; Python is quicker while it repeats one thing
        self._sender: Account | None = None  # of those orders
        self._owners: dict[str, Account] = {}  # who pays for each live match's AI seats and deadlines
        self._due_alarms: set[str] = set()  # matches that wait for their turn to be woken
        self._deferred_answers: list[PilotAnswers] = []  # until the journal recovers
        self._loading = Share(background=True)  # of the idle matches that are due
        self._stopped = False

    def connect(self, peer: Peer, socket: ClientSocket, account: Account) -> Connection:
        connection = Connection(socket, peer.codec, self.lobby.settings.backlog_bytes, account)
        socket.on_drained = connection.count_unsent
        connection.on_cut_off = partial(self._log_cut_off, peer)
        connection.on_failure = partial(self._log_failure, peer)
        self.connections[peer] = connection
        return connection

    def disconnect(self, peer: Peer) -> None:
        self._apply_batch()
        del self.connections[peer]
        if not self._stopped:
            effects = Effects()
            self.lobby.disconnect(peer, self.clock.now(), effects)
            self.apply(effects)

    def receive(self, peer: Peer, request: Request) -> list[tuple[Peer, Reply]]:
        """Pass a request to the lobby, or refuse it if the journal is failing and the answer needs it.

        Call it in the turn of the peer's client. Return the messages that the request caused.
        """
        effects, self._sender = self._batch, self.connections[peer].account
        rows, first_message = len(effects.rows), len(effects.messages)
        if self.healthy or self._reads_only_committed_state(request):
            self.lobby.receive(peer, request, self.clock.now(), effects)
        else:
            effects.send(peer, Refusal(ErrorCode.UNAVAILABLE, UNAVAILABLE).reply_to(request))
        if len(effects.rows) == rows:
            effects.without_rows.update(range(first_message, len(effects.messages)))
        # Other answers may be cheap to make and dear to encode, which has to be measured before the next.
        if type(request) is not SubmitOrder or len(effects.messages) > MAX_BATCH_MESSAGES:
            self._apply_batch()
        return effects.messages[first_message:]

    def send(self, peer: Peer, message: Reply) -> None:
        """Answer a request without the lobby, in the turn of the peer's client."""
        self._batch.without_rows.add(len(self._batch.messages))
        self._batch.send(peer, message)
        self._apply_batch()

    def run_in_turn(self, account: Account, work: Callable[[], T]) -> asyncio.Future[T]:
        """Run `work` among a client's requests, unless the future is cancelled first."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def job() -> None:
            self._apply_batch()
            if future.cancelled():
                return
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        self.scheduler.add(account.requests, job)
        return future

    def apply(self, effects: Effects, sender: Account | None = None) -> None:
        """Queue the rows and messages, ask the pilots, set the alarms and log the lines.

        The `sender` of the request that makes a match pays for it from then on.
        """
        self._apply_batch()
        if self._stopped:
            return
        if effects.rows:
            self._row_limits.add(effects.rows)
        if effects.messages:
            self._send_queue.add(effects)
        for match_id in effects.touched:
            self._follow_match(match_id, effects, sender)
        self._ask_pilots_and_analyst(effects)
        for event, fields in effects.log_lines:
            self.log.add(event, fields)
        if self.scheduler.current is None:
            self._send_queue.flush()
        if self.monitor.problem():
            self._check_health()

    def prepare(self, request: object) -> bool:
        """Do a step of loading the idle match that a request needs. Return whether there was one."""
        is_in_memory = getattr(request, "match", None) in self.lobby.matches  # spares each order the clock
        return not is_in_memory and self.lobby.prepare(request, self.clock.now())

    def check_lobby(self) -> None:
        """Let the lobby apply revocations, and begin to load the idle matches that are due."""
        self._apply_batch()
        if self.healthy and not self._stopped:
            effects = Effects()
            self.lobby.check(self.clock.now(), effects)
            self.apply(effects)
            if not self._loading.jobs:
                self.scheduler.add(self._loading, self._load_due)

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

    def _ask_pilots_and_analyst(self, effects: Effects) -> None:
        for match_id, requests in groupby(effects.order_requests, attrgetter("match")):
            if match_id in self.lobby.matches:
                self.ai_seats.ask(list(requests), self._share_of(match_id))
        for peer, request in effects.hint_requests:
            self.analyst.find_hints(request, self.connections[peer].account)

    async def _store_debrief(self, row: SaveDebrief) -> bool:
        """Commit a debrief if the journal can spare the room. A row that waited would hold up its replay."""
        if not self.healthy or self.journal.archive.is_low_on_space():
            return False
        self.apply(Effects(rows=[row]))
        return await self.wait_until_committed(row.match)

    def _load_due(self) -> None:
        effects = Effects()
        if self.healthy and not self._stopped and self.lobby.load_due(self.clock.now(), effects):
            self.scheduler.add(self._loading, self._load_due)
        self.apply(effects)

    def _follow_match(self, match_id: str, effects: Effects, sender: Account | None) -> None:
        """Set a match's alarm, or drop all that is kept for it if it has gone."""
        if match_id in self.lobby.matches:
            if match_id not in self._owners:
                self._owners[match_id] = sender or self._stored_owner(match_id)
            self.clock.set_alarm(match_id, self.lobby.alarm(match_id))
        else:
            self._owners.pop(match_id, None)
            self.ai_seats.end_match(match_id, effects.results.get(match_id))
            self.analyst.drop_hints(match_id)
            self.clock.clear_alarm(match_id)

    def _apply_batch(self) -> None:
        if self._batch.messages:  # every request has an answer
            batch, self._batch = self._batch, Effects()
            self.apply(batch, self._sender)

    def _end_turn(self) -> None:
        self._apply_batch()
        self._send_queue.flush()
        self.log.flush()

    def _stored_owner(self, match_id: str) -> Account:
        """Return the account for a match that no request has made: one for each client's restored matches."""
        return self.accounts.of(f"restored {self.lobby.matches[match_id].options.client_digest!r}")

    def _share_of(self, match_id: str) -> Share:
        owner = self._owners[match_id]
        return owner.matches if self.lobby.matches[match_id].has_people else owner.ai_only_matches

    def _reads_only_committed_state(self, request: Request) -> bool:
        handler = self.lobby.handlers[type(request)]
        if handler.reads_all_matches:
            return handler.read_only and not self.writer.uncommitted()
        return handler.read_only and not self.writer.last_group_of(getattr(request, "match", ""))

    def _on_commit(self, group: CommitGroup) -> None:
        self._send_queue.release(group)
        self._row_limits.committed(group)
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
            self._row_limits.release_all()
            self.log.add("journal failing", {"why": problem})
            return
        self.clock.start()
        self.log.add("journal recovered", {})
        deferred, self._deferred_answers = self._deferred_answers, []
        for answers in deferred:
            if (match_id := answers[0][0].match) in self.lobby.matches:
                self.scheduler.add(self._share_of(match_id), partial(self._on_pilot_answers, answers))

    def _on_pilot_answers(self, answers: PilotAnswers) -> None:
        if not self.healthy:
            self._deferred_answers.append(answers)
        elif not self._stopped:
            effects = Effects()
            self.lobby.take_pilot_answers(answers, self.clock.now(), effects)
            self.apply(effects)

    def _on_pilot_clock(self, request: OrderRequest, thinking: bool) -> None:
        effects = Effects()
        self.lobby.set_pilot_clock(request, thinking, self.clock.now(), effects)
        self.apply(effects)

    def _on_alarm(self, match_id: str) -> None:
        if match_id not in self._due_alarms:
            self._due_alarms.add(match_id)
            self.scheduler.add(self._share_of(match_id), partial(self._wake, match_id))

    def _wake(self, match_id: str) -> None:
        self._due_alarms.remove(match_id)
        if self._stopped or match_id not in self.lobby.matches:
            return
        if not self.healthy:
            self.clock.set_alarm(match_id, self.clock.now())  # it fires again once the clock starts
            return
        effects = Effects()
        self.lobby.wake(match_id, self.clock.now(), effects)
        self.apply(effects)

    def _log_cut_off(self, peer: Peer) -> None:
        self.log.add("slow reader cut off", {"name": peer.name})

    def _log_failure(self, peer: Peer, error: Exception) -> None:
        self.log.add("connection failed", {"name": peer.name, "exc_info": error})
