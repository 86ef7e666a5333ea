"""One bot in one seat of one game: what it has been asked, what it has answered, and its clock."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from furball import IllegalOrder, Order, Preview, Result
from furball.protocol.refusal import ErrorCode
from furball.text import printable
from furball_agents.bots import lines
from furball_agents.bots.clues import Clues
from furball_agents.bots.limits import MAX_UNREAD_BYTES, BotLimits
from furball_agents.bots.lines import Message, Noise
from furball_agents.bots.process import BotProcess
from furball_agents.bots.report import FaultKind

POLL_SECONDS = 0.1  # the most that one wait can cost a bot, even if we were suspended during it
LINES_AT_ONCE = 32  # so that one bot's flood holds up no other's previews


class Trouble(NamedTuple):
    kind: FaultKind
    message: str


class Judge(Protocol):
    """The rules, as `Game` has them. Both raise IllegalOrder."""

    def check(self, seat: str, order: Order) -> None: ...
    def preview(self, seat: str, order: Order) -> Preview: ...


class Cockpit:
    """Ask with `start` or `ask`, call `wait_for`, and then read `order` or `trouble`."""

    _judge: Judge

    def __init__(self, seat: str, process: BotProcess, limits: BotLimits) -> None:
        self.seat, self.process, self._limits = seat, process, limits
        self.bank_seconds = limits.bank_seconds
        self.allowed_seconds = self.spent_seconds = self.slowest_seconds = 0.0
        self.owing = False
        self.order: Order | None = None
        self.trouble: Trouble | None = None
        self.down: Trouble | None = None  # why it takes no more part in this game
        self._clues = Clues()
        self._turn = 0  # the one asked; 0 while it starts

    @property
    def in_step(self) -> bool:
        """Whether its process is fit for another game."""
        late = self.trouble is not None and self.trouble.kind == FaultKind.TIMEOUT
        return not (self.down or self.owing or late or self.process.unsent or self.process.at_end)

    def start(self, seed: int) -> None:
        self._open(self._limits.startup_seconds, lines.start_message(self.seat, seed, self._limits))

    def ask(self, view: Message, events: list[Message], judge: Judge) -> None:
        self._turn, self._judge = view["turn"], judge
        if self.down:
            self.order, self.trouble = None, Trouble(self.down.kind, "is still down")
            return
        clock = lines.clock_fields(self._limits.turn_seconds, self.bank_seconds)
        message = lines.turn_message(self.seat, view, events, clock)
        self._open(self._limits.turn_seconds + self.bank_seconds, message)

    def finish(self, result: Result) -> None:
        if not self.down:
            self.process.send(lines.result_message(result))
        self.process.games += 1

    def attend(self, descriptors: Iterable[int], waited_seconds: float) -> None:
        """A bot pays for our wait and for our work on its own lines, never for work on another's."""
        began, process = time.monotonic(), self.process
        for descriptor in descriptors:
            process.serve(descriptor)
        for _ in range(min(len(process.lines), LINES_AT_ONCE)):
            if self.owing:
                self._hear(process.lines.popleft())
        self.spent_seconds += waited_seconds + min(time.monotonic() - began, POLL_SECONDS)
        if self.owing:
            self._look_for_trouble()
        if not self.owing and self._turn:
            self.slowest_seconds = max(self.slowest_seconds, self.spent_seconds)
            overtime = max(self.spent_seconds - self._limits.turn_seconds, 0)
            self.bank_seconds = max(self.bank_seconds - overtime, 0)

    def _open(self, allowed_seconds: float, question: Message) -> None:
        self.allowed_seconds, self.spent_seconds = allowed_seconds, 0.0
        self.owing, self.order, self.trouble, self._clues = True, None, None, Clues()
        self.process.send(question)

    def _look_for_trouble(self) -> None:
        process = self.process
        if process.at_end and not process.lines:
            kind, how = process.stop()
            words = process.transcript.last_words()
            self._go_down(kind, f"{how}; it last wrote: {words}" if words else how)
        elif len(process.unsent) > MAX_UNREAD_BYTES:
            self._go_down(FaultKind.CRASH, "was stopped, since it does not read its standard input")
        elif self.spent_seconds >= self.allowed_seconds:
            wanted = "order" if self._turn else '{"type": "ready"}'
            clue = self._clues.explain_silence(process)
            words = f"sent no {wanted} in {self.allowed_seconds:.3g} s; {clue}"
            (self._fail if self._turn else self._go_down)(FaultKind.TIMEOUT, words)

    def _fail(self, kind: FaultKind, words: str) -> None:
        self.owing, self.trouble = False, Trouble(kind, printable(words))

    def _go_down(self, kind: FaultKind, words: str) -> None:
        self._fail(kind, words)
        self.down = self.trouble

    def _hear(self, line: bytes) -> None:
        try:
            self._take(lines.read_message(line))
        except Noise as why:
            if line.strip():
                self._clues.note(line, str(why))
                self.process.transcript.add_ignored(line)

    def _take(self, message: Message) -> None:
        if message["type"] == "preview":
            self._answer(message, self._preview(message))
        elif message["type"] == "order":
            self._take_order(message)
        elif self._turn:
            raise Noise("answers a `start`, and a `turn` was sent")
        elif (spoken := message.get("protocol")) in (None, lines.LINE_PROTOCOL_VERSION):
            self.owing = False
        else:
            words = f"speaks line protocol {spoken!r:.20}, and this Furball {lines.LINE_PROTOCOL_VERSION}"
            self._go_down(FaultKind.CRASH, words)

    def _take_order(self, message: Message) -> None:
        turn = message.get("turn")
        if not self._turn:
            raise Noise("is an order, and no turn is open")
        if type(turn) in (int, float) and turn < self._turn:  # type: ignore[operator]
            raise Noise(f'is for an earlier turn: this order must repeat "turn": {self._turn}')
        try:
            if turn != self._turn:
                found = "none" if turn is None else f"{turn!r:.20}"
                raise IllegalOrder(f'an order must repeat "turn": {self._turn}, and this has {found}')
            order = _order_in(message)
            self._judge.check(self.seat, order)
        except IllegalOrder as error:
            self._answer(message, lines.refusal_of(error))
            self._fail(FaultKind.ILLEGAL_ORDER, str(error).removeprefix(f"{self.seat}: "))
        else:
            self.owing, self.order = False, order

    def _preview(self, message: Message) -> Message:
        if not self._turn or message.get("turn", self._turn) != self._turn:
            return lines.error_message(ErrorCode.WRONG_TURN, "that turn is not open")
        try:
            return {"type": "previewed", "preview": self._judge.preview(self.seat, _order_in(message))}
        except IllegalOrder as error:
            return lines.refusal_of(error)

    def _answer(self, request: Message, answer: Message) -> None:
        echo = {"id": request["id"]} if isinstance(request.get("id"), int | float | str) else {}
        self.process.send(answer | {"turn": self._turn} | echo)


def _order_in(message: Message) -> Order:
    if "order" not in message:
        raise IllegalOrder('the message needs an "order", such as {"legs": [{"forward": 40}]}')
    return Order.from_data(message["order"])
