"""Moves a live match on: starts it, pauses it, and resolves each turn once it has all its orders."""

from math import inf

from furball_server.effects import Effects
from furball_server.journal.rows import SaveReplayEntry
from furball_server.match import admission, ai_orders, broadcast, plans, rated
from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch, OpenTurn
from furball_server.match.views import ViewTracker

MAX_READING_SECONDS = 90.0  # for all of a match's seats and turns together, so that nobody can stall it


def start(match: LiveMatch, now: float, effects: Effects) -> None:
    """Open the first turn, and send everyone a snapshot."""
    match.views = ViewTracker(match.game, match.seating.names(), match.options.reveal_after_turns)
    match.state, match.auto_start_at = MatchState.PLAYING, inf
    match.open_turn(now)
    admission.remember_all_seeing(match, match.seating.all_seeing.values())
    effects.rows.append(SaveReplayEntry(match.id, 0, match.views.recorder.line, now))
    effects.log("match started", match=match.id)
    match.send_roster(now, effects)
    for peer, seat in match.seating.followers():
        effects.send(peer, broadcast.snapshot(match, peer, seat, None, now))


def set_paused(match: LiveMatch, paused: bool, now: float, effects: Effects) -> None:
    if paused != match.turn.paused:
        match.turn.set_paused(paused, now)
        match.auto_start_at, match.changed = inf, True
        match.send_roster(now, effects)
        broadcast.send_clocks(match, now, effects)


def restart_clock(match: LiveMatch, now: float, effects: Effects) -> None:
    """Give the open turn its whole time again, if its clock was stopped while the players were away."""
    turn = match.turn
    if match.state is MatchState.PLAYING and match.options.turn_seconds and turn.deadline == inf:
        turn.deadline = (now if turn.paused_at is None else turn.paused_at) + match.options.turn_seconds
        match.changed = True
        broadcast.send_clocks(match, now, effects)


def set_reading(match: LiveMatch, seat_id: str, reading: bool, now: float, effects: Effects) -> None:
    """Put off the deadline while a player reads how to play. After the last reader, a whole turn is left."""
    turn = match.turn
    if match.options.rated or not -inf < turn.late_seconds(now) < 0:
        return
    others = tuple(reader for reader in turn.readers if reader != seat_id)
    turn.readers = (*others, seat_id) if reading and turn.awaits_client(seat_id) else others
    if turn.readers:
        added_seconds = MAX_READING_SECONDS - match.reading_seconds_used
    else:
        spare_seconds = max(0, -turn.late_seconds(now) - match.options.turn_seconds)
        added_seconds = -min(spare_seconds, turn.reading_seconds)
    if added_seconds:
        turn.deadline += added_seconds
        turn.reading_seconds += added_seconds
        match.reading_seconds_used += added_seconds
        match.changed = True
        broadcast.send_clocks(match, now, effects)


def advance(match: LiveMatch, now: float, effects: Effects) -> None:
    """Do whatever is due. At most one turn resolves, so that no match can hold up the others."""
    if match.options.rated:
        rated.delay_start_while_disconnected(match, now, effects)
        if rated.forfeiting_teams(match):
            return  # the turn of a third fault is not flown
    if now >= match.auto_start_at:
        if match.state is MatchState.WAITING:
            start(match, now, effects)
        else:
            set_paused(match, False, now, effects)
    if match.state is not MatchState.PLAYING:
        return
    if match.turn.pilot_deadlines:
        ai_orders.time_out_pilots(match, now, effects)
    if match.turn.paused_at is None:
        if not (owing := match.turn.owing()):
            _resolve(match, now, effects)
            owing = match.turn.awaited
        ai_orders.ask_due_pilots(match, owing, now, effects)
    plans.send_changed(match, effects)


def _resolve(match: LiveMatch, now: float, effects: Effects) -> None:
    orders = match.turn.final_orders()
    match.views.recorder.name_pilots(match.seating.names())
    match.views.play(orders)
    effects.rows.append(SaveReplayEntry(match.id, match.turn.number, match.views.recorder.line, now))
    if match.game.result:
        match.state, match.turn = MatchState.OVER, OpenTurn(match.game.turn, [])
    else:
        match.open_turn(now)
    broadcast.send_deltas(match, now, effects)
