"""Sends snapshots, deltas and clocks to the seats and watchers of a match in play."""

from typing import Any

from msgspec import Raw, to_builtins

from furball.patch import Document
from furball.protocol import Clock, Codec, Delta, RequestId, Snapshot
from furball.turn_output import TurnOutput
from furball_server.effects import Effects, Peer
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.match.views import Audience, DelayedView

MAX_CLOSING_DELTAS = 16  # an all-seeing watcher further behind at the end skips ahead, to spare its backlog


def snapshot(
    match: LiveMatch, peer: Peer, seat: SeatState | None, request_id: RequestId | None, now: float
) -> Snapshot:
    """Return the whole of what a seat or a watcher may see."""
    if not seat and match.views.delayed and match.seating.watchers[peer]:
        return _delayed_snapshot(match, match.views.delayed, peer, request_id)
    if seat:
        view = match.views.recorder.view(seat.team, peer.codec.name) | {"seat": seat.id}
    else:
        view = match.views.view(None)
    pending = match.turn.orders.get(seat.id) if seat else None
    events = match.game.event_data(seat.team if seat else None) if peer.wants_events else []
    if seat and peer.wants_held_fire and peer.wants_events:
        events = events + _held_fire(match, seat)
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


def send_deltas(
    match: LiveMatch, output: TurnOutput, watchers_patch: Document, now: float, effects: Effects
) -> None:
    """Send everyone the turn that has just resolved.

    Each audience's turn is encoded once however many get it, and now, while it is in the CPU's cache.
    """
    encoded: dict[tuple[Audience, Codec, bool], tuple[Any, Any]] = {}
    deadline_ms, over = match.turn.deadline_ms(now), match.game.result is not None
    for peer, seat in match.seating.followers():
        if not seat and match.seating.watchers[peer]:
            continue
        audience, codec = seat.team if seat else None, peer.codec
        if (key := (audience, codec, peer.wants_events)) not in encoded:
            events = _encoded_events(output, audience, codec, over) if peer.wants_events else []
            changes = watchers_patch if audience is None else output.patches[audience]
            encoded[key] = Raw(codec.encode(changes)), events
        patch, events = encoded[key]
        if seat and peer.wants_held_fire and peer.wants_events:
            events = events + _encode_each(_held_fire(match, seat), codec)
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


def _encoded_events(output: TurnOutput, audience: Audience, codec: Codec, over: bool) -> list[Any]:
    reveals_all = over and audience is None
    return output.all_events(codec.name) if reveals_all else output.events(audience, codec.name)


def _held_fire(match: LiveMatch, seat: SeatState) -> list[Document]:
    return [to_builtins(event) for event in match.game.held_fire(seat.id)]


def _encode_each(events: list[Document], codec: Codec) -> list[Any]:
    return [Raw(codec.encode(event)) for event in events]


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
        encoded = {codec: _encode_each(delayed.events, codec) for codec in {peer.codec for peer in peers}}
        for peer in peers:
            events = encoded[peer.codec] if peer.wants_events else []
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
