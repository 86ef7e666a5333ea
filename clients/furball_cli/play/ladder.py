"""`furball play --ladder`: rated matches one after another, and the rating that they lead to."""

import asyncio
from collections import Counter

from msgspec import Struct
from msgspec.structs import asdict

from furball.protocol import StandingInfo
from furball.result import CUT_SHORT
from furball.text import printable
from furball_cli.output import print_json, tell
from furball_cli.play.options import PlayOptions
from furball_cli.play.session import open_session
from furball_cli.play.standings import describe_interval
from furball_clients import Client, Seat

RATING_POLLS = 40
POLL_SECONDS = 0.25


class RatedGame(Struct, frozen=True, kw_only=True):
    """One rated match's result, from the player's side."""

    match: str
    opponent: str
    anchor: bool
    outcome: str  # "win", "draw", "loss", or "void" if the server cut it short
    reason: str
    turns: int
    faults: int


class LadderRun(Struct, frozen=True):
    """The matches that one command played, and the player's standing after them."""

    games: list[RatedGame]
    standing: StandingInfo | None  # none before a name's first result
    updating: bool


async def play_ladder(options: PlayOptions) -> LadderRun:
    """Play the rated matches, and then fetch the player's standing."""
    games: list[RatedGame] = []

    def record(seat: Seat) -> None:
        games.append(game := _rated_game(seat))
        tell(f"Game {len(games)}: {_describe(game)}.")

    async with open_session(options) as session:
        session.on_result = record
        for _ in range(options.games or 1):
            await session.fly()
        return LadderRun(games, *await _own_standing(session.client))


def print_ladder_run(run: LadderRun, *, as_json: bool) -> None:
    info = run.standing
    if as_json:
        standing = asdict(info) if info else None
        print_json({"games": list(map(asdict, run.games)), "standing": standing, "updating": run.updating})
        return
    count = Counter(game.outcome for game in run.games)
    print(f"Won {count['win']}, drew {count['draw']}, lost {count['loss']}.")
    if info:
        games = f"{info.games} game{'s' * (info.games != 1)}"
        print(
            printable(f"{info.name} is rated {info.rating:.0f} (95%: {describe_interval(info)}) on {games}.")
        )
    if run.updating:
        print("The latest results are not in the ladder yet.")


async def _own_standing(client: Client) -> tuple[StandingInfo | None, bool]:
    """Wait for the ratings to update. Return the player's standing, and whether they are still updating."""
    for _ in range(RATING_POLLS):
        if not (ladder := await client.ladder()).updating:
            break
        await asyncio.sleep(POLL_SECONDS)
    own = (info for info in ladder.standings if info.name == client.welcome.name and not info.anchor)
    return next(own, None), ladder.updating


def _rated_game(seat: Seat) -> RatedGame:
    assert seat.roster
    assert seat.result
    seats, result = dict(seat.roster.seats), seat.result
    own = seats.pop(seat.name or "")
    [other] = seats.values()
    undecided = "void" if result.reason in CUT_SHORT else "draw"
    return RatedGame(
        match=seat.match,
        opponent=other.name or other.pilot,
        anchor=other.name is None,
        outcome=undecided if result.winner is None else "win" if result.winner == own.team else "loss",
        reason=result.reason,
        turns=result.turns,
        faults=own.faults,
    )


def _describe(game: RatedGame) -> str:
    opponent = f"the built-in {game.opponent}" if game.anchor else game.opponent
    faults = f", with {game.faults} fault{'s' * (game.faults > 1)}" if game.faults else ""
    turns = f"{game.turns} turn{'s' * (game.turns != 1)}"
    return f"{game.outcome} against {opponent} ({game.reason} after {turns}){faults}"
