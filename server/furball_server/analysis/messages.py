"""What passes between the server and an analysis process: msgpack, each message after its length."""

import msgspec
from msgspec import Struct

from furball import View
from furball.debrief import AssessedOrder

LENGTH_BYTES = 4


class FindHints(Struct, tag=True):
    view: View


class AdvanceDebrief(Struct, tag=True):
    """Do a little of a match's debrief."""

    match: str
    replay: bytes  # only the first time, and after `needs_replay`; otherwise empty


Task = FindHints | AdvanceDebrief


class Answer(Struct, kw_only=True):
    """The answer to a task. A debrief that is not yet done has only its `progress`."""

    cpu_seconds: float = 0
    hints: list[AssessedOrder] = []
    progress: float = 0  # from 0 to 1
    needs_replay: bool = False  # the process that began the debrief has ended
    debrief: bytes = b""  # gzipped JSON
    problem: str = ""  # why the replay has no debrief
    failure: str = ""  # a traceback


def framed(message: Task | Answer) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body
