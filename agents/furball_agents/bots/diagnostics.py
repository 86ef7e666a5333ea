"""Keeps a bot's standard error and ignored lines, and explains from them why it failed."""

import re

from furball.text import printable
from furball_agents.bots.limits import BotLimits

IGNORED_PREFIX = "[stdout] "  # marks a line of standard output that was not a message
MAX_IGNORED_BYTES = 1200
SUMMARY_LINES = 3
SUMMARY_CHARACTERS = 300
TRACEBACK_LINES = 25
QUOTED_BYTES = 120
EXCEPTION_LINE = re.compile(r"[\w.]*(Error|Exception)\b")  # as Python, Node and Java print it
LOOKS_LIKE_MESSAGE = re.compile(rb"\b(type|legs)\b")
MESSAGE_ON_STDERR = re.compile(r'^\{\s*"type":\s*"(ready|order)"', re.MULTILINE)

# How programs report what the sandbox denied them, each with what would grant it. The first match counts.
NO_ROOM = r"No space left|ENOSPC|File too large|File size limit"
NO_NETWORK = (
    r"Network is unreachable|name resolution|not resolve|Name or service not known|Connection refused|"
    r"ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|UnknownHost|dns error|failed to download|dial tcp"
)
NO_FILE = (
    r"No such file|ENOENT|FileNotFound|NoSuchFile|[Cc]annot open|can't open|Cannot find module|: not found"
)
OUTSIDE_FILE_HINT = "if it needs a file outside its folder, --allow-read PATH grants it"
RUN_HINTS = {
    NO_ROOM: "the sandbox caps what a bot writes: --disk-mib raises the cap",
    NO_NETWORK: "the sandbox has no network: only --no-sandbox grants it",
    NO_FILE: OUTSIDE_FILE_HINT,
}
BUILD_HINTS = {
    NO_ROOM: "the sandbox caps what a build writes: --build-mib raises the cap",
    NO_NETWORK: "a build has no network without --build-network",
    NO_FILE: OUTSIDE_FILE_HINT,
}


def sandbox_hint(output: str, hints: dict[str, str], limits: BotLimits) -> str:
    """If a failed command's output suggests that the sandbox stopped it, the remedy, in brackets."""
    if not limits.uses_bubblewrap:
        return ""
    granted = {BUILD_HINTS[NO_NETWORK]} if limits.build_network else set()
    found = (hint for sign, hint in hints.items() if hint not in granted and re.search(sign, output))
    return next((f" ({hint})" for hint in found), "")


class Transcript:
    """A bot's standard error and ignored lines.

    Past `max_bytes` it drops the middle, since the cause of a fault is usually at the start or the end.
    """

    def __init__(self, max_bytes: int) -> None:
        self._half = max_bytes // 2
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
        self.add(IGNORED_PREFIX.encode() + line[:MAX_IGNORED_BYTES] + b"\n")

    def text(self) -> str:
        """All that was kept, made safe to print on a terminal."""
        gap = f"\n[{self._dropped:,} bytes left out]\n" if self._dropped and self._half else ""
        return printable_lines((self._head + gap.encode() + self._tail).decode(errors="replace"))

    def summary(self) -> str:
        """The last exception, or else the last few lines, as one line."""
        lines = [line for line in last_lines(self.text()).splitlines() if line.strip()]
        if exceptions := list(filter(EXCEPTION_LINE.match, lines)):
            return exceptions[-1][:SUMMARY_CHARACTERS]
        return " | ".join(map(str.strip, lines[-SUMMARY_LINES:]))[-SUMMARY_CHARACTERS:]


class TimeoutExplainer:
    """Remembers the lines ignored while one answer was awaited, to say why that answer never came."""

    def __init__(self) -> None:
        self._failed_message = self._other_line = ""

    def add_ignored(self, line: bytes, reason: str) -> None:
        if LOOKS_LIKE_MESSAGE.search(line):
            self._failed_message = _quote(line, reason)
        else:
            self._other_line = _quote(line, reason)

    def explain(self, partial_line: bytes, transcript: Transcript) -> str:
        """The likeliest cause, in words that the bot's author can act on."""
        if LOOKS_LIKE_MESSAGE.search(partial_line):
            return _quote(partial_line, "has no newline at its end")
        if self._failed_message:
            return self._failed_message
        if MESSAGE_ON_STDERR.search(transcript.text()):
            return "it writes messages to standard error, and they belong on standard output"
        return self._other_line or "it is too slow, did not flush its output, or waits for more than one line"


def _quote(line: bytes, reason: str) -> str:
    return f"its line `{line[:QUOTED_BYTES].decode(errors='replace').strip()}` {reason}"


def printable_lines(text: str) -> str:
    """Like `printable`, but keeps line breaks and expands tabs."""
    return "\n".join(printable(line.expandtabs()) for line in text.splitlines())


def last_lines(text: str) -> str:
    """The end of `text`: enough lines to hold a traceback."""
    return "\n".join(text.splitlines()[-TRACEBACK_LINES:])


def with_last_lines(message: str, transcript: str) -> str:
    """`message`, followed by the end of `transcript` unless the message already quotes all of that."""
    tail = last_lines(transcript)
    quoted = all(line.removeprefix(IGNORED_PREFIX).strip() in message for line in tail.splitlines())
    return message if quoted else f"{message}\n{tail}"
