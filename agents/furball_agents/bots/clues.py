"""Why a bot's answer did not come, in words that its author can act on."""

import re

from furball_agents.bots.process import BotProcess

SHOWN_BYTES = 120
ATTEMPT = re.compile(rb"\b(type|legs)\b")  # a line that was meant as a message
ON_STDERR = re.compile(r'^\{\s*"type":\s*"(ready|order)"', re.MULTILINE)


class Clues:
    """What was ignored since one question was asked."""

    def __init__(self) -> None:
        self._attempt = self._chatter = ""

    def note(self, line: bytes, why: str) -> None:
        if ATTEMPT.search(line):
            self._attempt = _about(line, why)
        else:
            self._chatter = _about(line, why)

    def explain_silence(self, process: BotProcess) -> str:
        if ATTEMPT.search(process.partial):
            return _about(process.partial, "has no newline at its end")
        if self._attempt:
            return self._attempt
        if ON_STDERR.search(process.transcript.text()):
            return "it writes messages to standard error, and they belong on standard output"
        return self._chatter or "it is too slow, did not flush its output, or waits for more than one line"


def _about(line: bytes, why: str) -> str:
    return f"its line `{line[:SHOWN_BYTES].decode(errors='replace').strip()}` {why}"
