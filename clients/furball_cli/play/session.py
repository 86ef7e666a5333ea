"""One run of `furball play`: connect to a server, take seats, and hand them to the player or the pilots."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from furball import FurballError, Pilot, Result
from furball.narration import describe_result
from furball_cli.output import tell
from furball_cli.play.embedded_server import server_for
from furball_cli.play.guest_keys import lock_guest_key
from furball_cli.play.join import HeldSeats, SeatFinder
from furball_cli.play.options import PlayOptions
from furball_clients import Client, Seat, connect

RECONNECT_SECONDS = 600
LEAVE_SECONDS = 5


async def play_match(options: PlayOptions) -> Result:
    """Play a match and any rematches. A player who quits early gets a result whose reason is "left"."""
    async with open_session(options) as session:
        return await session.fly()


@asynccontextmanager
async def open_session(options: PlayOptions) -> AsyncIterator["PlaySession"]:
    """Load the pilots, start the embedded server if there is no URL, and connect."""
    factories = [] if options.interactive or options.watch else _load_pilots(options)
    pilots = [make() for make in factories]  # one that cannot be made must not take a seat
    with lock_guest_key(options.url, options.guest_label) as guest:
        async with (
            server_for(options) as url,
            connect(
                url,
                name=options.player_name,
                token=options.token if options.url else None,
                key=guest.key,
                reconnect_seconds=RECONNECT_SECONDS,
                ordered=options.interactive,
                held_fire=options.interactive,
                plans=options.interactive,
            ) as client,
        ):
            yield PlaySession(
                options, client, SeatFinder(options, client, alone=guest.alone), factories, pilots
            )


class PlaySession:
    """Flies matches on one connection, in the terminal client or with pilots."""

    def __init__(
        self,
        options: PlayOptions,
        client: Client,
        finder: SeatFinder,
        factories: list[Callable[[], Pilot]],
        pilots: list[Pilot],
    ) -> None:
        self._options = options
        self.client = client
        self._factories = factories
        self._pilots = pilots
        self._finder = finder
        self._matches_flown = 0
        self.on_result: Callable[[Seat], None] = lambda _: None

    async def fly(self) -> Result:
        """Take seats and fly their match, and any rematches. Return the last result."""
        if self._matches_flown:  # a pilot flies one match, and may keep what it learns there
            self._pilots = [await asyncio.to_thread(make) for make in self._factories]
        try:
            held = await self._finder.take_seats(max(len(self._pilots), 1))
            outcome = await self._fly_match(held)
            while isinstance(outcome, HeldSeats):
                self._finder.store_seats(outcome)
                outcome = await self._fly_match(outcome)
            return outcome
        finally:
            if self._finder.store.release():
                tell("Your seat is kept: run the same command to get it back.")

    async def _fly_match(self, held: HeldSeats) -> Result | HeldSeats:
        """Fly one match. Return its result, or the seat in a rematch if the player asked for one."""
        seat = held.seats[0]
        replay = self._options.replay
        if replay and self._matches_flown:
            replay = _later_replay_path(replay, seat.match)
        self._matches_flown += 1
        saving = asyncio.create_task(self._save_replay(seat, replay))
        try:
            fly = self._fly_interactively if self._options.interactive else self._fly_headless
            outcome = await fly(held)
            if seat.result:
                await saving
            elif replay:
                tell("There is no replay, since the match had not ended.")
            return outcome
        finally:
            saving.cancel()
            if seat.result:
                self._finder.store.forget()
                self.on_result(seat)
            elif seat.rated and seat.view:
                tell("The rated match goes on, and so does your clock: run the same command to get back in.")

    async def _save_replay(self, seat: Seat, path: Path | None) -> None:
        """Save the replay as soon as the match ends: the server may be gone when the player quits."""
        if path and (result := await seat.ended()):
            try:
                (await self.client.replay(seat.match, password=self._options.password)).save(path)
            except FurballError as error:
                raise FurballError(f"{describe_result(result)}, but {error}") from error

    async def _fly_interactively(self, held: HeldSeats) -> Result | HeldSeats:
        from furball_clients.terminal import PlayerSeat, TerminalClient

        [seat] = held.seats
        if self._options.url is None:
            await self.client.start(seat.match)
        app = TerminalClient(
            PlayerSeat(self.client, seat, held.created, self._options.invitation(seat.match))
        )
        outcome = await app.run_async()
        if isinstance(outcome, FurballError):
            raise outcome
        if app.return_code:
            raise SystemExit(app.return_code)
        if outcome:
            return held.for_rematch(outcome)
        if app.gave_up:
            await self._give_up(seat)
        return seat.result or Result(winner=None, reason="left", turns=seat.view.turn - 1 if seat.view else 0)

    async def _give_up(self, seat: Seat) -> None:
        with suppress(FurballError, TimeoutError):
            await asyncio.wait_for(seat.leave(), LEAVE_SECONDS)
            self._finder.store.forget()

    async def _fly_headless(self, held: HeldSeats) -> Result:
        options, seats = self._options, held.seats
        if options.watch:
            return await _watch(seats[0])
        if options.pilot is None:
            tell("There is no terminal, so an AI pilot takes your place.")
        names = " and ".join(seat.name or "" for seat in seats)
        tell(f"Flying {names} in match {seats[0].match}." if options.url else f"Flying {names}.")
        if options.creates and options.wait:
            tell(f"Waiting for the other seats. Join with: {options.invitation(seats[0].match)}")
        elif options.creates and seats[0].view is None:
            await self.client.start(held.created or seats[0].match)
        flights = (seat.fly(pilot) for seat, pilot in zip(seats, self._pilots, strict=True))
        return (await asyncio.gather(*flights))[0]


async def _watch(watcher: Seat) -> Result:
    tell(f"Watching match {watcher.match} for its result.")
    async for update in watcher.updates():
        if isinstance(update, Result):
            return update
    raise FurballError("the watch ended before the match did")


def _load_pilots(options: PlayOptions) -> list[Callable[[], Pilot]]:
    from furball_agents import load_pilot
    from furball_agents.pilots.registry import DEFAULT_PILOT
    from furball_agents.pilots.spec import split_team

    return [load_pilot(spec) for spec in split_team(options.pilot or DEFAULT_PILOT)]


def _later_replay_path(replay: Path, match: str) -> Path:
    """Add a match's id to the replay's file name, so that it does not replace the first match's."""
    return replay.with_stem(f"{replay.stem}-{quote(match, safe='')}")
