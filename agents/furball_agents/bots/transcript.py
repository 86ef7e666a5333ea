"""What a bot wrote for people to read."""

from furball.narration import printable

LAST_LINES = 3
LAST_CHARACTERS = 300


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

    def text(self) -> str:
        """Safe for a terminal."""
        gap = f"\n[{self._dropped:,} bytes left out]\n" if self._dropped and self._half else ""
        whole = (self._head + gap.encode() + self._tail).decode(errors="replace")
        return "\n".join(printable(line.expandtabs()) for line in whole.splitlines())

    def last_words(self) -> str:
        lines = [line.strip() for line in self.text().splitlines() if line.strip()]
        return " | ".join(lines[-LAST_LINES:])[-LAST_CHARACTERS:]
