"""Records what a server has said about each match, and checks it after restarts and against the replay."""

import hashlib
import secrets
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from furball import Order, ReplayError
from furball import protocol as wire
from furball.patch import Document, apply_patch
from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay

TEAMS = {"blue-1": "blue", "red-1": "red"}
START_SECONDS = 0.5  # allowed between a server's clock starting and our reading that it listens
MAX_EXAMPLES = 10
FAULTS = ("lost_matches", "lost_orders", "changed_turns", "shrunk_clocks", "bad_replays")


@dataclass
class CrashReport:
    """How many checks of each kind were made, and how many failed."""

    checks: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def check(self, kind: str, passed: bool, fault: str, where: str) -> None:
        self.checks[kind] += 1
        if not passed:
            self.faults[fault] += 1
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(f"{fault}: {where}")


class AnnouncedDeadline(NamedTuple):
    """A turn's deadline on this process's monotonic clock. It is never later than the server's."""

    turn: int
    at: float


@dataclass
class MatchAudit:
    """The accepted orders, views and deadline of one match, as its client was told them."""

    report: CrashReport
    seats: tuple[str, ...]  # ours; a pilot of the server flies any other
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    match: str = ""
    seated: set[str] = field(default_factory=set)
    over: bool = False
    accepted: dict[tuple[int, str], Order] = field(default_factory=dict)
    shown: dict[tuple[int, str], bytes] = field(default_factory=dict)
    latest_turn: int = 0
    deadline: AnnouncedDeadline | None = None

    def seat_token(self, seat: str) -> str:
        return self.token + seat

    def check_view(self, turn: int, seat: str, view: Document) -> None:
        """Record a view, and check it against any that was sent for the same turn before."""
        self.latest_turn = max(self.latest_turn, turn)
        if (turn, seat) in self.shown:
            passed = self.shown[turn, seat] == _digest(view)
            self.report.check("views", passed, "changed_turns", self._where(turn, seat))
        self.shown[turn, seat] = _digest(view)

    def check_resumed(self, snapshot: wire.Snapshot, killed_at: float, served_seconds: float) -> None:
        turn, seat = snapshot.turn, snapshot.seat or ""
        where = self._where(turn, seat)
        self.report.check("resumes", turn >= self.latest_turn, "changed_turns", f"{where} went back")
        pending = None if snapshot.order is None else Order.from_data(snapshot.order)
        if (turn, seat) in self.accepted:
            self.report.check("pending_orders", pending == self.accepted[turn, seat], "lost_orders", where)
        if self.deadline and self.deadline.turn == turn and seat == self.seats[0]:
            at_start_seconds = (snapshot.deadline_ms or 0) / 1000 + served_seconds + START_SECONDS
            self.report.check(
                "clocks", at_start_seconds >= self.deadline.at - killed_at, "shrunk_clocks", where
            )

    def check_replay(self, data: bytes) -> None:
        try:
            replay = Replay(data)
            verify_replay(replay)
        except ReplayError as error:
            self.report.check("replays", False, "bad_replays", f"{self.match}: {error}")
            return
        self.report.checks["replays"] += 1
        for (turn, seat), order in self.accepted.items():
            passed = turn <= replay.turns and replay.orders(turn).get(seat) == order
            self.report.check("orders", passed, "lost_orders", self._where(turn, seat))
        history = [replay.header.views]
        for entry in replay.entries:
            history.append(
                {team: apply_patch(view, entry.patches[team]) for team, view in history[-1].items()}
            )
        for (turn, seat), digest in self.shown.items():
            passed = turn <= len(history) and _digest(history[turn - 1][TEAMS[seat]]) == digest
            self.report.check("views", passed, "changed_turns", self._where(turn, seat))

    def _where(self, turn: int, seat: str) -> str:
        return f"{self.match}, {seat}, turn {turn}"


def _digest(view: Document) -> bytes:
    shared = {name: value for name, value in view.items() if name != "seat"}  # a replay keeps teams' views
    return hashlib.blake2b(msgspec.json.encode(shared, order="sorted"), digest_size=8).digest()
