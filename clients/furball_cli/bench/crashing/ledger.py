"""What a server has promised about one match, and whether it has kept its word."""

import hashlib
import secrets
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from furball import Order, ReplayError
from furball import protocol as wire
from furball.patch import Document, apply_patch
from furball.replay.reading import Replay
from furball.replay.verify import verify_replay

TEAMS = {"blue-1": "blue", "red-1": "red"}
START_SECONDS = 0.5  # allowed between a server's clock starting and our reading that it listens
MAX_EXAMPLES = 10
FAULTS = ("lost_matches", "lost_orders", "changed_turns", "shrunk_clocks", "bad_replays")


@dataclass
class Tally:
    checks: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def check(self, kind: str, held: bool, fault: str, where: str) -> None:
        self.checks[kind] += 1
        if not held:
            self.faults[fault] += 1
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(f"{fault}: {where}")


class Deadline(NamedTuple):
    """On our own monotonic clock, and never later than the server's."""

    turn: int
    at: float


@dataclass
class Ledger:
    tally: Tally
    seats: tuple[str, ...]  # ours; a pilot of the server flies any other
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    match: str = ""
    seated: set[str] = field(default_factory=set)
    over: bool = False
    accepted: dict[tuple[int, str], Order] = field(default_factory=dict)
    shown: dict[tuple[int, str], bytes] = field(default_factory=dict)
    latest_turn: int = 0
    deadline: Deadline | None = None

    def seat_token(self, seat: str) -> str:
        return self.token + seat

    def show(self, turn: int, seat: str, view: Document) -> None:
        self.latest_turn = max(self.latest_turn, turn)
        if (turn, seat) in self.shown:
            held = self.shown[turn, seat] == _digest(view)
            self.tally.check("views", held, "changed_turns", self._where(turn, seat))
        self.shown[turn, seat] = _digest(view)

    def check_resumed(self, snapshot: wire.Snapshot, killed_at: float, served_seconds: float) -> None:
        turn, seat = snapshot.turn, snapshot.seat or ""
        where = self._where(turn, seat)
        self.tally.check("resumes", turn >= self.latest_turn, "changed_turns", f"{where} went back")
        pending = None if snapshot.order is None else Order.from_data(snapshot.order)
        if (turn, seat) in self.accepted:
            self.tally.check("pending_orders", pending == self.accepted[turn, seat], "lost_orders", where)
        if self.deadline and self.deadline.turn == turn and seat == self.seats[0]:
            at_start_seconds = (snapshot.deadline_ms or 0) / 1000 + served_seconds + START_SECONDS
            self.tally.check(
                "clocks", at_start_seconds >= self.deadline.at - killed_at, "shrunk_clocks", where
            )

    def check_replay(self, data: bytes) -> None:
        try:
            replay = Replay(data)
            verify_replay(replay)
        except ReplayError as error:
            self.tally.check("replays", False, "bad_replays", f"{self.match}: {error}")
            return
        self.tally.checks["replays"] += 1
        for (turn, seat), order in self.accepted.items():
            held = turn <= replay.turns and replay.orders(turn).get(seat) == order
            self.tally.check("orders", held, "lost_orders", self._where(turn, seat))
        history = [replay.header.views]
        for entry in replay.entries:
            history.append(
                {team: apply_patch(view, entry.patches[team]) for team, view in history[-1].items()}
            )
        for (turn, seat), digest in self.shown.items():
            held = turn <= len(history) and _digest(history[turn - 1][TEAMS[seat]]) == digest
            self.tally.check("views", held, "changed_turns", self._where(turn, seat))

    def _where(self, turn: int, seat: str) -> str:
        return f"{self.match}, {seat}, turn {turn}"


def _digest(view: Document) -> bytes:
    shared = {name: value for name, value in view.items() if name != "seat"}  # a replay keeps teams' views
    return hashlib.blake2b(msgspec.json.encode(shared, order="sorted"), digest_size=8).digest()
