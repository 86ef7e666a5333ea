"""Handles `command`, of which only the leader's team hears."""

from collections.abc import Collection

from furball.patch import make_patch
from furball.protocol import Done, GiveCommand, Radio
from furball_server.effects import Effects, Peer
from furball_server.match import ai_orders
from furball_server.match.live_match import LiveMatch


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
