"""The server's log: readable on a terminal, JSON lines anywhere else. It changes no global setting."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

from furball.text import printable

_to_json = json.JSONEncoder(default=repr).encode  # JSONRenderer would make an encoder for each line


def make_log(enabled: bool) -> FilteringBoundLogger:
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        _plain_traceback,
        # repr() keeps control characters in users' names away from the terminal.
        structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else lambda _logger, _level, line: _to_json(line),
    ]
    level = logging.INFO if enabled else logging.CRITICAL
    log: FilteringBoundLogger = structlog.wrap_logger(
        _Printer(sys.stderr), processors, structlog.make_filtering_bound_logger(level)
    ).bind()
    return log


@contextmanager
def in_one_write(log: FilteringBoundLogger) -> Iterator[None]:
    printer: _Printer = log._logger  # type: ignore[attr-defined]
    lines = printer.held = []
    try:
        yield
    finally:
        printer.held = None
        if lines:
            printer.msg("\n".join(lines))


def _plain_traceback(_logger: object, _level: str, line: EventDict) -> EventDict:
    """It is printed with no repr(), and an exception's words may hold a user's."""
    if "exception" in line:
        line["exception"] = "\n".join(map(printable, line["exception"].split("\n")))
    return line


class _Printer(structlog.WriteLogger):
    """A log on a full disk or a closed pipe must not stop the matches."""

    held: list[str] | None = None

    def msg(self, message: str) -> None:
        if self.held is not None:
            self.held.append(message)
            return
        with suppress(OSError):
            super().msg(message)

    info = warning = error = msg


class _Relay(logging.Handler):
    def __init__(self, log: FilteringBoundLogger) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        self._log.warning("socket trouble", what=record.getMessage(), why=repr(error))


def socket_logger(log: FilteringBoundLogger) -> logging.Logger:
    """For websockets, whose warnings become one line each of our log."""
    logger = logging.Logger("furball.sockets", logging.WARNING)
    logger.addHandler(_Relay(log))
    return logger
