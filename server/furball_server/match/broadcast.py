"""Sends snapshots, deltas and clocks to the seats and watchers of a match in play."""

from typing import Any

from msgspec import Raw

from furball import Game
from furball.patch import Document
from furball.protocol import Clock, Codec, Delta, RequestId, Snapshot
from furball_server.effects import Effects, Peer
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.match.views import Audience, DelayedView, revealing_patch

MAX_CLOSING_DELTAS = 16  # an all-seeing watcher further behind at the end skips ahead, to spare its backlog


def snapshot(
    match: LiveMatch, peer: Peer, seat: SeatState | None, request_id: RequestId | None, now: float
) -> Snapshot:
    """Return the whole of what a seat or a watcher may see."""
    if not seat and match.views.delayed and match.seating.watchers[peer]:
        return _delayed_snapshot(match, match.views.delayed, peer, request_id)
    audience = seat.team if seat else None
    view: Document = match.game.encoded_view(audience, peer.codec.name)
    if seat:
        view["seat"] = seat.id
    pending = match.turn.orders.get(seat.id) if seat else None
    events: Any = match.game.encoded_events(audience, peer.codec.name) if peer.wants_events else []
    if seat and peer.wants_held_fire and peer.wants_events:
        events = _with_held_fire(events, match, seat, peer.codec)
    return Snapshot(
        id=request_id,
        match=match.id,
        seat=seat.id if seat else None,
        turn=match.turn.number,
        view=view,
        events=events,
        deadline_ms=match.turn.deadline_ms(now),
        bank_ms=_bank_ms(match, seat, now),
        order=pending.to_data() if pending else None,
        seed=match.pilot_seed(seat) if seat else None,
        commitment=match.commitment,
    )


def send_deltas(match: LiveMatch, now: float, effects: Effects) -> None:
    """Send everyone the turn that has just resolved. Each audience's is encoded once, however many get it."""
    encoded: dict[tuple[Audience, Codec, bool], tuple[Any, Any]] = {}
    deadline_ms, over = match.turn.deadline_ms(now), match.game.result is not None
    for peer, seat in match.seating.followers():
        if not seat and match.seating.watchers[peer]:
            continue
        audience, codec = seat.team if seat else None, peer.codec
        if (key := (audience, codec, peer.wants_events)) not in encoded:
            encoded[key] = _encode_turn(match.game, *key)
        patch, events = encoded[key]
        if seat and peer.wants_held_fire and peer.wants_events:
            events = _with_held_fire(events, match, seat, codec)
        delta = Delta(
            match=match.id,
            seat=seat.id if seat else None,
            turn=match.turn.number,
            patch=patch,
            events=events,
            deadline_ms=deadline_ms,
            bank_ms=_bank_ms(match, seat, now),
        )
        effects.messages.append((peer, delta))
    if match.views.delayed:
        _send_delayed_turns(match, match.views.delayed, over, effects)


def send_clocks(match: LiveMatch, now: float, effects: Effects) -> None:
    """Send the open turn's deadline to everyone but the all-seeing watchers."""
    for peer, seat in match.seating.followers():
        if seat or not match.seating.watchers[peer]:
            clock = Clock(
                match=match.id,
                seat=seat.id if seat else None,
                turn=match.turn.number,
                deadline_ms=match.turn.deadline_ms(now),
                bank_ms=_bank_ms(match, seat, now),
            )
            effects.send(peer, clock)


def _encode_turn(game: Game, audience: Audience, codec: Codec, wants_events: bool) -> tuple[Any, Any]:
    """Return the last turn's patch and events. At the end, watchers are shown everything."""
    reveals_all = audience is None and game.result is not None
    patch = (
        Raw(codec.encode(revealing_patch(game))) if reveals_all else game.encoded_patch(audience, codec.name)
    )
    return patch, game.encoded_events(audience, codec.name, hidden_too=reveals_all) if wants_events else []


def _with_held_fire(events: Raw, match: LiveMatch, seat: SeatState, codec: Codec) -> list[Any]:
    return [*codec.split_array(events), *match.game.held_fire(seat.id)]


def _bank_ms(match: LiveMatch, seat: SeatState | None, now: float) -> int | None:
    if not match.options.bank_seconds or not seat:
        return None
    spent_seconds = max(0, match.turn.late_seconds(now)) if match.turn.awaits_client(seat.id) else 0
    return max(0, round(1000 * (seat.bank_seconds - spent_seconds)))


def _send_delayed_turns(match: LiveMatch, delayed: DelayedView, over: bool, effects: Effects) -> None:
    """Send all-seeing watchers the turns whose delay has passed, and at the end all the rest."""
    peers = [peer for peer, all_seeing in match.seating.watchers.items() if all_seeing]
    closing = over and bool(peers)
    while delayed.due or (closing and delayed.held_back):
        needs_snapshot = not delayed.begun or (closing and len(delayed.held_back) > MAX_CLOSING_DELTAS)
        patch = delayed.step()
        if closing and len(delayed.held_back) > MAX_CLOSING_DELTAS:
            continue
        encoded = {codec: Raw(codec.encode(delayed.events)) for codec in {peer.codec for peer in peers}}
        for peer in peers:
            events: Any = encoded[peer.codec] if peer.wants_events else []
            delta = Delta(match=match.id, turn=delayed.turn, patch=patch, events=events)
            effects.send(peer, _delayed_snapshot(match, delayed, peer, None) if needs_snapshot else delta)


def _delayed_snapshot(
    match: LiveMatch, delayed: DelayedView, peer: Peer, request_id: RequestId | None
) -> Snapshot:
    return Snapshot(
        id=request_id,
        match=match.id,
        turn=delayed.turn,
        view=delayed.view,
        events=delayed.events if peer.wants_events else [],
        commitment=match.commitment,
        all_seeing=delayed.begun,
    )
