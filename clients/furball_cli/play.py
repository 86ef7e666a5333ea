"""`furball play`: fly a seat, from the keyboard or with a pilot."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from furball import FurballError
from furball.protocol.requests import WEEK_SECONDS
from furball.saving import check_writable
from furball_cli.output import Flag, JsonFlag, print_result


def play(
    url: str | None = None,
    /,
    *,
    scenario: str | None = None,
    match: str | None = None,
    seat: str | None = None,
    pilot: str | None = None,
    fill: str | None = None,
    name: str | None = None,
    password: str | None = None,
    turn_seconds: float | None = None,
    seed: int | None = None,
    wait: Flag = False,
    replay: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Fly a seat: against AI on this machine, or on a server.

    Parameters
    ----------
    url
        The server, as host:port or a URL. Without it the match is hosted here, for you alone.
    scenario
        What to play; dogfight by default. Without a URL it may be a TOML file.
    match
        Join this match instead of creating one.
    seat
        The seat to take, such as red-1; the first open one by default.
    pilot
        Let this pilot fly, and print the result. A+B takes two seats of one team.
    fill
        The pilot of the empty seats. With a URL it must be one that the server offers.
    name
        What the other players see you as.
    password
        The match's password, to set or to give.
    turn_seconds
        The turn clock; 0 is none. By default the server's, and none without a URL.
    seed
        Fixes the dice of a match without a URL.
    wait
        With --pilot, wait until others have taken every seat rather than start at once.
    replay
        Save the match's replay to this file when it ends.
    """
    import asyncio

    from furball_cli.sortie import NAME_CHARACTERS, Sortie

    if url is None and (match or wait):
        raise FurballError(f"{'--match' if match else '--wait'} needs the URL of a server")
    if url is not None and seed is not None:
        raise FurballError("--seed works only without a URL: a server rolls its own dice")
    if match and (scenario or fill or turn_seconds is not None):
        raise FurballError(
            "--scenario, --fill and --turn-seconds set up a new match, so they cannot go with --match"
        )
    if name and len(name) > NAME_CHARACTERS:
        raise FurballError(f"--name has {len(name)} characters, and {NAME_CHARACTERS} are allowed")
    if turn_seconds is not None and not 0 <= turn_seconds <= WEEK_SECONDS:
        raise FurballError(f"--turn-seconds is from 0, for no clock, to {WEEK_SECONDS}")
    if replay:
        check_writable(replay)
    sortie = Sortie(
        url=url,
        scenario=scenario or "dogfight",
        match=match,
        seat=seat,
        pilot=pilot,
        by_hand=pilot is None and all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)),
        fill=fill,
        name=name,
        password=password,
        turn_seconds=turn_seconds,
        seed=seed,
        wait=wait,
        replay=replay,
    )
    with redirect_stdout(sys.stderr):  # whatever a pilot prints stays out of the result
        result = asyncio.run(sortie.fly())
    if result.reason == "left" and not json:
        print("You left the match.")
    else:
        print_result(result, as_json=json)
