"""When a seat's pilot is asked for its order, and what becomes of the answer."""

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from furball import IllegalOrder, Order
from furball.game import straight_on
from furball_server.match import referee
from furball_server.match.seating import Seat
from furball_server.outbox import Outbox, Question

if TYPE_CHECKING:
    from furball_server.match.machine import Match

COMPILE_SECONDS = 180.0
PRESENT_SECONDS = 10.0  # of each turn, for a connected client that keeps missing its deadlines


@dataclass(slots=True)
class Patience:
    """How long pilots may think. All of a lobby's matches share one."""

    pilot_seconds: float
    cold: set[str]  # built-in pilots that have not answered yet, and may be compiling

    def seconds(self, pilot: str, turn_seconds: float) -> float:
        return COMPILE_SECONDS if pilot in self.cold else min(self.pilot_seconds, turn_seconds or inf)


def ask_those_due(match: "Match", owing: list[str], now: float, out: Outbox) -> None:
    turn, taken = match.turn, False
    turn.next_due = inf if owing else -inf
    for seat_id in owing:
        if seat_id in turn.thinking:
            continue
        seat = match.seating.seats[seat_id]
        if (due := _due(match, seat)) > now:
            turn.next_due = min(turn.next_due, due)
            continue
        if seat.held and match.terms.rated:
            referee.fault(match, seat, "deadline missed", now, out)
            continue
        if seat.held and not seat.taken_over:
            out.note("deadline missed", match=match.id, seat=seat.id, turn=turn.number)
            seat.taken_over, seat.bank_seconds, seat.missed_turn = True, 0, turn.number
            taken = match.changed = True
        turn.thinking[seat.id] = now + match.patience.seconds(seat.pilot, match.terms.turn_seconds)
        out.questions.append(
            Question(match.id, seat.id, seat.pilot, match.seed_of(seat), match.game.view(seat.id))
        )
    if taken:
        match.send_roster(now, out)


def take_answer(match: "Match", question: Question, answer: Order | Exception, out: Outbox) -> None:
    """A pilot's order, or what it raised. An answer that is no longer wanted is dropped."""
    if question.view.turn != match.turn.number or question.seat not in match.turn.thinking:
        return
    if isinstance(answer, Exception):
        _fly_straight(match, question.seat, f"{type(answer).__name__}: {answer}", out)
        return
    try:
        match.game.check(question.seat, answer)
    except IllegalOrder as error:
        _fly_straight(match, question.seat, f"illegal order: {error}", out)
        return
    del match.turn.thinking[question.seat]
    match.turn.fill_orders[question.seat] = answer


def time_out(match: "Match", now: float, out: Outbox) -> None:
    for seat in [seat for seat, due in match.turn.thinking.items() if due <= now]:
        _fly_straight(match, seat, "out of time", out)


def _due(match: "Match", seat: Seat) -> float:
    """With nobody playing, a match keeps to its clock for whoever may still come."""
    deadline = match.turn.deadline
    if seat.token_digest is not None:
        hurried = seat.taken_over and _someone_plays(match)
        return _due_again(match, seat) if hurried else deadline + seat.bank_seconds
    waits = match.terms.late_join and deadline < inf and not _someone_plays(match)
    return deadline if waits else -inf


def _due_again(match: "Match", seat: Seat) -> float:
    """Others need not wait for a client that has gone. One that is here must not see its match run away."""
    if seat.peer is None:
        return match.turn.grace_ends
    if match.turn.number <= seat.missed_turn + 1:
        return match.turn.deadline
    return match.turn.deadline - max(match.terms.turn_seconds - PRESENT_SECONDS, 0)


def _someone_plays(match: "Match") -> bool:
    return any(
        seat.held and not seat.taken_over and (seat.peer or seat.id in match.turn.awaited)
        for seat in match.seating.seats.values()
    )


def _fly_straight(match: "Match", seat: str, why: str, out: Outbox) -> None:
    del match.turn.thinking[seat]
    match.turn.fill_orders[seat] = straight_on(match.game.view(seat))
    out.note("pilot failed", match=match.id, seat=seat, turn=match.turn.number, why=why)
