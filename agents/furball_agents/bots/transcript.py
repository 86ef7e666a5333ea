"""What a bot wrote for people to read."""

import re

from furball.text import printable

IGNORED_MARK = "[stdout] "  # before a line of standard output that was no message
IGNORED_BYTES = 1200
LAST_LINES = 3
LAST_CHARACTERS = 300
TRACE_LINES = 25
EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b")  # as Python, Node and Java begin its line


class Transcript:
    """Keeps the start and the end, where causes usually are."""

    def __init__(self, cap_bytes: int) -> None:
        self._half = cap_bytes // 2
        self._head, self._tail = bytearray(), bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        room = self._half - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self._dropped += excess

    def add_ignored(self, line: bytes) -> None:
        self.add(IGNORED_MARK.encode() + line[:IGNORED_BYTES] + b"\n")

    def text(self) -> str:
        """Safe for a terminal."""
        gap = f"\n[{self._dropped:,} bytes left out]\n" if self._dropped and self._half else ""
        whole = (self._head + gap.encode() + self._tail).decode(errors="replace")
        return "\n".join(printable(line.expandtabs()) for line in whole.splitlines())

    def last_words(self) -> str:
        """In one line. An exception says more than the stack trace around it."""
        lines = [line for line in ending(self.text()).splitlines() if line.strip()]
        if raised := list(filter(EXCEPTION.match, lines)):
            return raised[-1][:LAST_CHARACTERS]
        return " | ".join(map(str.strip, lines[-LAST_LINES:]))[-LAST_CHARACTERS:]


def ending(text: str) -> str:
    """Enough lines for a stack trace."""
    return "\n".join(text.splitlines()[-TRACE_LINES:])


def with_trace(words: str, text: str) -> str:
    """`words`, and under them the end of a transcript, unless they quote it all."""
    trace = ending(text)
    quoted = all(line.removeprefix(IGNORED_MARK).strip() in words for line in trace.splitlines())
    return words if quoted else f"{words}\n{trace}"
