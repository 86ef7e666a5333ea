"""The frames of one round of the loop, and the messages in them that their senders can afford.

Python runs faster while its code stays in the CPU's caches. So all the frames are
decoded, then all answered, like with like, and then all carried out.
"""

import asyncio
from operator import attrgetter

from msgspec import Struct

from furball.protocol import Codec, Refusal
from furball_server.connection import Connection
from furball_server.errors import error_reply
from furball_server.host import Host
from furball_server.line import Line
from furball_server.metrics import Tally
from furball_server.outbox import Outbox

BYTES_PER_MESSAGE = 1024  # a frame costs at least a message for each of these
REFUSAL_SECONDS = 0.001  # of not reading, for each message refused, so that refusing a flood is cheap
SHARE_FRAMES = 32  # of one connection, and then others get a turn; a long frame counts as all of them
MOST_FRAMES = 256  # in one outbox, which bounds the memory that their answers take


class Arrival(Struct, gc=False):
    kind: str  # of its connection's first message, so that sorting keeps a connection's frames in order
    line: Line
    messages: list[object] | Refusal
    size_bytes: int


class Tray:
    def __init__(self, host: Host, tally: Tally) -> None:
        self.stopping = False
        self._host = host
        self._tally = tally
        self._loop = asyncio.get_running_loop()
        self._frames: list[tuple[Line, Codec, bytes]] = []

    def take(self, line: Line, connection: Connection, frame: bytes) -> bool:
        """Put it in, unless the connection has to wait."""
        if line.in_tray >= SHARE_FRAMES or connection.behind or line.resting_until > self._loop.time():
            return False
        self._put(line, connection.codec, frame)
        return True

    async def put_in_turn(self, line: Line, connection: Connection, frame: bytes) -> None:
        if line.in_tray >= SHARE_FRAMES:
            await asyncio.sleep(0)
        if line.resting_until > self._loop.time():
            await asyncio.sleep(line.resting_until - self._loop.time())
        await connection.catch_up()
        self._put(line, connection.codec, frame)

    def empty(self) -> None:
        frames, self._frames = self._frames, []
        for first in range(0, len(frames), MOST_FRAMES):
            self._answer(self._open(frames[first : first + MOST_FRAMES]))

    def _put(self, line: Line, codec: Codec, frame: bytes) -> None:
        if not self._frames:
            self._loop.call_soon(self.empty)
        line.in_tray += SHARE_FRAMES if len(frame) > BYTES_PER_MESSAGE else 1
        self._frames.append((line, codec, frame))

    def _open(self, frames: list[tuple[Line, Codec, bytes]]) -> list[Arrival]:
        arrivals: list[Arrival] = []
        kinds: dict[Line, str] = {}
        for line, codec, frame in frames:
            line.in_tray = 0
            if self.stopping or line.dismissed:
                continue
            try:
                messages: list[object] | Refusal = codec.decode(frame)
            except Refusal as refusal:
                messages = refusal
            except Exception as error:
                self._dismiss(line, error)
                continue
            arrivals.append(Arrival(kinds.setdefault(line, _kind(messages)), line, messages, len(frame)))
        return sorted(arrivals, key=attrgetter("kind"))

    def _answer(self, arrivals: list[Arrival]) -> None:
        out, now, real_now = Outbox(), self._host.now(), self._loop.time()
        for arrival in arrivals:
            if arrival.line.dismissed:
                continue
            rows, first_answer = len(out.rows), len(out.messages)
            try:
                self._receive(arrival, now, real_now, out)
            except Exception as error:
                self._dismiss(arrival.line, error)
            if len(out.rows) == rows:
                out.rowless.update(range(first_answer, len(out.messages)))
        self._host.carry_out(out)

    def _receive(self, arrival: Arrival, now: float, real_now: float, out: Outbox) -> None:
        """Allowances go by real time, as the host's may stand still."""
        line, messages, size_bytes = arrival.line, arrival.messages, arrival.size_bytes
        if isinstance(messages, Refusal):
            self._refuse(line, None, messages, out)
            messages = []
        refused = 0
        for data in messages:
            try:
                guessing = line.pay(data, real_now)
            except Refusal as refusal:
                refused += 1
                self._refuse(line, data, refusal, out)
                continue
            first_answer = len(out.messages)
            self._host.receive(line.peer, data, now, out)
            if guessing:
                line.settle(out, first_answer)
        self._tally.messages += len(messages)
        self._tally.received_bytes += size_bytes
        weight = size_bytes // BYTES_PER_MESSAGE
        if not messages or refused:
            rest_seconds = max(refused, weight, 1) * REFUSAL_SECONDS
            line.resting_until = max(line.resting_until, self._loop.time()) + rest_seconds
        elif weight > len(messages):
            line.messages.charge(weight - len(messages))

    def _dismiss(self, line: Line, error: Exception) -> None:
        line.dismissed = True
        self._host.connections[line.peer].fail(error)

    def _refuse(self, line: Line, data: object, refusal: Refusal, out: Outbox) -> None:
        self._tally.refusals[refusal.code] += 1
        out.send(line.peer, error_reply(data, refusal))


def _kind(messages: list[object] | Refusal) -> str:
    first = messages[0] if isinstance(messages, list) and messages else None
    return kind if isinstance(first, dict) and isinstance(kind := first.get("type"), str) else ""
