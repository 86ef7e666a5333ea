"""What the lobby says of itself: `welcome` and `matches`."""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from furball import RULES_VERSION, Leg, limits
from furball import protocol as wire
from furball.protocol.requests import WEEK_SECONDS
from furball_server.catalogue import Catalogue
from furball_server.match import Match, State
from furball_server.outbox import Peer
from furball_server.rows import Archive
from furball_server.settings import MIN_TURN_SECONDS, Settings

MAX_LISTED = 64
LIST_BYTES = wire.MAX_FRAME_BYTES - 1024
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
)


def welcome(peer: Peer, hello: wire.Hello, settings: Settings, catalogue: Catalogue) -> wire.Welcome:
    own_limits = wire.Limits(
        frame_bytes=settings.frame_bytes,
        frame_messages=wire.MAX_FRAME_MESSAGES,
        messages_per_second=peer.messages_per_second,
        backlog_bytes=settings.backlog_bytes,
        matches=settings.max_matches,
        min_turn_seconds=MIN_TURN_SECONDS,
        max_turn_seconds=WEEK_SECONDS,
    )
    return wire.Welcome(
        id=hello.id,
        version=wire.PROTOCOL_VERSION,
        rules_version=RULES_VERSION,
        node=settings.node,
        name=peer.name,
        verified=peer.verified,
        may_create=peer.may_create,
        limits=own_limits,
        scenarios=catalogue.descriptions,
        pilots=list(catalogue.pilots),
        default_pilot=catalogue.default_pilot,
        turn_seconds=settings.turn_seconds,
        order_rules=ORDER_RULES,
    )


def listing(request: wire.ListMatches, matches: dict[str, Match], archive: Archive) -> wire.Matches:
    """Newest first. Of the open matches, those still waiting come before the rest."""
    infos: Iterable[wire.MatchInfo]
    if request.finished:
        infos, total = archive.listing(request.before, MAX_LISTED)
    else:
        public = [match for match in reversed(matches.values()) if _is_listed(match)]
        public.sort(key=lambda match: match.state is not State.WAITING)
        last = matches.get(request.before or "")
        first = public.index(last) + 1 if last and _is_listed(last) else 0
        infos, total = (match.info() for match in islice(public, first, first + MAX_LISTED)), len(public)
    return wire.Matches(id=request.id, matches=list(_fitting(infos)), total=total)


def _is_listed(match: Match) -> bool:
    """Whoever could see the ladder's queue could choose an opponent."""
    return not match.terms.private and not (match.terms.rated and match.state is State.WAITING)


def _fitting(infos: Iterable[wire.MatchInfo]) -> Iterator[wire.MatchInfo]:
    room_bytes = LIST_BYTES
    for info in infos:
        room_bytes -= len(msgspec.json.encode(info)) + 1
        if room_bytes < 0:
            return
        yield info
