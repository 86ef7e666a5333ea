"""Handles `command`, and tells each team how its AI seats plan to fly. Nobody else hears of either."""

from collections.abc import Collection

from furball import Order
from furball.patch import make_patch
from furball.protocol import Done, GiveCommand, Plan, Plans, Radio
from furball_server.effects import Effects, Peer
from furball_server.match import ai_orders
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def command(
    obedient_pilots: Collection[str],
    match: LiveMatch,
    peer: Peer,
    request: GiveCommand,
    now: float,
    effects: Effects,
) -> None:
    """Give a command, tell the team, and have its obedient pilots order again."""
    game, seats, leader = match.game, match.seating.seats, match.seating.seats[request.seat]
    before = game.view_data(leader.team)
    game.command(leader.id, request.kind, request.to, request.target)
    if patch := make_patch(before, game.view_data(leader.team)):
        match.changed = True
        for seat in seats.values():
            if seat.peer and seat.team == leader.team:
                effects.send(seat.peer, Radio(match=match.id, seat=seat.id, turn=game.turn, patch=patch))
        # Once the leader's time is up, a stream of commands must not keep the turn open.
        if match.turn.late_seconds(now) < leader.bank_seconds:
            for wingman in patch["aircraft"]:
                if match.seating.pilot_of(seats[wingman]) in obedient_pilots:
                    ai_orders.ask_again(match, wingman)
    effects.send(peer, Done(id=request.id, match=match.id))


def send_changed_plans(match: LiveMatch, effects: Effects) -> None:
    """Send `plans` to the seats that asked for them, if those of their team have changed."""
    turn, seats = match.turn, match.seating.seats
    if not (turn.pilot_orders or turn.planned):
        return
    before, turn.planned = turn.planned, _pilots_orders(match)
    hearers = [seat for seat in seats.values() if seat.peer and seat.peer.wants_plans]
    for team in dict.fromkeys(seat.team for seat in hearers):
        if any(
            before.get(seat.id) != turn.planned.get(seat.id) for seat in seats.values() if seat.team == team
        ):
            _send_plans(
                match, _plans_of(match, team), [seat for seat in hearers if seat.team == team], effects
            )


def send_current_plans(match: LiveMatch, seat: SeatState, effects: Effects) -> None:
    """Send `plans` after a seat's snapshot, if it asked for them and its team has any."""
    if seat.peer and seat.peer.wants_plans and (plans := _plans_of(match, seat.team)):
        _send_plans(match, plans, [seat], effects)


def _pilots_orders(match: LiveMatch) -> dict[str, Order]:
    return {seat: order for seat, order in match.turn.pilot_orders.items() if seat not in match.turn.orders}


def _plans_of(match: LiveMatch, team: str) -> dict[str, Plan]:
    return {
        seat: Plan(
            path=match.game.preview(seat, order).path,
            target=order.strafe or order.target,
            defensive=order.defensive,
        )
        for seat, order in _pilots_orders(match).items()
        if match.seating.seats[seat].team == team
    }


def _send_plans(match: LiveMatch, plans: dict[str, Plan], hearers: list[SeatState], effects: Effects) -> None:
    for seat in hearers:
        assert seat.peer
        effects.send(seat.peer, Plans(match=match.id, seat=seat.id, turn=match.turn.number, plans=plans))
