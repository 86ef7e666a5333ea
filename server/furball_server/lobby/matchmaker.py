"""Handles `create` and `rematch`, which make matches. Each is safe to repeat with its token."""

import msgspec
from msgspec.structs import replace

from furball import Scenario, ScenarioError
from furball.protocol import Create, Created, ErrorCode, Refusal, Rematch
from furball.scenario.load import scenario_from_data
from furball_server.auth.hashing import digest, hash_password, new_token
from furball_server.effects import Effects, Peer
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.finished import FinishedMatches
from furball_server.lobby.idle import IdleMatches
from furball_server.lobby.registry import MatchRegistry
from furball_server.match import admission, membership, succession
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatPilots, SeatState
from furball_server.match.stored import MAX_GUEST_REMATCHES, MatchOptions, StoredHost
from furball_server.settings import Settings, turn_seconds_error

REMATCH_SECONDS = 30.0  # or a turn, if that is longer


class Matchmaker:
    """Makes hosted matches and rematches. Each handler returns the match that it made or found."""

    def __init__(
        self,
        settings: Settings,
        catalogue: Catalogue,
        registry: MatchRegistry,
        finished: FinishedMatches,
        idle: IdleMatches,
    ) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._registry = registry
        self._finished = finished
        self._idle = idle

    def index_restored(self, match: LiveMatch) -> None:
        """Let a repeat of the request that made a restored match find it again."""
        options = match.options
        if options.creator_digest and options.auto_start_seconds is None:
            self._registry.index_token(match, options.creator_digest)

    def create(self, peer: Peer, request: Create, now: float, effects: Effects) -> LiveMatch:
        """Make a match with the peer as its creator, who takes no seat."""
        token = request.token or new_token()
        match = self._registry.by_token.get(digest(token))
        if match is None or match.host.creator is None:
            match = self._new_match(peer, request, digest(token), now, effects)
            self._registry.index_token(match, digest(token))
        if succession.attend(match, peer, as_creator=True):
            match.send_roster(now, effects)
        effects.send(peer, Created(id=request.id, match=match.id, token=token, commitment=match.commitment))
        return match

    def rematch(
        self, finished: FinishedMatch, peer: Peer, request: Rematch, now: float, effects: Effects
    ) -> LiveMatch:
        """Give the peer its old seat in a finished match's rematch. The first to ask creates it."""
        old_seat = finished.seating.unlock(peer, request.token, request.seat)
        match = self._idle.find(finished.rematch, peer, now, effects) if finished.rematch else None
        if match is None:
            if finished.rematch and self._finished.find(finished.rematch, effects):
                raise Refusal(ErrorCode.MATCH_OVER, f"the rematch, {finished.rematch}, is over too")
            match = self._build_rematch(
                finished, peer, self._rematch_pilots(finished, old_seat, request.fill)
            )
            admission.check_token_bearer(match, peer, _seat_in_rematch(match, old_seat, peer, request.token))
            self._registry.add_new(match, now, effects)
            finished.rematch, finished.rematch_by, finished.changed = match.id, old_seat.id, True
            for other in finished.seating.peers():
                if other is not peer:
                    finished.send_rematch_offer(other, effects)
        seat = _seat_in_rematch(match, old_seat, peer, request.token)
        membership.take_seat(match, peer, seat, request.token or new_token(), request.id, now, effects)
        return match

    def _new_match(
        self, peer: Peer, request: Create, creator_digest: bytes, now: float, effects: Effects
    ) -> LiveMatch:
        check_may_create(peer)
        turn_seconds = self._settings.turn_seconds if request.turn_seconds is None else request.turn_seconds
        if problem := turn_seconds_error(turn_seconds):
            raise Refusal(ErrorCode.BAD_MESSAGE, problem)
        if request.scenario_toml is None:
            scenario, label = self._catalogue.scenario(request.scenario), request.scenario
        else:
            scenario = self._catalogue.custom_scenario(request.scenario_toml)
            label = f"custom: {scenario.name}"
        pilots = self._catalogue.pilots_by_seat(scenario.seats, request.fill, request.wingman)
        options = MatchOptions(
            scenario=label,
            turn_seconds=turn_seconds,
            bank_seconds=request.bank_seconds if turn_seconds else 0,
            creator_digest=creator_digest,
            password_hash=hash_password(request.password) if request.password else None,
            maker=peer.identity,
            client_digest=peer.client_digest,
            private=request.private,
            late_join=request.late_join,
            reveal_after_turns=request.reveal_after_turns,
        )
        host = StoredHost(identity=peer.identity, name=peer.name, creator=peer.identity)
        return self._registry.create(scenario, options, pilots, now, effects, host)

    def _rematch_pilots(
        self, finished: FinishedMatch, own: SeatState, fill: str | None
    ) -> dict[str, SeatPilots]:
        """Return each seat's pilots as they were, or with `fill` in the seats of the other teams."""
        seats = finished.seating.seats.values()
        pilots = {seat.id: self._catalogue.still_offered(seat) for seat in seats}
        if fill is None:
            return pilots
        self._catalogue.check_pilot(fill)
        if finished.seating.held() != [own]:
            raise Refusal(ErrorCode.NOT_ALLOWED, "a rematch with other players keeps its pilots")
        return pilots | {
            seat.id: pilots[seat.id]._replace(pilot=fill) for seat in seats if seat.team != own.team
        }

    def _build_rematch(self, finished: FinishedMatch, peer: Peer, pilots: dict[str, SeatPilots]) -> LiveMatch:
        guest_rematches = 0 if peer.may_create else finished.options.guest_rematches + 1
        if guest_rematches > MAX_GUEST_REMATCHES:
            problem = f"a rematch takes an access token after {MAX_GUEST_REMATCHES} in a row, or a revocation"
            raise Refusal(ErrorCode.NEEDS_TOKEN, problem)
        scenario = stored_scenario(finished)
        options = replace(
            finished.options,
            maker=peer.identity if peer.may_create else finished.options.maker,
            client_digest=peer.client_digest,
            quick=False,
            rated=False,
            guest_rematches=guest_rematches,
            auto_start_seconds=max(REMATCH_SECONDS, finished.options.turn_seconds),
        )
        match = self._registry.build(scenario, options, pilots, finished.host.to_stored())
        match.kicked = list(finished.kicked)
        for old in finished.seating.held():
            seat = match.seating.seats[old.id]
            seat.holder, seat.token_digests, seat.reserved = old.holder, old.token_digests, True
        return match


def _seat_in_rematch(match: LiveMatch, old: SeatState, peer: Peer, token: str | None) -> SeatState:
    """Return the seat that is kept for the holder of `old`, or the one that they have taken or moved to."""
    seating = match.seating
    same = seating.get(old.id)
    if same.reserved or same.belongs_to(old.holder):
        return same
    own = seating.find_by_token(token, None) or next(iter(seating.owned_by(peer)), None)
    return own or admission.free_seat(match, peer, old.id)


def stored_scenario(finished: FinishedMatch) -> Scenario:
    try:
        return scenario_from_data(msgspec.msgpack.decode(finished.scenario))
    except ScenarioError as error:
        raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario can no longer be played: {error}") from error


def check_may_create(peer: Peer) -> None:
    if not peer.may_create:
        raise Refusal(ErrorCode.NEEDS_TOKEN, "this server makes matches only for holders of an access token")
