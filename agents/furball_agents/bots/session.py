"""The conversation with one bot in one game: its requests, its answers and its clock."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from furball import IllegalOrder, Order, Preview, Result
from furball.protocol.refusal import ErrorCode, Refusal
from furball.sketch import SketchBook
from furball.text import printable
from furball_agents.bots import protocol
from furball_agents.bots.diagnostics import TimeoutExplainer
from furball_agents.bots.limits import MAX_UNREAD_BYTES, BotLimits, FaultKind
from furball_agents.bots.process import BotProcess, poll_pipes
from furball_agents.bots.protocol import IgnoredLine, Message
from furball_agents.bots.simulation import Simulator

POLL_SECONDS = 0.1  # also the most that one wait can cost a bot, even if we were suspended during it
MAX_LINES_AT_ONCE = 32  # so that a flood from one bot does not delay another's previews
COSTLY_TYPES = ("sketch", "simulate")  # one can take as long as many previews, so it is the last at once


class FailedRequest(NamedTuple):
    """Why a bot gave no usable answer to a `start` or a `turn`."""

    kind: FaultKind
    message: str


class OrderChecker(Protocol):
    """The part of `Game` that a session needs. Both methods raise IllegalOrder."""

    def check(self, seat: str, order: Order) -> None: ...
    def preview(self, seat: str, order: Order) -> Preview: ...


class BotSession:
    """One bot's process in one seat of one game.

    Call `start` or `request_order`, then `wait_for_answers`, and then read `order` or `failure`.
    """

    _checker: OrderChecker
    _view: Message

    def __init__(self, seat: str, process: BotProcess, limits: BotLimits) -> None:
        self.seat, self.process, self._limits = seat, process, limits
        self.bank_seconds = limits.bank_seconds
        self.allowed_seconds = self.spent_seconds = self.slowest_seconds = 0.0
        self.waiting = False  # for the answer to the last request
        self.order: Order | None = None
        self.failure: FailedRequest | None = None
        self.fatal_failure: FailedRequest | None = None  # after one, the bot is asked nothing more
        self.sketch_book = SketchBook(lambda line: process.transcript.add(f"{line}\n".encode()))
        self._explainer = TimeoutExplainer()
        self._simulator: Simulator | None = None  # made for a turn's first `simulate`
        self._turn = 0  # of the last request; 0 for `start`

    @property
    def reusable(self) -> bool:
        """Whether the process is alive and owes no answer, so that it can play another game."""
        late = self.failure is not None and self.failure.kind == FaultKind.TIMEOUT
        process = self.process
        return not (self.fatal_failure or self.waiting or late or process.unsent or process.stdout_closed)

    def start(self, seed: int) -> None:
        self._send_request(
            protocol.start_message(self.seat, seed, self._limits), self._limits.startup_seconds
        )

    def request_order(self, view: Message, events: list[Message], checker: OrderChecker) -> None:
        self._turn, self._view, self._checker, self._simulator = view["turn"], view, checker, None
        if self.fatal_failure:
            self.order, self.failure = None, FailedRequest(self.fatal_failure.kind, "is still down")
            return
        clock = protocol.clock_fields(self._limits.turn_seconds, self.bank_seconds)
        message = protocol.turn_message(self.seat, view, events, clock)
        self._send_request(message, self._limits.turn_seconds + self.bank_seconds)

    def finish(self, result: Result) -> None:
        if not self.fatal_failure:
            self.process.send(protocol.result_message(result))
        self.process.games_played += 1

    def advance(self, ready_descriptors: Iterable[int], waited_seconds: float) -> None:
        """Handle what the bot has written, and run its clock.

        The bot is charged for the wait and for our work on its own lines, never for work on another bot's.
        """
        began, process = time.monotonic(), self.process
        for descriptor in ready_descriptors:
            process.handle_ready(descriptor)
        for _ in range(min(len(process.lines), MAX_LINES_AT_ONCE)):
            if not self.waiting or self._handle_line(process.lines.popleft()) in COSTLY_TYPES:
                break
        self.spent_seconds += waited_seconds + min(time.monotonic() - began, POLL_SECONDS)
        if self.waiting:
            self._check_for_failure()
        if not self.waiting and self._turn:
            self.slowest_seconds = max(self.slowest_seconds, self.spent_seconds)
            overtime = max(self.spent_seconds - self._limits.turn_seconds, 0)
            self.bank_seconds = max(self.bank_seconds - overtime, 0)

    def _send_request(self, request: Message, allowed_seconds: float) -> None:
        self.allowed_seconds, self.spent_seconds = allowed_seconds, 0.0
        self.waiting, self.order, self.failure, self._explainer = True, None, None, TimeoutExplainer()
        self.process.send(request)

    def _check_for_failure(self) -> None:
        process = self.process
        if process.stdout_closed and not process.lines:
            kind, how = process.stop()
            summary = process.transcript.summary()
            self._fail(kind, f"{how}; it last wrote: {summary}" if summary else how, fatal=True)
        elif len(process.unsent) > MAX_UNREAD_BYTES:
            self._fail(FaultKind.CRASH, "was stopped, since it does not read its standard input", fatal=True)
        elif self.spent_seconds >= self.allowed_seconds:
            wanted = "order" if self._turn else '{"type": "ready"}'
            cause = self._explainer.explain(process.partial_line, process.transcript)
            message = f"sent no {wanted} in {self.allowed_seconds:.3g} s; {cause}"
            self._fail(FaultKind.TIMEOUT, message, fatal=not self._turn)

    def _fail(self, kind: FaultKind, message: str, *, fatal: bool = False) -> None:
        self.waiting, self.failure = False, FailedRequest(kind, printable(message))
        if fatal:
            self.fatal_failure = self.failure

    def _handle_line(self, line: bytes) -> str | None:
        """Act on one line. Return its message's type, or None if it was ignored."""
        try:
            message = protocol.parse_message(line)
            if message["type"] in ("preview", "simulate"):
                self._reply(message, self._answer(message))
            elif message["type"] == "sketch":
                self._handle_sketch(message)
            elif message["type"] == "order":
                self._handle_order(message)
            else:
                self._handle_ready(message)
        except IgnoredLine as reason:
            if protocol.looks_like_sketch(line):
                self.sketch_book.report(self._turn, f"dropped a sketch whose line {reason}")
            elif line.strip():
                self._explainer.add_ignored(line, str(reason))
                self.process.transcript.add_ignored(line)
            return None
        return str(message["type"])

    def _handle_ready(self, message: Message) -> None:
        if self._turn:
            raise IgnoredLine("answers a `start`, and a `turn` was sent")
        if (version := message.get("protocol")) in (None, protocol.LINE_PROTOCOL_VERSION):
            self.waiting = False
        else:
            text = f"speaks line protocol {version!r:.20}, and this Furball {protocol.LINE_PROTOCOL_VERSION}"
            self._fail(FaultKind.CRASH, text, fatal=True)

    def _handle_order(self, message: Message) -> None:
        turn = message.get("turn")
        if not self._turn:
            raise IgnoredLine("is an order, and no turn is open")
        if type(turn) in (int, float) and turn < self._turn:  # type: ignore[operator]
            raise IgnoredLine(f'is for an earlier turn: this order must repeat "turn": {self._turn}')
        try:
            if turn != self._turn:
                found = "none" if turn is None else f"{turn!r:.20}"
                raise IllegalOrder(f'an order must repeat "turn": {self._turn}, and this has {found}')
            order = protocol.parse_order(message)
            self._checker.check(self.seat, order)
        except IllegalOrder as error:
            self._reply(message, protocol.illegal_order_message(error))
            self._fail(FaultKind.ILLEGAL_ORDER, str(error).removeprefix(f"{self.seat}: "))
        else:
            self.waiting, self.order = False, order

    def _handle_sketch(self, message: Message) -> None:
        if not self._turn or message.get("turn") != self._turn:
            raise IgnoredLine('does not repeat the open "turn", or came after that turn\'s order')
        if not isinstance(shapes := message.get("shapes"), list):
            raise IgnoredLine('has no list of "shapes"')
        self.sketch_book.add(self._turn, shapes)

    def _answer(self, message: Message) -> Message:
        """Return the answer to a `preview` or a `simulate`."""
        if not self._turn or message.get("turn", self._turn) != self._turn:
            return protocol.error_message(ErrorCode.WRONG_TURN, "that turn is not open")
        try:
            if message["type"] == "simulate":
                self._simulator = self._simulator or Simulator(self.seat, self._view)
                return self._simulator.simulate(message)
            preview = self._checker.preview(self.seat, protocol.parse_order(message))
        except IllegalOrder as error:
            return protocol.illegal_order_message(error)
        except Refusal as refusal:
            return protocol.error_message(refusal.code, str(refusal), refusal.rule)
        return {"type": "previewed", "preview": preview}

    def _reply(self, message: Message, reply: Message) -> None:
        echo = {"id": message["id"]} if isinstance(message.get("id"), int | float | str) else {}
        self.process.send(reply | {"turn": self._turn} | echo)


def wait_for_answers(sessions: Iterable[BotSession]) -> None:
    """Wait until every session has an answer or a failure. The bots all think at the same time."""
    waiting = list(sessions)
    while waiting := [session for session in waiting if session.waiting]:
        wanted, owners = [], {}
        timeout = POLL_SECONDS
        for session in waiting:
            process = session.process
            if process.lines or process.stdout_closed:  # read no more until those lines are handled
                timeout = 0
                continue
            timeout = min(timeout, session.allowed_seconds - session.spent_seconds)
            for descriptor, event in process.poll_events():
                wanted.append((descriptor, event))
                owners[descriptor] = session
        began = time.monotonic()
        ready = poll_pipes(wanted, timeout)
        waited = min(time.monotonic() - began, POLL_SECONDS)
        for session in waiting:
            session.advance([descriptor for descriptor in ready if owners[descriptor] is session], waited)
