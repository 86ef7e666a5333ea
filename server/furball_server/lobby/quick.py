"""Handles `quick`, which seats everyone who asks within a few seconds in one match."""

from furball.protocol import Quick, Refusal
from furball_server.auth.hashing import digest, new_token
from furball_server.effects import Effects, Peer
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.matchmaker import check_may_create
from furball_server.lobby.registry import MatchRegistry
from furball_server.match import admission, membership
from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.match.stored import MatchOptions
from furball_server.settings import Settings

Place = tuple[LiveMatch, SeatState]


class QuickMatches:
    """The quick matches that are waiting. A scenario has several if some players may not meet in one."""

    def __init__(self, settings: Settings, catalogue: Catalogue, registry: MatchRegistry) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._registry = registry
        self._match_ids: dict[str, list[str]] = {}  # by scenario, oldest first

    def index_restored(self, match: LiveMatch) -> None:
        """Let a repeat of `quick` find its seat in a restored match, and others join one that waits."""
        if match.options.quick:
            for seat in match.seating.held():
                for token_digest in seat.token_digests:
                    self._registry.index_token(match, token_digest)
            if match.state is MatchState.WAITING:
                self._match_ids.setdefault(match.options.scenario, []).append(match.id)

    def join(self, peer: Peer, request: Quick, now: float, effects: Effects) -> LiveMatch:
        """Give the peer the seat that it has asked for already, or else one in a waiting or new match."""
        token = request.token or new_token()
        self._catalogue.scenario(request.scenario)
        waiting = self._waiting(request.scenario)
        match, seat = (
            self._place_of_token(token)
            or _own_place(waiting, peer)
            or _free_place(waiting, peer)
            or self._place_in_new_match(peer, request, now, effects)
        )
        membership.take_seat(match, peer, seat, token, request.id, now, effects)
        self._registry.index_token(match, digest(token))
        return match

    def _waiting(self, scenario: str) -> list[LiveMatch]:
        matches = map(self._registry.matches.get, self._match_ids.get(scenario, []))
        waiting = [match for match in matches if match and match.state is MatchState.WAITING]
        self._match_ids[scenario] = [match.id for match in waiting]
        return waiting

    def _place_of_token(self, token: str) -> Place | None:
        match = self._registry.by_token.get(digest(token))
        seat = match.seating.find_by_token(token, None) if match and match.options.quick else None
        return (match, seat) if match and seat else None

    def _place_in_new_match(self, peer: Peer, request: Quick, now: float, effects: Effects) -> Place:
        check_may_create(peer)
        name = request.scenario
        scenario = self._catalogue.scenario(name)
        options = MatchOptions(
            scenario=name,
            turn_seconds=self._settings.turn_seconds,
            maker=peer.identity,
            client_digest=peer.client_digest,
            quick=True,
            auto_start_seconds=self._settings.quick_seconds,
        )
        pilots = self._catalogue.pilots_by_seat(scenario.seats, request.fill, request.wingman)
        match = self._registry.create(scenario, options, pilots, now, effects)
        self._match_ids[name].append(match.id)
        return match, admission.free_seat(match, peer, None)


def _own_place(waiting: list[LiveMatch], peer: Peer) -> Place | None:
    """Find a seat that the peer is waiting in. A fleet is many bots, so each of its requests is a new one."""
    if not peer.fleet:
        for match in waiting:
            if seats := match.seating.seats_of(peer) or match.seating.owned_by(peer):
                return match, seats[0]
    return None


def _free_place(waiting: list[LiveMatch], peer: Peer) -> Place | None:
    for match in waiting:
        try:
            return match, admission.free_seat(match, peer, None)
        except Refusal:
            continue
    return None
