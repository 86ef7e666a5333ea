"""How a match is listed to each of its own players."""

from collections.abc import Collection

from msgspec.structs import replace

from furball.protocol import MatchInfo, PlayerInfo
from furball_server.auth.identity import Identity
from furball_server.match.stored import StoredMatch


def info_for(
    info: MatchInfo,
    stored: StoredMatch,
    players: Collection[str],
    owing: Collection[str] = (),
    deadline_ms: int | None = None,
) -> MatchInfo:
    """Return a match's info with the part that these players have in it. `owing` has everyone's seats."""
    own = [seat for seat in stored.seats if seat.holder and seat.holder.player in players]
    held = [seat.id for seat in own if not seat.reserved]
    host = stored.host.identity
    part = PlayerInfo(
        seats=held,
        reserved=[seat.id for seat in own if seat.reserved],
        host=host is not None and host.player in players,
        owing=[seat for seat in held if seat in owing],
        deadline_ms=deadline_ms,
    )
    return replace(info, mine=part)


def infos_by_player(
    info: MatchInfo, stored: StoredMatch, owing: Collection[str] = ()
) -> tuple[tuple[str, MatchInfo], ...]:
    """Return what the journal lists to each player who can come back, once the match is out of memory."""
    identities: list[Identity | None] = [stored.host.identity, stored.host.creator]
    identities += [seat.holder for seat in stored.seats]
    players = dict.fromkeys(identity.player for identity in identities if identity and identity.lasting)
    return tuple((player, info_for(info, stored, [player], owing)) for player in players)
