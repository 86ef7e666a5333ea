"""`furball matches`: list a server's matches."""

import msgspec

from furball.protocol import MatchInfo
from furball.text import printable
from furball_cli.output import Flag, JsonFlag, print_json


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
    if json:
        print_json({"matches": msgspec.to_builtins(listed)})
        return
    for info in listed:
        names = ", ".join(info.names.values())
        print(printable(f"{info.match}  {info.scenario:12}  {_describe_state(info):28}  {names}"))
    if not listed:
        print("No finished matches." if finished else "No open matches.")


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
    return ", ".join(filter(None, [*parts, "locked" if info.locked else None]))
