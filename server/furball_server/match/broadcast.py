"""What an open match tells its seats and watchers of the game."""

from typing import TYPE_CHECKING, Any

from msgspec import Raw

from furball import Game
from furball.patch import Document
from furball.protocol import Clock, Codec, Delta, RequestId, Snapshot
from furball_server.match.feed import Reveal, Side, all_events
from furball_server.match.seating import Seat
from furball_server.outbox import Outbox, Peer

if TYPE_CHECKING:
    from furball_server.match.machine import Match

MOST_CLOSING_DELTAS = 16  # an all-seeing watcher further behind at the end skips ahead, to spare its backlog


def snapshot(
    match: "Match", peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float
) -> Snapshot:
    if not seat and match.feed.reveal and match.seating.watchers[peer]:
        return _revealed(match, match.feed.reveal, peer, request_id)
    side = seat.team if seat else None
    if seat:
        view = match.feed.recorder._view_to_encode(seat.team, text=peer.codec.text) | {"seat": seat.id}
    else:
        view = match.feed.view(None)
    pending = match.turn.orders.get(seat.id) if seat else None
    return Snapshot(
        id=request_id,
        match=match.id,
        seat=seat.id if seat else None,
        turn=match.turn.number,
        view=view,
        events=match.game.event_data(side) if peer.wants_events else [],
        deadline_ms=match.turn.deadline_ms(now),
        bank_ms=_bank_ms(match, seat, now),
        order=pending.to_data() if pending else None,
        seed=match.seed_of(seat) if seat else None,
        commitment=match.commitment,
    )


def send_deltas(match: "Match", patches: dict[Side, Document], over: bool, now: float, out: Outbox) -> None:
    """A side's turn is encoded once however many get it, and at once, while it is in the CPU's cache."""
    encoded: dict[tuple[Side, Codec, bool], tuple[Any, Any]] = {}
    deadline_ms = match.turn.deadline_ms(now)
    for peer, seat in match.seating.listeners():
        if not seat and match.seating.watchers[peer]:
            continue
        side, codec = seat.team if seat else None, peer.codec
        if (key := (side, codec, peer.wants_events)) not in encoded:
            events = _events(match.game, side, codec, over) if peer.wants_events else []
            encoded[key] = Raw(codec.encode(patches[side])), events
        patch, events = encoded[key]
        delta = Delta(
            match=match.id,
            seat=seat.id if seat else None,
            turn=match.turn.number,
            patch=patch,
            events=events,
            deadline_ms=deadline_ms,
            bank_ms=_bank_ms(match, seat, now),
        )
        out.messages.append((peer, delta))
    if match.feed.reveal:
        _send_reveal(match, match.feed.reveal, over, out)


def send_clocks(match: "Match", now: float, out: Outbox) -> None:
    for peer, seat in match.seating.listeners():
        if seat or not match.seating.watchers[peer]:
            clock = Clock(
                match=match.id,
                seat=seat.id if seat else None,
                turn=match.turn.number,
                deadline_ms=match.turn.deadline_ms(now),
                bank_ms=_bank_ms(match, seat, now),
            )
            out.send(peer, clock)


def _events(game: Game, side: Side, codec: Codec, over: bool) -> list[Any]:
    if over and side is None:
        return _each_encoded(all_events(game.heard_events()), codec)
    return game._encoded_events(side, text=codec.text)


def _each_encoded(events: list[Document], codec: Codec) -> list[Any]:
    return [Raw(codec.encode(event)) for event in events]


def _bank_ms(match: "Match", seat: Seat | None, now: float) -> int | None:
    if not match.terms.bank_seconds or not seat:
        return None
    spending = seat.id in match.turn.awaited and seat.id not in match.turn.orders
    spent_seconds = max(0, match.turn.late_seconds(now)) if spending else 0
    return max(0, round(1000 * (seat.bank_seconds - spent_seconds)))


def _send_reveal(match: "Match", reveal: Reveal, over: bool, out: Outbox) -> None:
    peers = [peer for peer, all_seeing in match.seating.watchers.items() if all_seeing]
    closing = over and bool(peers)
    while reveal.due or (closing and reveal.held_back):
        skipping = not reveal.begun or (closing and len(reveal.held_back) > MOST_CLOSING_DELTAS)
        patch = reveal.step()
        if closing and len(reveal.held_back) > MOST_CLOSING_DELTAS:
            continue
        encoded = {codec: _each_encoded(reveal.events, codec) for codec in {peer.codec for peer in peers}}
        for peer in peers:
            events = encoded[peer.codec] if peer.wants_events else []
            delta = Delta(match=match.id, turn=reveal.turn, patch=patch, events=events)
            out.send(peer, _revealed(match, reveal, peer, None) if skipping else delta)


def _revealed(match: "Match", reveal: Reveal, peer: Peer, request_id: RequestId | None) -> Snapshot:
    return Snapshot(
        id=request_id,
        match=match.id,
        turn=reveal.turn,
        view=reveal.view,
        events=reveal.events if peer.wants_events else [],
        commitment=match.commitment,
    )
