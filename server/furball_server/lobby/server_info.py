"""Handles `hello` and `list`, which tell a client what the server offers and which matches it has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from furball import RULES_VERSION, Leg, limits
from furball import protocol as wire
from furball.protocol.requests import WEEK_SECONDS
from furball.rules.wrecks import LOWEST_BAIL_OUT_LEVEL
from furball_agents.pilots.registry import DIFFICULTIES
from furball_server.effects import Effects, Peer
from furball_server.journal.rows import ArchiveReader
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.expiry import is_empty_room
from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.settings import MIN_TURN_SECONDS, Settings

MAX_LISTED = 64
MAX_LIST_BYTES = wire.MAX_FRAME_BYTES - 1024
ORDER_RULES = wire.OrderRules(
    m_per_point=limits.CM_PER_POINT // limits.CM_PER_M,
    step_deg=360 // limits.FACINGS,
    max_legs=limits.MAX_LEGS,
    max_steps=limits.MAX_STEPS,
    max_bursts=limits.MAX_BURSTS,
    maneuver_point_choices=list(limits.MANEUVER_POINT_CHOICES),
    points_per_step=Leg(turn=1).points,
    points_per_level_up=Leg(climb=1).points,
    points_per_level_down=1 / limits.LEVELS_DOWN_PER_POINT,
    lowest_bail_out_level=LOWEST_BAIL_OUT_LEVEL,
)


@dataclass
class ServerInfo:
    """Answers the requests that are about the server as a whole."""

    settings: Settings
    catalogue: Catalogue
    matches: dict[str, LiveMatch]
    archive: ArchiveReader
    authenticate: Callable[[Peer, wire.Hello], None]

    def hello(self, peer: Peer, request: wire.Hello, now: float, effects: Effects) -> None:
        """Set the peer's name and preferences, and answer with `welcome`."""
        settings, catalogue = self.settings, self.catalogue
        self.authenticate(peer, request)
        peer.wants_held_fire, peer.wants_plans = request.held_fire, request.plans
        peer.wants_events, peer.wants_ordered, peer.wants_batches = (
            request.events,
            request.ordered,
            request.batch,
        )
        peer_limits = wire.Limits(
            frame_bytes=settings.frame_bytes,
            frame_messages=wire.MAX_FRAME_MESSAGES,
            messages_per_second=peer.messages_per_second,
            backlog_bytes=settings.backlog_bytes,
            matches=settings.max_matches,
            min_turn_seconds=MIN_TURN_SECONDS,
            max_turn_seconds=WEEK_SECONDS,
        )
        welcome = wire.Welcome(
            id=request.id,
            version=wire.PROTOCOL_VERSION,
            rules_version=RULES_VERSION,
            node=settings.node,
            name=peer.name,
            verified=peer.verified,
            may_create=peer.may_create,
            limits=peer_limits,
            scenarios=catalogue.descriptions,
            pilots=list(catalogue.pilots),
            default_pilot=catalogue.default_pilot,
            turn_seconds=settings.turn_seconds,
            order_rules=ORDER_RULES,
            obedient_pilots=catalogue.obedient_pilots,
            default_wingman=catalogue.default_wingman,
            difficulties=list(DIFFICULTIES),
        )
        effects.send(peer, welcome)

    def list_matches(self, peer: Peer, request: wire.ListMatches, now: float, effects: Effects) -> None:
        """Answer with a page of the player's matches, or of the public ones with those that wait first."""
        infos: Iterable[wire.MatchInfo]
        if request.mine and request.finished:
            infos, total = self.archive.finished_of(peer.identity.player, request.before, MAX_LISTED)
        elif request.mine:
            infos, total = self._live_matches_of(peer, request.before, now)
        elif request.finished:
            infos, total = self.archive.listing(request.before, MAX_LISTED)
        else:
            public = [match for match in reversed(self.matches.values()) if _is_listed(match)]
            public.sort(key=lambda match: match.state is not MatchState.WAITING)
            last = self.matches.get(request.before or "")
            first = public.index(last) + 1 if last and _is_listed(last) else 0
            infos, total = (match.info() for match in islice(public, first, first + MAX_LISTED)), len(public)
        effects.send(peer, wire.Matches(id=request.id, matches=list(_as_many_as_fit(infos)), total=total))

    def _live_matches_of(
        self, peer: Peer, before: str | None, now: float
    ) -> tuple[list[wire.MatchInfo], int]:
        """Return a page of a player's matches, and their number. Those in memory come first."""
        own = [match for match in reversed(self.matches.values()) if match.is_match_of(peer)]
        ids = [match.id for match in own]
        among_idle = before is not None and before not in ids and self.archive.idle(before) is not None
        first = ids.index(before) + 1 if before in ids else len(ids) if among_idle else 0
        idle, idle_total = self.archive.idle_of(
            peer.identity.player, before if among_idle else None, MAX_LISTED
        )
        infos = [match.info_for(peer, now) for match in own[first : first + MAX_LISTED]]
        return (infos + idle)[:MAX_LISTED], len(own) + idle_total


def _is_listed(match: LiveMatch) -> bool:
    # Waiting rated matches are hidden, or players could choose their opponents.
    is_hidden = match.state is MatchState.WAITING and (match.options.rated or is_empty_room(match))
    return not match.options.private and not is_hidden


def _as_many_as_fit(infos: Iterable[wire.MatchInfo]) -> Iterator[wire.MatchInfo]:
    room_bytes = MAX_LIST_BYTES
    for info in infos:
        room_bytes -= len(msgspec.json.encode(info)) + 1
        if room_bytes < 0:
            return
        yield info
