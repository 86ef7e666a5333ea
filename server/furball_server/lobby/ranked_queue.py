"""Handles `queue` and `ladder`. The queue is the waiting rated matches, so it is stored as any match is."""

from furball import protocol as wire
from furball.protocol import LADDER_NODE, ErrorCode, Refusal
from furball_server.auth.hashing import new_token
from furball_server.effects import Effects, Peer
from furball_server.ladder import pairing
from furball_server.ladder.results import LadderResults
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.registry import MatchRegistry
from furball_server.match import membership
from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatPilots, SeatState
from furball_server.match.stored import MatchOptions
from furball_server.settings import ServerError, Settings


class RankedQueue:
    """Seats the holders of access tokens in rated matches, one match for each name at a time."""

    def __init__(
        self, settings: Settings, catalogue: Catalogue, registry: MatchRegistry, ladder: LadderResults
    ) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._registry = registry
        self._ladder = ladder
        self._match_ids: dict[str, str] = {}  # by name, oldest first
        if settings.ladder and settings.node == LADDER_NODE:
            self._check_settings()

    def index_restored(self, match: LiveMatch) -> None:
        """Let the players of a restored rated match get their seats again."""
        if match.options.rated:
            self._match_ids |= {seat.name: match.id for seat in match.seating.seats.values() if seat.name}

    def standings(self, peer: Peer, request: wire.AskLadder, now: float, effects: Effects) -> None:
        self._check_ladder_is_here()
        effects.send(peer, self._ladder.standings(request))

    def join(self, peer: Peer, request: wire.Queue, now: float, effects: Effects) -> LiveMatch:
        """Seat the peer in a rated match.

        A name that has one gets that seat again, so it cannot flee a loss.
        """
        self._check_ladder_is_here()
        if not peer.verified:
            raise Refusal(
                ErrorCode.NEEDS_TOKEN, "the ladder takes an access token from the server's operator"
            )
        token, matches = request.token or new_token(), self._registry.matches
        self._match_ids = {
            name: match_id for name, match_id in self._match_ids.items() if match_id in matches
        }
        if match := matches.get(self._match_ids.get(peer.name, "")):
            seat = next(seat for seat in match.seating.seats.values() if seat.name == peer.name)
            seat.token_digests = []  # the new token replaces them
        else:
            match, seat = self._seat_opposite_rival(peer) or self._seat_in_new_match(peer, now, effects)
            self._match_ids[peer.name] = match.id
        membership.take_seat(match, peer, seat, token, request.id, now, effects)
        return match

    def _seat_opposite_rival(self, peer: Peer) -> tuple[LiveMatch, SeatState] | None:
        waiting = {
            name: match
            for name, match_id in self._match_ids.items()
            if (match := self._registry.matches[match_id]).state is MatchState.WAITING
            and match.options.scenario == self._settings.ladder_scenario
            and any(seat.peer not in (None, peer) for seat in match.seating.seats.values())
        }
        rival = pairing.choose_rival(self._ladder, peer.name, list(waiting))
        return (waiting[rival], waiting[rival].seating.free_seats(None)[0]) if rival else None

    def _seat_in_new_match(self, peer: Peer, now: float, effects: Effects) -> tuple[LiveMatch, SeatState]:
        """Make a match that starts against a built-in pilot unless a rival comes in time."""
        settings = self._settings
        scenario = self._catalogue.scenario(settings.ladder_scenario)
        options = MatchOptions(
            scenario=settings.ladder_scenario,
            turn_seconds=settings.ladder_turn_seconds,
            bank_seconds=settings.ladder_bank_seconds,
            auto_start_seconds=settings.ladder_wait_seconds,
            rated=True,
        )
        pilots = dict.fromkeys(scenario.seats, SeatPilots(pairing.choose_anchor(self._ladder, peer.name)))
        match = self._registry.create(scenario, options, pilots, now, effects)
        first, second = match.seating.seats.values()
        return match, first if pairing.is_due_first_side(self._ladder, peer.name) else second

    def _check_ladder_is_here(self) -> None:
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
        if not self._ladder.anchors:
            raise ServerError("the ladder needs a built-in pilot: rename one of yours, or give --no-ladder")
