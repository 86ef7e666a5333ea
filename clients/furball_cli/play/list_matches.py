"""`furball matches` and `furball play --list`: a server's public matches, and the player's own."""

from typing import TYPE_CHECKING

import msgspec

from furball.protocol import MatchInfo
from furball.text import printable
from furball_cli.output import Flag, JsonFlag, print_json

if TYPE_CHECKING:
    from furball_cli.play.options import PlayOptions

SHOWN_FINISHED = 10


def matches(
    url: str, /, *, finished: Flag = False, before: str | None = None, json: JsonFlag = False
) -> None:
    """List a server's matches, a page at a time.

    Parameters
    ----------
    url
        The server, as host:port or a URL.
    finished
        List those that are over, newest first, rather than the open ones.
    before
        Give the page after this match.
    """
    import asyncio

    listed = asyncio.run(_fetch_matches(url, finished, before))
    _print_matches(listed, "No finished matches." if finished else "No open matches.", as_json=json)


def print_own_matches(options: "PlayOptions", *, as_json: bool) -> None:
    """Print the player's live matches, and then the latest finished ones."""
    import asyncio

    _print_matches(asyncio.run(_fetch_own_matches(options)), "You have no matches there.", as_json=as_json)


def _print_matches(listed: list[MatchInfo], when_empty: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"matches": msgspec.to_builtins(listed)})
        return
    for info in listed:
        names = ", ".join(_marked_name(name, seat in info.verified) for seat, name in info.names.items())
        print(printable(f"{info.match}  {info.scenario:12}  {_describe_state(info):28}  {names}"))
    if not listed:
        print(when_empty)


def _marked_name(name: str, verified: bool) -> str:
    from furball_clients.names import VERIFIED, shown_name

    return VERIFIED * verified + shown_name(name, verified)


async def _fetch_own_matches(options: "PlayOptions") -> list[MatchInfo]:
    from furball_cli.play.guest_keys import key_path, read_key
    from furball_clients import connect

    url = options.url or ""
    key = read_key(key_path(url, options.guest_label))
    live: dict[str, MatchInfo] = {}
    async with connect(url, token=options.token, key=key, reconnect_seconds=0) as client:
        page = await client.matches(mine=True)
        while any(info.match not in live for info in page):
            live |= {info.match: info for info in page}
            page = await client.matches(mine=True, before=page[-1].match)
        return [*live.values(), *(await client.matches(mine=True, finished=True))[:SHOWN_FINISHED]]


async def _fetch_matches(url: str, finished: bool, before: str | None) -> list[MatchInfo]:
    from furball_clients import connect

    async with connect(url, reconnect_seconds=0) as client:
        return await client.matches(finished=finished, before=before)


def _describe_state(info: MatchInfo) -> str:
    if info.state == "over":
        parts = [f"{info.winner} won" if info.winner else "no winner", info.reason]
    else:
        seats = f"{len(info.open_seats)} of {info.seats} open" if info.open_seats else None
        parts = ["waiting" if info.state == "waiting" else f"turn {info.turn}", seats]
        parts += ["paused" if info.paused else None]
    if info.mine:
        owing = info.mine.owing and not info.paused
        parts += ["your turn" if owing else None, "rematch offered" if info.mine.reserved else None]
    return ", ".join(filter(None, [*parts, "locked" if info.locked else None]))
