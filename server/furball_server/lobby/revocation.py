"""Ends all that a revoked access token gave: its seats and their tokens, host's powers and matches."""

from collections.abc import Callable

from msgspec.structs import replace

from furball_server.auth.hashing import digest
from furball_server.auth.identity import Identity, name_quota_key, token_name
from furball_server.auth.token_players import TokenPlayers
from furball_server.effects import Effects
from furball_server.lobby.registry import MatchRegistry
from furball_server.match import leaving, succession
from furball_server.match.base import HostedMatch
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.match.stored import MAX_GUEST_REMATCHES

REASON = "revoked"


class Revocations:
    """Checks the live matches whenever the access tokens change, and any other match as it is loaded."""

    def __init__(self, registry: MatchRegistry) -> None:
        self._checked = no_tokens = TokenPlayers()
        self.token_players: Callable[[], TokenPlayers] = lambda: no_tokens  # a new object after each change
        self._registry = registry

    def check(self, now: float, effects: Effects) -> None:
        if self._checked is not self.token_players():
            self._checked = self.token_players()
            for match in list(self._registry.matches.values()):
                if self._revoke_in(match, now, effects):
                    self._advance(match, now, effects)

    def apply(self, match: LiveMatch, now: float, effects: Effects) -> None:
        """Check a match that has just been loaded, and advance it."""
        self._revoke_in(match, now, effects)
        self._advance(match, now, effects)

    def apply_to_finished(self, match: FinishedMatch) -> None:
        """Take from revoked players their seats and powers in a finished match, and so in its rematch."""
        self._complete_players(match)
        match.changed = False  # it is worked out again at each load
        for seat in match.seating.held():
            if self._is_revoked(seat.holder):
                seat.holder, seat.token_digests, seat.peer = None, [], None
        host = match.host
        if self._is_revoked(host.creator):
            host.creator = None
        if self._is_revoked(host.identity):
            host.identity = host.name = None
        if self._is_revoked(match.options.maker):
            match.options = replace(match.options, maker=None, guest_rematches=MAX_GUEST_REMATCHES)

    def _advance(self, match: LiveMatch, now: float, effects: Effects) -> None:
        if match.id in self._registry.matches:
            self._registry.advance(match, now, effects)

    def _revoke_in(self, match: LiveMatch, now: float, effects: Effects) -> bool:
        """Return whether anything changed."""
        self._complete_players(match)
        host, maker = match.host, match.options.maker
        lost = [seat for seat in match.seating.seats.values() if self._is_lost(seat)]
        if maker and self._is_revoked(maker) and not match.options.rated:
            others = [seat for seat in match.seating.held() if seat not in lost and _is_other(seat, maker)]
            if not others:
                self._registry.abort(match, REASON, effects)
                return True
            self._hand_over(match, others)
        for seat in lost:
            leaving.remove(match, seat, REASON, effects)
        if self._is_revoked(host.creator):
            host.creator, match.changed = None, True
        if loses_host := self._is_revoked(host.identity):
            succession.step_down(match, effects)
        if lost or loses_host:
            match.send_roster(now, effects)
        return match.changed or bool(lost)

    def _hand_over(self, match: LiveMatch, others: list[SeatState]) -> None:
        """Let the other players finish a match, which now counts against one of them."""
        heir = max((seat.holder for seat in others if seat.holder), key=lambda holder: holder.verified)
        name = token_name(heir.player)
        options = replace(
            match.options,
            maker=heir,
            client_digest=digest(name_quota_key(name)) if name else heir.address or None,
            guest_rematches=0 if name else MAX_GUEST_REMATCHES,
        )
        self._registry.set_options(match, options)

    def _is_lost(self, seat: SeatState) -> bool:
        """Whether a seat is a revoked player's, or a guest's on a connection that showed such a token."""
        if seat.holder is None or seat.holder.verified:
            return self._is_revoked(seat.holder)
        return seat.peer is not None and any(map(self.token_players().is_revoked, seat.peer.token_players))

    def _is_revoked(self, identity: Identity | None) -> bool:
        return identity is not None and self.token_players().is_revoked(identity.player)

    def _complete_players(self, match: HostedMatch) -> None:
        """Tie the names in a match of format 1 to the tokens that they have now."""
        players, options, host = self.token_players(), match.options, match.host

        def completed(identity: Identity | None) -> Identity | None:
            if identity is None or (player := players.completed(identity.player)) == identity.player:
                return identity
            match.changed = True
            return replace(identity, player=player)

        if options.maker is None and (player := players.player_of_quota(options.client_digest)):
            match.options = replace(options, maker=completed(Identity(player)))
            if options.auto_start_seconds is None and host.creator and not host.creator.lasting:
                host.identity = host.creator = match.options.maker
        host.identity, host.creator = completed(host.identity), completed(host.creator)
        for seat in match.seating.seats.values():
            seat.holder = completed(seat.holder)


def _is_other(seat: SeatState, maker: Identity) -> bool:
    """Whether a seat's player is someone else than the maker under a guest's name."""
    return seat.holder is not None and (seat.holder.local_guest or not seat.holder.may_be(maker))
