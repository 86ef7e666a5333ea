"""Restores a live match from its rows, by playing its stored orders again. No pilot is asked twice."""

from collections.abc import Iterator
from math import inf

import msgspec

from furball import RULES_VERSION, Game, Order, Result, Scenario
from furball.replay.entries import EndingEntry, HeaderEntry, TurnEntry
from furball.replay.file_format import ReplayWriter
from furball_server.journal.rows import FinishMatch, MatchRows, SaveReplayEntry
from furball_server.match.base import MatchState
from furball_server.match.finished_match import finish_row
from furball_server.match.live_match import LiveMatch, PilotTimeouts
from furball_server.match.stored import FinalState, RecoveryError, StoredClock, StoredMatch, decode_match
from furball_server.match.views import ViewTracker, apply_turn

GRACE_SECONDS = 10.0  # for clients to reconnect


class Recovery:
    """Restores one match. `step` plays it again a turn at a time, since a long match takes seconds."""

    def __init__(self, rows: MatchRows, pilot_timeouts: PilotTimeouts) -> None:
        self.rows = rows
        self._outcome: LiveMatch | FinishMatch | Exception | None = None
        self._clock: StoredClock | None = None
        self._steps = self._run(pilot_timeouts)

    def step(self) -> bool:
        """Do a little of the work. Return False once there is none left."""
        try:
            return next(self._steps, False)
        except Exception as error:
            self._outcome = error
            return False

    def finish(self, now: float) -> LiveMatch | FinishMatch:
        """Return the match as it stood, or the row that ends it if it was started under other rules."""
        while self.step():
            pass
        match = self._outcome
        if match is None or isinstance(match, Exception):
            raise match or RecoveryError("the match was not played again")
        if isinstance(match, FinishMatch):
            return match
        if self.rows.entries:
            _reopen_turn(match, self.rows, self._clock, now)
        elif match.options.auto_start_seconds is not None:
            match.auto_start_at = now + max(match.options.auto_start_seconds, GRACE_SECONDS)
        return match

    def _run(self, pilot_timeouts: PilotTimeouts) -> Iterator[bool]:
        rows, stored = self.rows, decode_match(self.rows.stored)
        self._clock = stored.clock
        header = msgspec.json.decode(rows.entries[0].entry, type=HeaderEntry) if rows.entries else None
        if header and header.rules_version != RULES_VERSION:
            self._outcome = _end_as_rules_changed(rows, stored, header)
            return
        scenario = msgspec.msgpack.decode(stored.scenario, type=Scenario)
        game = Game(scenario, secret=stored.secret, earlier_dice=stored.earlier_dice)
        match = LiveMatch(rows.match, stored, game, pilot_timeouts)
        if header:
            yield from _play_again(match, header, rows.entries)
            game.give_again({seat: one for seat, one in stored.commands.items() if one.turn == game.turn})
        self._outcome = match


def _play_again(match: LiveMatch, header: HeaderEntry, entries: list[SaveReplayEntry]) -> Iterator[bool]:
    views = match.views = ViewTracker(match.game, header.pilots, match.options.reveal_after_turns)
    _check_same(entries[0], views.recorder.line)
    for row in entries[1:]:
        turn = msgspec.json.decode(row.entry, type=TurnEntry)
        orders = {seat: Order.from_data(order) for seat, order in turn.orders.items()}
        views.recorder.name_pilots(turn.pilots)
        match.game.give_again(turn.commands)
        views.play(orders)
        _check_same(row, views.recorder.line)
        if views.delayed and views.delayed.due:
            views.delayed.step()
        yield True
    match.state = MatchState.OVER if match.game.result else MatchState.PLAYING


def _check_same(row: SaveReplayEntry, line: bytes) -> None:
    # Another release may write the same entry with its keys in another order.
    if row.entry != line and msgspec.json.decode(row.entry) != msgspec.json.decode(line):
        raise RecoveryError(f"turn {row.turn} is not as it was stored when it is played again")


def _reopen_turn(match: LiveMatch, rows: MatchRows, clock: StoredClock | None, now: float) -> None:
    """Restore the open turn's pending orders and its deadline. After a restart, `GRACE_SECONDS` are left."""
    match.open_turn(rows.entries[-1].at)
    turn = match.turn
    if clock and clock.turn == turn.number:
        turn.deadline, turn.paused_at = clock.deadline, clock.paused_at
    if match.deserted_at == inf:  # an idle match cut nobody off, and would get its banks back at each load
        turn.deadline += max(0, turn.late_seconds(now) + GRACE_SECONDS)
        turn.grace_ends = now + GRACE_SECONDS
    for row in rows.orders:
        if row.turn == turn.number:
            turn.orders[row.seat] = Order.from_data(msgspec.msgpack.decode(row.order))
            match.game.check(row.seat, turn.orders[row.seat])


def _end_as_rules_changed(rows: MatchRows, stored: StoredMatch, header: HeaderEntry) -> FinishMatch:
    """Build the replay and the final views from the stored lines alone, without the rules."""
    writer, views, events = ReplayWriter(), header.views, header.events
    writer.add_line(rows.entries[0].entry)
    for row in rows.entries[1:]:
        turn = msgspec.json.decode(row.entry, type=TurnEntry)
        views, events = apply_turn(views, turn), turn.events
        writer.add(turn)
    result = Result(winner=None, reason="rules-changed", turns=len(rows.entries) - 1)
    writer.add(EndingEntry(result=result, secret=stored.secret.hex()))
    final = FinalState(result=result, views=views, events=events)
    return finish_row(rows.match, stored, final, writer.to_bytes())
