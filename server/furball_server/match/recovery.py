"""A match to its rows, and back. Recovery plays the stored orders again, and asks no pilot for them."""

import msgspec

from furball import RULES_VERSION, Game, Order, Result, Scenario
from furball.replay.container import Packer
from furball.replay.entries import Ending, Header, Turn
from furball_server.match.feed import Feed, patched
from furball_server.match.finished import finish_row
from furball_server.match.machine import Match
from furball_server.match.pilots import Patience
from furball_server.match.room import State
from furball_server.match.standing import Outcome, RecoveryError, Standing, StoredClock, pack, unpack
from furball_server.rows import Finish, OpenMatch, SaveEntry, SaveStanding

GRACE_SECONDS = 10.0  # for clients to find the server again


def standing_row(match: Match) -> SaveStanding:
    turn = match.turn
    clock = StoredClock(turn=turn.number, deadline=turn.deadline, paused_at=turn.paused_at)
    return SaveStanding(match.id, pack(match.standing(clock if match.state is State.PLAYING else None)))


def recover(rows: OpenMatch, patience: Patience, now: float) -> Match | Finish:
    """The match as it stood, or its end if the rules have changed under it."""
    standing = unpack(rows.standing)
    header = msgspec.json.decode(rows.entries[0].entry, type=Header) if rows.entries else None
    if header and header.rules_version != RULES_VERSION:
        return _cut_short(rows, standing, header)
    game = Game(msgspec.msgpack.decode(standing.scenario, type=Scenario), secret=standing.secret)
    match = Match(rows.match, standing, game, patience)
    if header:
        _play_again(match, header, rows.entries)
        _reopen_turn(match, rows, standing.clock, now)
    elif standing.terms.gather_seconds is not None:
        match.goes_on_at = now + max(standing.terms.gather_seconds, GRACE_SECONDS)
    return match


def _play_again(match: Match, header: Header, entries: list[SaveEntry]) -> None:
    feed = match.feed = Feed(match.game, header.pilots, match.terms.reveal_after_turns)
    _check_same(entries[0], feed.recorder.line)
    for row in entries[1:]:
        turn = msgspec.json.decode(row.entry, type=Turn)
        orders = {seat: Order.from_data(order) for seat, order in turn.orders.items()}
        match.game.step(orders)
        feed.record(orders, watched=False)
        _check_same(row, feed.recorder.line)
        if feed.reveal and feed.reveal.due:
            feed.reveal.step()
    match.state = State.OVER if match.game.result else State.PLAYING


def _check_same(row: SaveEntry, line: bytes) -> None:
    """Another release may write the same entry with its keys in another order."""
    if row.entry != line and msgspec.json.decode(row.entry) != msgspec.json.decode(line):
        raise RecoveryError(f"turn {row.turn} is not as it was stored when it is played again")


def _reopen_turn(match: Match, rows: OpenMatch, clock: StoredClock | None, now: float) -> None:
    match.open_turn(rows.entries[-1].at)
    turn = match.turn
    if clock and clock.turn == turn.number:
        turn.deadline, turn.paused_at = clock.deadline, clock.paused_at
    turn.deadline += max(0, turn.late_seconds(now) + GRACE_SECONDS)
    turn.grace_ends = now + GRACE_SECONDS
    for row in rows.orders:
        if row.turn == turn.number:
            turn.orders[row.seat] = Order.from_data(msgspec.msgpack.decode(row.order))
            match.game.check(row.seat, turn.orders[row.seat])


def _cut_short(rows: OpenMatch, standing: Standing, header: Header) -> Finish:
    packer, views, events = Packer(), header.views, header.events
    packer.add_line(rows.entries[0].entry)
    for row in rows.entries[1:]:
        turn = msgspec.json.decode(row.entry, type=Turn)
        views, events = patched(views, turn), turn.events
        packer.add_line(row.entry)
    result = Result(winner=None, reason="rules-changed", turns=len(rows.entries) - 1)
    packer.add(Ending(result=result, secret=standing.secret.hex()))
    outcome = Outcome(result=result, views=views, events=events)
    return finish_row(rows.match, standing, outcome, packer.to_bytes())
