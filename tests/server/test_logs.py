"""The log keeps users' text as text, and cannot stop the server."""

import errno
import io
import sys

import pytest

from furball_server.logs import make_logger

NAME = "ann\x1b]0;title\x07\u202e\x9b2J"


@pytest.mark.parametrize("terminal", [True, False])
def test_a_name_stays_text_in_a_field_and_in_a_traceback(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    make_logger(True).error("request failed", name=NAME + "\nforged line", exc_info=ValueError(NAME))
    logged = stream.getvalue()
    assert logged.count("]0;title") == 2
    assert [code for code in ("\x1b]", "\x07", "\u202e", "\x9b", "\nforged") if code in logged] == []


def test_a_line_that_a_full_disk_refuses_is_dropped(monkeypatch):
    class Full(io.StringIO):
        def write(self, text):
            if "first" in text:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(text)

    monkeypatch.setattr(sys, "stderr", Full())
    log = make_logger(True)
    log.error("first")
    log.info("second")
    assert '"event": "second"' in sys.stderr.getvalue()
