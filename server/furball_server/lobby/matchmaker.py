"""Handles `create`, `quick` and `rematch`, which make matches. Each is safe to repeat with its token."""

import msgspec
from msgspec.structs import replace

from furball import ScenarioError
from furball.protocol import Create, Created, ErrorCode, Quick, Refusal, Rematch
from furball.scenario.load import scenario_from_data
from furball_server.auth.hashing import digest, hash_password, new_token
from furball_server.effects import Effects, Peer
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.finished import FinishedMatches
from furball_server.lobby.registry import MatchRegistry
from furball_server.match import membership
from furball_server.match.base import MatchState
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.stored import MatchOptions
from furball_server.settings import Settings, turn_seconds_error

REMATCH_SECONDS = 30.0  # or a turn, if that is longer
MAX_GUEST_REMATCHES = 10  # or one invitation would be as good as an access token, for ever


class Matchmaker:
    """Makes the unrated matches. Each handler returns the match that it made or found."""

    def __init__(
        self, settings: Settings, catalogue: Catalogue, registry: MatchRegistry, finished: FinishedMatches
    ) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._registry = registry
        self._finished = finished
        self._latest_quick: dict[str, str] = {}  # by scenario, a match's id

    def index_restored(self, match: LiveMatch) -> None:
        """Let a repeat of the request that made a restored match find it again."""
        options = match.options
        if options.creator_digest and options.auto_start_seconds is None:
            self._registry.index_token(match, options.creator_digest)
        if options.quick:
            for seat in match.seating.seats.values():
                if seat.token_digest:
                    self._registry.index_token(match, seat.token_digest)
            if match.state is MatchState.WAITING:
                self._latest_quick[options.scenario] = match.id

    def create(self, peer: Peer, request: Create, now: float, effects: Effects) -> LiveMatch:
        """Make a match with the peer as its creator, who takes no seat."""
        token = request.token or new_token()
        match = self._registry.by_token.get(digest(token))
        if match is None or match.options.quick:
            match = self._new_match(peer, request, digest(token), now, effects)
            self._registry.index_token(match, digest(token))
        membership.set_creator(match, peer)
        effects.send(peer, Created(id=request.id, match=match.id, token=token, commitment=match.commitment))
        return match

    def quick(self, peer: Peer, request: Quick, now: float, effects: Effects) -> LiveMatch:
        """Seat the peer in the scenario's waiting quick match, or in a new one."""
        token = request.token or new_token()
        match = self._registry.by_token.get(digest(token))
        seat = match.seating.find_by_token(token, None) if match and match.options.quick else None
        if match is None or seat is None:
            match = self._waiting_quick_match(peer, request.scenario, now, effects)
            seat = match.free_seat(None)
            self._registry.index_token(match, digest(token))
        membership.take_seat(match, peer, seat, token, request.id, now, effects)
        return match

    def rematch(
        self, finished: FinishedMatch, peer: Peer, request: Rematch, now: float, effects: Effects
    ) -> LiveMatch:
        """Give the peer its old seat in a finished match's rematch. The first to ask creates it."""
        old_seat = finished.seating.unlock(request.token, request.seat)
        match = self._registry.matches.get(finished.rematch or "")
        if match is None:
            if finished.rematch and self._finished.find(finished.rematch, effects):
                raise Refusal(ErrorCode.MATCH_OVER, f"the rematch, {finished.rematch}, is over too")
            match = self._new_rematch(finished, peer, now, effects)
            finished.rematch, finished.rematch_by, finished.changed = match.id, old_seat.id, True
            for other in finished.seating.peers():
                if other is not peer:
                    finished.send_rematch_offer(other, effects)
        seat = match.seating.get(old_seat.id)
        if not seat.reserved:
            seat = match.seating.find_by_token(request.token, None) or match.free_seat(old_seat.id)
        if old_seat.held_by_creator:
            membership.set_creator(match, peer)
        membership.take_seat(match, peer, seat, request.token, request.id, now, effects)
        return match

    def _new_match(
        self, peer: Peer, request: Create, creator_digest: bytes, now: float, effects: Effects
    ) -> LiveMatch:
        _check_may_create(peer)
        turn_seconds = self._settings.turn_seconds if request.turn_seconds is None else request.turn_seconds
        if problem := turn_seconds_error(turn_seconds):
            raise Refusal(ErrorCode.BAD_MESSAGE, problem)
        if request.scenario_toml is None:
            scenario, label = self._catalogue.scenario(request.scenario), request.scenario
        else:
            scenario = self._catalogue.custom_scenario(request.scenario_toml)
            label = f"custom: {scenario.name}"
        pilots = self._catalogue.pilots_by_seat(scenario.seats, request.fill)
        options = MatchOptions(
            scenario=label,
            turn_seconds=turn_seconds,
            bank_seconds=request.bank_seconds if turn_seconds else 0,
            creator_digest=creator_digest,
            password_hash=hash_password(request.password) if request.password else None,
            client_digest=_client_digest(peer),
            private=request.private,
            late_join=request.late_join,
            reveal_after_turns=request.reveal_after_turns,
        )
        return self._registry.create(scenario, options, pilots, now, effects)

    def _waiting_quick_match(self, peer: Peer, name: str, now: float, effects: Effects) -> LiveMatch:
        scenario = self._catalogue.scenario(name)
        match = self._registry.matches.get(self._latest_quick.get(name, ""))
        if match is None or match.state is not MatchState.WAITING:
            _check_may_create(peer)
            options = MatchOptions(
                scenario=name,
                turn_seconds=self._settings.turn_seconds,
                client_digest=_client_digest(peer),
                quick=True,
                auto_start_seconds=self._settings.quick_seconds,
            )
            pilots = self._catalogue.pilots_by_seat(scenario.seats, None)
            match = self._registry.create(scenario, options, pilots, now, effects)
            self._latest_quick[name] = match.id
        return match

    def _new_rematch(self, finished: FinishedMatch, peer: Peer, now: float, effects: Effects) -> LiveMatch:
        guest_rematches = 0 if peer.may_create else finished.options.guest_rematches + 1
        if guest_rematches > MAX_GUEST_REMATCHES:
            problem = f"after {MAX_GUEST_REMATCHES} rematches in a row, the next takes an access token"
            raise Refusal(ErrorCode.NEEDS_TOKEN, problem)
        try:
            scenario = scenario_from_data(msgspec.msgpack.decode(finished.scenario))
        except ScenarioError as error:
            raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario can no longer be played: {error}") from error
        old_seats = finished.seating.seats.values()
        still_offered = {seat.id: seat.pilot for seat in old_seats if seat.pilot in self._catalogue.pilots}
        options = replace(
            finished.options,
            client_digest=_client_digest(peer),
            quick=False,
            rated=False,
            guest_rematches=guest_rematches,
            auto_start_seconds=max(REMATCH_SECONDS, finished.options.turn_seconds),
        )
        pilots = self._catalogue.pilots_by_seat(scenario.seats, still_offered)
        match = self._registry.create(scenario, options, pilots, now, effects)
        for seat in old_seats:
            match.seating.seats[seat.id].reserved = seat.held
        return match


def _check_may_create(peer: Peer) -> None:
    if not peer.may_create:
        raise Refusal(ErrorCode.NEEDS_TOKEN, "this server makes matches only for holders of an access token")


def _client_digest(peer: Peer) -> bytes | None:
    return digest(peer.quota_key) if peer.quota_key else None
