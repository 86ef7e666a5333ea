"""`furball play`: fly a seat, from the keyboard or with a pilot."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from furball import FurballError, Result
from furball.files import check_writable
from furball_cli.output import Flag, JsonFlag, print_result


def play(
    url: str | None = None,
    /,
    *,
    web: Flag = False,
    list_mine: Annotated[Flag, Parameter(name="--list")] = False,
    scenario: str | None = None,
    match: str | None = None,
    quick: Flag = False,
    ladder: Flag = False,
    games: int | None = None,
    watch: Flag = False,
    all_seeing: Flag = False,
    new: Flag = False,
    seat: str | None = None,
    pilot: str | None = None,
    fill: str | None = None,
    wingman: str | None = None,
    name: str | None = None,
    token: Annotated[str | None, Parameter(env_var="FURBALL_TOKEN")] = None,
    password: str | None = None,
    turn_seconds: float | None = None,
    bank_seconds: float | None = None,
    private: Flag = False,
    late_join: Flag = False,
    reveal_after_turns: int | None = None,
    seed: int | None = None,
    wait: Flag = False,
    replay: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Fly a seat: against AI on this machine, or on a server.

    Parameters
    ----------
    url
        The server, as host:port, a URL, an invite link, a link to watch, or the host link.
        Without it you play alone, here.
    web
        Play in a browser. With no URL it opens the lobby, or with --scenario, --fill or --wingman a match.
    list_mine
        List your matches on the server, private ones too. --match goes back to one.
    scenario
        What to play: a name or a TOML file; dogfight by default.
    match
        Join this match, or go back to your seat in it, instead of creating one.
    quick
        Play whoever else asks in the next few seconds; AI pilots fly the rest.
    ladder
        Play a rated match on the server's ladder. It takes an access token.
    games
        With --ladder and --pilot, play this many in a row.
    watch
        Follow the match as a spectator.
    all_seeing
        With --watch, see everything some turns late, if the match allows it.
    new
        Take a new seat, rather than go back to one that this command left.
    seat
        The seat to take, such as red-1; the first open one by default.
    pilot
        Let this pilot fly, and print the result. A+B takes two seats of one team.
    fill
        The pilot of the empty seats. The five difficulties are difficulty-1 to difficulty-4, and then
        champion-search. With a URL it must be one that the server offers.
    wingman
        The pilot of your own team's empty seats, in place of --fill. With neither it is champion.
    name
        What the other players see you as.
    token
        An access token from the server's operator. A link's own token is used instead.
    password
        The match's password, to set or to give.
    turn_seconds
        The turn clock; 0 is none. By default the server's, and none without a URL.
    bank_seconds
        Each seat's extra time, for the whole match.
    private
        Keep the match out of the server's lists.
    late_join
        Let people take an AI pilot's seat after the start.
    reveal_after_turns
        Let watchers see everything, this many turns late.
    seed
        Fixes the dice of a match without a URL.
    wait
        With --pilot, wait until others have taken every seat rather than start at once.
    replay
        Save the match's replay to this file when it ends.
    """
    import asyncio

    from furball_cli.play.browser import play_in_browser
    from furball_cli.play.embedded_server import quick_start
    from furball_cli.play.ladder import play_ladder, print_ladder_run
    from furball_cli.play.list_matches import print_own_matches
    from furball_cli.play.options import PlayOptions
    from furball_cli.play.session import play_match
    from furball_clients.address import invited_match, linked_player, watched_match

    watched = None if match else watched_match(url or "")
    options = PlayOptions(
        url=url,
        web=web,
        list=list_mine,
        token=linked_player(url or "").get("token") or token or None,  # FURBALL_TOKEN may be another server's
        scenario=scenario,
        match=match or watched or invited_match(url or ""),
        quick=quick,
        ladder=ladder,
        games=games,
        watch=watch or bool(watched),
        all_seeing=all_seeing,
        new=new,
        seat=seat,
        pilot=pilot,
        interactive=pilot is None and all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)),
        fill=fill,
        wingman=wingman,
        name=name,
        password=password,
        turn_seconds=turn_seconds,
        bank_seconds=bank_seconds,
        private=private,
        late_join=late_join,
        reveal_after_turns=reveal_after_turns,
        seed=seed,
        wait=wait,
        replay=replay,
    )
    if web and json:
        raise FurballError("--json cannot go with --web")
    if web:
        play_in_browser(options)
        return
    if list_mine:
        print_own_matches(options, as_json=json)
        return
    if replay:
        check_writable(replay)
    with quick_start(options), redirect_stdout(sys.stderr):  # what a pilot prints stays out of the result
        result = asyncio.run(play_ladder(options)) if ladder else asyncio.run(play_match(options))
    if not isinstance(result, Result):
        print_ladder_run(result, as_json=json)
    elif result.reason == "left" and not json:
        print("You left the match.")
    else:
        print_result(result, as_json=json)
