"""The ladder's two requests. The queue is its waiting matches, so it is stored and resumed as any seat is."""

from typing import TYPE_CHECKING

from furball import protocol as wire
from furball.protocol import LADDER_NODE, ErrorCode, Refusal
from furball_server.catalogue import Catalogue
from furball_server.credentials import digest, new_token
from furball_server.ladder import pairing
from furball_server.ladder.book import Book
from furball_server.match import Match, State, door
from furball_server.match.seating import Seat
from furball_server.match.standing import Terms
from furball_server.outbox import Outbox, Peer
from furball_server.settings import ServerError, Settings

if TYPE_CHECKING:
    from furball_server.lobby.hangar import Hangar


class Desk:
    def __init__(self, settings: Settings, catalogue: Catalogue, hangar: "Hangar", book: Book) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._hangar = hangar
        self._book = book
        self._match_of: dict[str, str] = {}  # a name has one rated match at a time; oldest first
        if settings.ladder and settings.node == LADDER_NODE:
            self._check_settings()

    def adopt(self, match: Match) -> None:
        if match.terms.rated:
            self._match_of |= {seat.name: match.id for seat in match.seating.seats.values() if seat.name}

    def standings(self, request: wire.AskLadder) -> wire.Standings:
        self._check_open()
        return self._book.standings(request)

    def queue(self, peer: Peer, request: wire.Queue, now: float, out: Outbox) -> Match:
        """A name that has a rated match gets that seat again, so it cannot run from a loss."""
        self._check_open()
        if not peer.verified:
            raise Refusal(
                ErrorCode.NEEDS_TOKEN, "the ladder takes an access token from the server's operator"
            )
        token = request.token or new_token()
        self._match_of = {name: it for name, it in self._match_of.items() if it in self._hangar.matches}
        if match := self._hangar.matches.get(self._match_of.get(peer.name, "")):
            seat = next(seat for seat in match.seating.seats.values() if seat.name == peer.name)
            seat.token_digest, match.changed = digest(token), True
        else:
            match, seat = self._find_rival(peer) or self._wait(peer, now, out)
            self._match_of[peer.name] = match.id
        door.sit(match, peer, seat, token, request.id, now, out)
        return match

    def _find_rival(self, peer: Peer) -> tuple[Match, Seat] | None:
        waiting = {
            name: match
            for name, match_id in self._match_of.items()
            if (match := self._hangar.matches[match_id]).state is State.WAITING
            and match.terms.scenario == self._settings.ladder_scenario
            and any(seat.peer not in (None, peer) for seat in match.seating.seats.values())
        }
        rival = pairing.rival_for(self._book, peer.name, list(waiting))
        return (waiting[rival], waiting[rival].seating.free(None)) if rival else None

    def _wait(self, peer: Peer, now: float, out: Outbox) -> tuple[Match, Seat]:
        settings = self._settings
        scenario = self._catalogue.scenario(settings.ladder_scenario)
        terms = Terms(
            scenario=settings.ladder_scenario,
            turn_seconds=settings.ladder_turn_seconds,
            bank_seconds=settings.ladder_bank_seconds,
            gather_seconds=settings.ladder_wait_seconds,
            rated=True,
        )
        fill = dict.fromkeys(scenario.seats, pairing.anchor_for(self._book, peer.name))
        match = self._hangar.make(scenario, terms, fill, now, out)
        first, second = match.seating.seats.values()
        return match, first if pairing.is_due_first_side(self._book, peer.name) else second

    def _check_open(self) -> None:
        if (node := self._settings.node) != LADDER_NODE:
            raise Refusal(
                ErrorCode.WRONG_NODE, f"the ladder is on node {LADDER_NODE}, and this is node {node}"
            )
        if not self._settings.ladder:
            raise Refusal(ErrorCode.NO_LADDER, "this server has no ladder")

    def _check_settings(self) -> None:
        duels = [
            name
            for name, scenario in self._catalogue.scenarios.items()
            if [len(team.seats) for team in scenario.teams] == [1, 1]
        ]
        if (name := self._settings.ladder_scenario) not in duels:
            offer = ", ".join(duels) or "none: add one, or give --no-ladder"
            raise ServerError(
                f"ladder_scenario {name!r} is not a one-on-one scenario; this server has {offer}"
            )
        if not self._book.anchors:
            raise ServerError("the ladder needs a built-in pilot: rename one of yours, or give --no-ladder")
