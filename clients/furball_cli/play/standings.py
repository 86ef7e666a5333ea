"""`furball ladder`: a server's standings."""

from typing import TYPE_CHECKING

import msgspec

from furball.protocol import StandingInfo, Standings
from furball.text import printable
from furball_cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from rich.table import Table

COUNTS = ("games", "wins", "draws", "losses", "faults")


def ladder(url: str, /, *, json: JsonFlag = False) -> None:
    """Show a server's ladder. `furball play URL --ladder` enters it.

    Parameters
    ----------
    url
        The server, as host:port or a URL.
    """
    import asyncio

    from rich.console import Console

    standings = asyncio.run(_fetch_standings(url))
    if json:
        rows = [msgspec.structs.asdict(info) for info in standings.standings]
        fields = ("scenario", "turn_seconds", "bank_seconds", "updating")
        print_json({field: getattr(standings, field) for field in fields} | {"standings": rows})
        return
    clock = f"{standings.turn_seconds:g} s a turn and {standings.bank_seconds:g} s in the bank"
    print(printable(f"The ladder of {standings.scenario}, with {clock}."))
    print("Anchors are built-in pilots, whose ratings are fixed.")
    console = Console(highlight=False)
    console.print(_table(standings), width=None if console.is_terminal else 200, crop=False)
    if standings.updating:
        print("The latest results are not in yet.")


def describe_interval(info: StandingInfo) -> str:
    return "{:.0f} to {:.0f}".format(*info.interval) if info.interval else "anchor"


async def _fetch_standings(url: str) -> Standings:
    from furball_clients import connect

    async with connect(url, reconnect_seconds=0) as client:
        return await client.ladder()


def _table(standings: Standings) -> "Table":
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in ("#", "name", "rating", "95% interval", *COUNTS):
        table.add_column(heading, justify="left" if heading == "name" else "right", overflow="fold")
    for place, info in enumerate(standings.standings, 1):
        cells = [str(place), printable(info.name), f"{info.rating:.0f}", describe_interval(info)]
        cells += [str(getattr(info, count)) for count in COUNTS]
        table.add_row(*map(Text, cells), style="dim" if info.anchor else None)
    return table
