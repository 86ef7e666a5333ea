"""When a match that nobody is connected to leaves memory, stops its clock, and is given up."""

from math import inf

from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch

KEPT_SECONDS = 30 * 24 * 3600.0  # of a deserted match in which a player holds a seat
DESERTED_TURNS = 3  # a slow clock runs for this many with nobody connected
EMPTY_ROOM_SECONDS = 60.0  # for a creator who has given up its seat to take another
LEAST_IN_MEMORY_SECONDS = 60.0  # after a request loads a match, and before it is next due


def is_empty_room(match: LiveMatch) -> bool:
    """Whether a waiting match has neither a player nor a host."""
    return match.state is MatchState.WAITING and match.host.identity is None and not match.seating.held()


def is_deserted(match: LiveMatch) -> bool:
    if match.state is not MatchState.WAITING:
        return not match.seating.anyone_connected()
    return is_empty_room(match) or not (match.host.peer or match.seating.anyone_connected())


def expiry_time(match: LiveMatch, idle_seconds: float) -> float:
    """Return when a deserted match expires: not before its automatic start, or while a seat has time."""
    if match.deserted_at == inf or match.auto_start_at < inf:
        return inf
    options, turn = match.options, match.turn
    if options.rated and match.state is MatchState.PLAYING:
        return inf  # absent players forfeit instead
    if is_empty_room(match):
        return match.deserted_at + min(idle_seconds, EMPTY_ROOM_SECONDS)
    kept_seconds = KEPT_SECONDS if _is_kept(match) else 0
    expiry = match.deserted_at + max(_unattended_seconds(match, idle_seconds), kept_seconds)
    if turn.deadline == inf or turn.paused:
        return expiry
    banks = [match.seating.seats[seat].bank_seconds for seat in turn.owing()]
    return max(expiry, turn.deadline + max(banks, default=0))


def stop_clock_if_unattended(match: LiveMatch, idle_seconds: float, now: float) -> None:
    """Take the deadline off a match that its players have long left, so that pilots do not finish it."""
    if (
        match.deserted_at < inf
        and now >= match.deserted_at + _unattended_seconds(match, idle_seconds)
        and match.turn.deadline < inf
        and _is_kept(match)
        and is_deserted(match)
    ):
        match.turn.deadline, match.changed = inf, True


def wake_time(match: LiveMatch, idle_seconds: float) -> float:
    """Return when a match next has to be in memory, if no request comes."""
    return min(match.alarm, expiry_time(match, idle_seconds))


def set_timers(match: LiveMatch, idle_seconds: float, now: float) -> None:
    """Note since when a match is deserted, and set when it leaves memory."""
    if is_deserted(match):
        match.deserted_at = min(match.deserted_at, now)
        match.unload_at = _unload_time(match, idle_seconds, now)
    else:
        match.deserted_at = match.unload_at = inf


def _unload_time(match: LiveMatch, idle_seconds: float, now: float) -> float:
    """Return when a deserted match is to leave memory, if nothing happens to it before."""
    if not _is_kept(match) or match.turn.pilot_deadlines or match.auto_start_at < inf:
        return inf
    moment = max(now, match.deserted_at + idle_seconds, match.loaded_at + LEAST_IN_MEMORY_SECONDS)
    return moment if wake_time(match, idle_seconds) - moment > LEAST_IN_MEMORY_SECONDS else inf


def _unattended_seconds(match: LiveMatch, idle_seconds: float) -> float:
    """Return how long a match runs with nobody connected."""
    return max(idle_seconds, DESERTED_TURNS * match.options.turn_seconds + match.options.bank_seconds)


def _is_kept(match: LiveMatch) -> bool:
    return not match.options.rated and bool(match.seating.held())
