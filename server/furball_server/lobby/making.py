"""The three ways to a new match: `create`, `quick` and `rematch`. Each is safe to repeat with its token."""

import msgspec
from msgspec.structs import replace

from furball import ScenarioError
from furball.protocol import Create, Created, ErrorCode, Quick, Refusal, Rematch
from furball.scenario.load import scenario_from_data
from furball_server.catalogue import Catalogue
from furball_server.credentials import digest, hash_password, new_token
from furball_server.lobby.gallery import Gallery
from furball_server.lobby.hangar import Hangar
from furball_server.match import Match, State, door
from furball_server.match.finished import Finished
from furball_server.match.standing import Terms
from furball_server.outbox import Outbox, Peer
from furball_server.settings import Settings, clock_problem

REMATCH_SECONDS = 30.0  # or a turn, if that is longer
MOST_GUEST_REMATCHES = 10  # or one invitation would be as good as an access token, for ever


class Maker:
    def __init__(self, settings: Settings, catalogue: Catalogue, hangar: Hangar, gallery: Gallery) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._hangar = hangar
        self._gallery = gallery
        self._gathering: dict[str, str] = {}  # each scenario's latest quick match

    def adopt(self, match: Match) -> None:
        """Let a restored match be found again by the request that made it."""
        terms = match.terms
        if terms.creator_digest and terms.gather_seconds is None:
            self._hangar.index(match, terms.creator_digest)
        if terms.quick:
            for seat in match.seating.seats.values():
                if seat.token_digest:
                    self._hangar.index(match, seat.token_digest)
            if match.state is State.WAITING:
                self._gathering[terms.scenario] = match.id

    def create(self, peer: Peer, request: Create, now: float, out: Outbox) -> Match:
        token = request.token or new_token()
        match = self._hangar.by_token.get(digest(token))
        if match is None or match.terms.quick:
            match = self._make(peer, request, digest(token), now, out)
            self._hangar.index(match, digest(token))
        door.greet_creator(match, peer)
        out.send(peer, Created(id=request.id, match=match.id, token=token, commitment=match.commitment))
        return match

    def quick(self, peer: Peer, request: Quick, now: float, out: Outbox) -> Match:
        token = request.token or new_token()
        match = self._hangar.by_token.get(digest(token))
        seat = match.seating.held_with(token, None) if match and match.terms.quick else None
        if match is None or seat is None:
            match = self._gather(peer, request.scenario, now, out)
            seat = match.free_seat(None)
            self._hangar.index(match, digest(token))
        door.sit(match, peer, seat, token, request.id, now, out)
        return match

    def rematch(self, finished: Finished, peer: Peer, request: Rematch, now: float, out: Outbox) -> Match:
        before = finished.seating.unlocked_by(request.token, request.seat)
        sequel = self._hangar.matches.get(finished.sequel or "")
        if sequel is None:
            if finished.sequel and self._gallery.find(finished.sequel, out):
                raise Refusal(ErrorCode.MATCH_OVER, f"the rematch, {finished.sequel}, is over too")
            sequel = self._make_sequel(finished, peer, now, out)
            finished.sequel, finished.sequel_by, finished.changed = sequel.id, before.id, True
            for other in finished.seating.peers():
                if other is not peer:
                    finished.send_offer(other, out)
        seat = sequel.seating.named(before.id)
        if not seat.reserved:
            seat = sequel.seating.held_with(request.token, None) or sequel.free_seat(before.id)
        if before.creators:
            door.greet_creator(sequel, peer)
        door.sit(sequel, peer, seat, request.token, request.id, now, out)
        return sequel

    def _make(self, peer: Peer, request: Create, creator_digest: bytes, now: float, out: Outbox) -> Match:
        _check_may_create(peer)
        turn_seconds = self._settings.turn_seconds if request.turn_seconds is None else request.turn_seconds
        if problem := clock_problem(turn_seconds):
            raise Refusal(ErrorCode.BAD_MESSAGE, problem)
        if request.scenario_toml is None:
            scenario, label = self._catalogue.scenario(request.scenario), request.scenario
        else:
            scenario = self._catalogue.custom(request.scenario_toml)
            label = f"custom: {scenario.name}"
        fill = self._catalogue.fill(scenario.seats, request.fill)
        terms = Terms(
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
        return self._hangar.make(scenario, terms, fill, now, out)

    def _gather(self, peer: Peer, name: str, now: float, out: Outbox) -> Match:
        scenario = self._catalogue.scenario(name)
        match = self._hangar.matches.get(self._gathering.get(name, ""))
        if match is None or match.state is not State.WAITING:
            _check_may_create(peer)
            terms = Terms(
                scenario=name,
                turn_seconds=self._settings.turn_seconds,
                client_digest=_client_digest(peer),
                quick=True,
                gather_seconds=self._settings.quick_seconds,
            )
            match = self._hangar.make(scenario, terms, self._catalogue.fill(scenario.seats, None), now, out)
            self._gathering[name] = match.id
        return match

    def _make_sequel(self, finished: Finished, peer: Peer, now: float, out: Outbox) -> Match:
        guest_rematches = 0 if peer.may_create else finished.terms.guest_rematches + 1
        if guest_rematches > MOST_GUEST_REMATCHES:
            problem = f"after {MOST_GUEST_REMATCHES} rematches in a row, the next takes an access token"
            raise Refusal(ErrorCode.NEEDS_TOKEN, problem)
        try:
            scenario = scenario_from_data(msgspec.msgpack.decode(finished.scenario))
        except ScenarioError as error:
            raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario can no longer be played: {error}") from error
        seats, offered = finished.seating.seats.values(), self._catalogue.pilots
        kept = {seat.id: seat.pilot for seat in seats if seat.pilot in offered}
        terms = replace(
            finished.terms,
            client_digest=_client_digest(peer),
            quick=False,
            rated=False,
            guest_rematches=guest_rematches,
            gather_seconds=max(REMATCH_SECONDS, finished.terms.turn_seconds),
        )
        sequel = self._hangar.make(scenario, terms, self._catalogue.fill(scenario.seats, kept), now, out)
        for seat in seats:
            sequel.seating.seats[seat.id].reserved = seat.held
        return sequel


def _check_may_create(peer: Peer) -> None:
    if not peer.may_create:
        raise Refusal(ErrorCode.NEEDS_TOKEN, "this server makes matches only for holders of an access token")


def _client_digest(peer: Peer) -> bytes | None:
    return digest(peer.client) if peer.client else None
