"""A session's clock, with a fake process and no real time."""

import json
from collections import deque
from types import SimpleNamespace

import pytest

from furball_agents.bots import session as session_module
from furball_agents.bots.diagnostics import Transcript
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.session import BotSession

ANY_ORDER_IS_LEGAL = SimpleNamespace(check=lambda seat, order: None)


class FakeProcess:
    def __init__(self):
        self.lines, self.sent, self.transcript = deque(), [], Transcript(1024)
        self.partial_line, self.unsent, self.stdout_closed = b"", b"", False

    def send(self, message):
        self.sent.append(message)


@pytest.fixture
def session(monkeypatch):
    monkeypatch.setattr(session_module, "time", SimpleNamespace(monotonic=lambda: 0.0))
    return BotSession("blue-1", FakeProcess(), BotLimits(turn_seconds=1, bank_seconds=10))


def play_turn(session, turn, thinking_seconds):
    """Return the kind of fault, or None."""
    session.request_order({"turn": turn}, [], ANY_ORDER_IS_LEGAL)
    session.advance([], thinking_seconds)
    if session.waiting:
        order = {"type": "order", "turn": turn, "order": {"legs": [{"forward": 30}]}}
        session.process.lines.append(json.dumps(order).encode())
        session.advance([], 0)
    return session.failure and session.failure.kind


def test_the_bank_covers_slow_turns_until_it_is_spent(session):
    assert [play_turn(session, turn, 5) for turn in (1, 2, 3)] == [None, None, "timeout"]
    assert play_turn(session, 4, 0.5) is None
    assert [message["bank_ms"] for message in session.process.sent] == [10_000, 6_000, 2_000, 0]


def test_a_quick_turn_adds_nothing_to_the_bank(session):
    assert [play_turn(session, 1, 0.25), play_turn(session, 2, 11)] == [None, "timeout"]
