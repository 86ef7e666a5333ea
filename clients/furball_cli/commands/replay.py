"""`furball replay`: watch, check and convert a recorded match."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import msgspec
from cyclopts import App

from furball import FurballError, Replay, ReplayError, UnknownSeat, load_replay
from furball.files import check_writable, write_atomically
from furball.narration import describe_result
from furball.text import printable
from furball_cli.output import JsonFlag, print_json, tell

app = App(name="replay", help="Watch, check and convert a recorded match.")


@app.command
def show(file: Path, /, *, team: str | None = None, turn: int | None = None) -> None:
    """Step through a replay. With no terminal, print its turns as text.

    Parameters
    ----------
    file
        The replay.
    team
        Show only what this team knew; everything by default.
    turn
        Begin after this turn, or print only it; 0 is the start.
    """
    replay = load_replay(file)
    replay.view(turn or 0, team)  # refuses an unknown team or turn before the screen opens
    if sys.stdin.isatty() and sys.stdout.isatty():
        from furball_clients.terminal.replay_viewer import ReplayViewer

        ReplayViewer(replay, team, turn or 0).run()
        return
    from furball.replay.text import describe_turns

    for text in describe_turns(replay, team, range(replay.turns + 1) if turn is None else [turn]):
        print(text)


@app.command
def fetch(url: str, /, *, out: Path, match: str | None = None, password: str | None = None) -> None:
    """Download a finished match's replay from a server.

    Parameters
    ----------
    url
        The server, or the address of the match or its replay in a browser.
    out
        Save the replay here.
    match
        The match's id, as `furball matches --finished` lists it.
    password
        The match's password, if it has one.
    """
    import asyncio

    from furball_clients import connect
    from furball_clients.address import watched_match

    async def download() -> Replay:
        async with connect(url, reconnect_seconds=0) as client:
            if wanted := match or client.invited or watched_match(url):
                return await client.replay(wanted, password=password)
        raise FurballError("say which match: give --match ID, or a link to the match or its replay")

    check_writable(out)
    asyncio.run(download()).save(out)
    print(printable(f"Wrote {out}."))


@app.command
def verify(file: Path, /, *, json: JsonFlag = False) -> None:
    """Play a replay again, and check its dice against their commitment.

    Parameters
    ----------
    file
        The replay.
    """
    replay = load_replay(file)

    from furball import verify_replay

    verify_replay(replay)
    result, commitment = replay.result, replay.header.commitment
    first_turn = max((dice.last_turn + 1 for dice in replay.header.earlier_dice), default=0)
    if json:
        print_json(
            {
                "winner": result.winner,
                "reason": result.reason,
                "turns": result.turns,
                "commitment": commitment,
            }
            | ({"flown_again_from": first_turn} if first_turn else {})
        )
    else:
        print(f"Verified: every turn plays the same again. {describe_result(result)}.")
        print(f"The dice fit the commitment {commitment}.")
        if first_turn:
            print(f"It was flown again from turn {first_turn} of another match, whose earlier dice it has.")


@app.command
def debrief(file: Path, /, *, seat: str | None = None, json: JsonFlag = False) -> None:
    """Say why a match was won or lost: each team's chance turn by turn, and the orders that cost most.

    Parameters
    ----------
    file
        The replay.
    seat
        Show only this seat's orders, and its team's side.
    """
    replay = load_replay(file)
    if seat is not None and seat not in replay.pilots:
        raise UnknownSeat(printable(f"unknown seat {seat!r}: the seats are {', '.join(replay.pilots)}"))

    from furball_agents.debrief import debrief_replay
    from furball_agents.debrief.text import describe_debrief

    found = debrief_replay(replay)
    if seat:
        found = msgspec.structs.replace(found, seats={seat: found.seats[seat]})
    if json:
        print_json(msgspec.to_builtins(found))
    else:
        print(describe_debrief(found, seat))


@app.command
def rerun(file: Path, /, *, turn: int, seat: str, pilot: str, json: JsonFlag = False) -> None:
    """Give a pilot a seat's view of one turn, and grade its order beside the one that was flown.

    Parameters
    ----------
    file
        The replay.
    turn
        The turn, from 1.
    seat
        The seat, such as blue-1.
    pilot
        Any pilot: a built-in name, file.py:Class, a policy file, a bot's folder or exec:COMMAND.
    """
    replay = load_replay(file)

    from furball_agents import load_pilot
    from furball_agents.debrief.rerun import rerun_order
    from furball_agents.debrief.text import describe_rerun

    with redirect_stdout(sys.stderr):  # what a pilot prints must not spoil the report
        found = rerun_order(replay, turn, seat, load_pilot(pilot))
    if json:
        print_json({"turn": turn, "seat": seat, "pilot": pilot} | msgspec.to_builtins(found._asdict()))
    else:
        print(describe_rerun(found, seat, pilot))


@app.command
def export(
    file: Path,
    /,
    *,
    html: Path | None = None,
    json: Path | None = None,
    gif: Path | None = None,
    acmi: Path | None = None,
    team: str | None = None,
    debrief: bool = True,
) -> None:
    """Convert a replay to one or more other formats.

    Parameters
    ----------
    file
        The replay.
    html
        Write a web page here: the browser's replay viewer, in one file that opens offline.
    json
        Write all of it here, as one JSON document.
    gif
        Write an animation here.
    acmi
        Write a Tacview recording here; Tacview expects a name that ends in .txt.acmi.
    team
        Keep only what this team knew, in a web page, a GIF or a Tacview recording.
    debrief
        Put the debrief in the web page, unless it is for one team.
    """
    formats: list[tuple[Path | None, Callable[[Replay, str | None], bytes]]]
    formats = [
        (html, partial(_as_html, with_debrief=debrief)),
        (json, _as_json),
        (gif, _as_gif),
        (acmi, _as_acmi),
    ]
    wanted = [(path, convert) for path, convert in formats if path]
    if not wanted:
        raise FurballError("say what to write: --html OUT, --json OUT, --gif OUT or --acmi OUT")
    if json and team:
        raise FurballError("--json holds every team's side, so it cannot go with --team")
    replay = load_replay(file)
    for path, _ in wanted:
        check_writable(path)
    if len({path.resolve() for path, _ in wanted} - {file.resolve()}) < len(wanted):
        raise FurballError("each export needs a file of its own, other than the replay")
    for path, convert in wanted:
        write_atomically(path, convert(replay, team))
        print(printable(f"Wrote {path}."))


def _as_html(replay: Replay, team: str | None, *, with_debrief: bool) -> bytes:
    from furball_clients.replay_page import to_html

    if with_debrief and team is None:
        from furball_agents.debrief import debrief_replay

        try:
            return to_html(replay, debrief=debrief_replay(replay))
        except ReplayError as error:
            tell(f"The page has no debrief: {error.__cause__}.")
    return to_html(replay, team)


def _as_json(replay: Replay, _: str | None) -> bytes:
    return msgspec.json.encode(replay.to_data()) + b"\n"


def _as_gif(replay: Replay, team: str | None) -> bytes:
    from furball.replay.gif import to_gif

    return to_gif(replay, team)


def _as_acmi(replay: Replay, team: str | None) -> bytes:
    from furball.replay.acmi import to_acmi

    return to_acmi(replay, team).encode()
