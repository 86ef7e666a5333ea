"""The server's log: readable on a terminal, JSON lines anywhere else. It changes no global setting."""

import asyncio
import json
import logging
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

from furball.text import printable

_to_json = json.JSONEncoder(default=repr).encode  # JSONRenderer would make an encoder for each line


def make_logger(enabled: bool, write: Callable[[str], None] | None = None) -> FilteringBoundLogger:
    """Make a logger that passes each rendered line to `write`, or by default to standard error."""
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        _escape_traceback,
        # repr() keeps control characters in users' names away from the terminal.
        structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else lambda _logger, _level, line: _to_json(line),
    ]
    level = logging.INFO if enabled else logging.CRITICAL
    logger: FilteringBoundLogger = structlog.wrap_logger(
        _LineSink(write or _stderr_writer()), processors, structlog.make_filtering_bound_logger(level)
    ).bind()
    return logger


class BatchedLog:
    """Counts the runtime's log lines, and writes them once per round of the event loop.

    Rendering lines in a run keeps the logger in the CPU's cache, and they then take one system call.
    """

    def __init__(self, enabled: bool, on_log: Callable[[str, Mapping[str, object]], None] | None) -> None:
        self.counts = Counter[str]()  # by event
        self._on_log = on_log
        self._waiting: list[tuple[str, dict[str, object]]] = []
        self._rendered: list[str] = []
        self._logger = make_logger(enabled, self._rendered.append)
        self._write = _stderr_writer()

    def add(self, event: str, fields: dict[str, object]) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self.flush)
        self._waiting.append((event, fields))
        self.counts[event] += 1
        if self._on_log:
            self._on_log(event, fields)

    def flush(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting = self._waiting, []
        for event, fields in waiting:
            is_error = "exc_info" in fields or event == "journal failing"
            (self._logger.error if is_error else self._logger.info)(event, **fields)
        if self._rendered:
            self._write("\n".join(self._rendered))
            self._rendered.clear()


def websockets_logger(log: FilteringBoundLogger) -> logging.Logger:
    """Make a standard logger for websockets, which turns each of its warnings into one line of `log`."""
    logger = logging.Logger("furball.sockets", logging.WARNING)
    logger.addHandler(_WarningForwarder(log))
    return logger


def _stderr_writer() -> Callable[[str], None]:
    stderr = structlog.WriteLogger(sys.stderr)

    def write(text: str) -> None:
        with suppress(OSError):  # a full disk or a closed pipe must not stop the matches
            stderr.msg(text)

    return write


def _escape_traceback(_logger: object, _level: str, line: EventDict) -> EventDict:
    """Replace control characters in a traceback. It is printed without repr(), and may quote a user."""
    if "exception" in line:
        line["exception"] = "\n".join(map(printable, line["exception"].split("\n")))
    return line


class _LineSink:
    """The logger that structlog wraps: every level goes to one function."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self.info = self.warning = self.error = write


class _WarningForwarder(logging.Handler):
    def __init__(self, log: FilteringBoundLogger) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        self._log.warning("socket trouble", what=record.getMessage(), why=repr(error))
