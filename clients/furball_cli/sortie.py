"""The wiring behind `furball play`: find or host a server, take seats, and hand them to whoever flies."""

import asyncio
import os
import shlex
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from furball import FurballError, Pilot, PilotError, Result, load_scenario
from furball.narration import describe_result, printable
from furball.protocol import Created
from furball_clients import Client, Seat, connect

NAME_CHARACTERS = 40
EMBEDDED_SCENARIO = "chosen"

Start = Callable[[], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class Sortie:
    """The command's options. `by_hand` is whether a person flies it."""

    url: str | None
    scenario: str
    match: str | None
    seat: str | None
    pilot: str | None
    by_hand: bool
    fill: str | None
    name: str | None
    password: str | None
    turn_seconds: float | None
    seed: int | None
    wait: bool
    replay: Path | None

    async def fly(self) -> Result:
        """A player who quits early gets a result whose reason is "left"."""
        pilots = [] if self.by_hand else self._load_pilots()
        async with self._server() as url, connect(url, name=self._name(), ordered=self.by_hand) as client:
            created = None if self.match else await self._create(client)
            match = created.match if created else self.match or ""
            seats = await self._take_seats(client, match, max(len(pilots), 1))
            start = partial(client.start, created) if created else None
            saving = asyncio.create_task(self._save_replay(client, seats[0]))
            try:
                if self.by_hand:
                    result = await self._fly_by_hand(seats[0], start)
                else:
                    result = await self._fly_headless(seats, pilots, start)
                if seats[0].result:
                    await saving
                elif self.replay:
                    _tell("There is no replay, since the match had not ended.")
                return result
            finally:
                saving.cancel()
                await _leave(seats)

    async def _save_replay(self, client: Client, seat: Seat) -> None:
        """As soon as the match ends: the server may forget it while a player sits over the result."""
        if self.replay and (result := await seat.ended()):
            try:
                (await client.replay(seat.match, password=self.password)).save(self.replay)
            except FurballError as error:
                raise FurballError(f"{describe_result(result)}, but {error}") from error

    def _load_pilots(self) -> list[Pilot]:
        from furball_agents.pilots import DEFAULT_PILOT, load_pilot, split_team

        return [load_pilot(spec)() for spec in split_team(self.pilot or DEFAULT_PILOT)]

    def _name(self) -> str:
        flier = os.environ.get("USER") if self.by_hand else Path(self.pilot or "").name
        return self.name or (flier or "guest")[:NAME_CHARACTERS]

    @asynccontextmanager
    async def _server(self) -> AsyncIterator[str]:
        if self.url is not None:
            yield self.url
            return
        scenario = load_scenario(self.scenario)
        from furball_agents.pilots import load_pilot
        from furball_server import Settings, running

        failures: dict[object, str] = {}
        settings = Settings(
            port=0,
            scenarios={EMBEDDED_SCENARIO: scenario},
            pilots={name: load_pilot(spec) for name, spec in self._fill_pilots()},
            seed=self.seed,
            turn_seconds=0,
            log=False,
            on_log=partial(_note_failure, failures),
        )
        async with running(settings) as server:
            try:
                yield server.url
            finally:
                for failure in failures.values():  # only now, when the screen has closed
                    _tell(failure)

    def _fill_pilots(self) -> list[tuple[str, str]]:
        """Seat by seat, each one's name on the server and its spec, which may be too long for a name."""
        if not self.fill:
            return []
        if self.url:
            return [(name, name) for name in self.fill.split("+")]
        from furball_agents.pilots import split_team

        return [
            (f"fill-{place} {Path(spec).name[-NAME_CHARACTERS:]}", spec)
            for place, spec in enumerate(split_team(self.fill), 1)
        ]

    async def _create(self, client: Client) -> Created:
        scenario = self.scenario if self.url else EMBEDDED_SCENARIO
        fill = None
        if self.fill and (info := client.welcome.scenarios.get(scenario)):
            names = [name for name, _ in self._fill_pilots()]
            places = (placed for seats in info.teams.values() for placed in enumerate(seats))
            fill = {seat: names[min(place, len(names) - 1)] for place, seat in places}
        return await client.create(
            scenario, turn_seconds=self.turn_seconds, fill=fill, password=self.password
        )

    async def _take_seats(self, client: Client, match: str, count: int) -> list[Seat]:
        first = await client.join(match, self.seat, password=self.password)
        if count == 1:
            return [first]
        team = (first.name or "").rpartition("-")[0]
        listed = (seat for info in await client.matches() if info.match == match for seat in info.open_seats)
        wingmen = [seat for seat in listed if seat.rpartition("-")[0] == team][: count - 1]
        if len(wingmen) < count - 1:
            await _leave([first])
            raise PilotError(
                printable(f"{count} pilots for team {team}, which has room for {len(wingmen) + 1}")
            )
        return [first] + [await client.join(match, seat, password=self.password) for seat in wingmen]

    async def _fly_by_hand(self, seat: Seat, start: Start | None) -> Result:
        from furball_clients.terminal import TerminalClient

        if start and self.url is None:
            await start()
        app = TerminalClient(seat, self._invitation(seat.match), start)
        if error := await app.run_async():
            raise error
        if app.return_code:
            raise SystemExit(app.return_code)
        return seat.result or Result(winner=None, reason="left", turns=seat.view.turn - 1 if seat.view else 0)

    async def _fly_headless(self, seats: list[Seat], pilots: list[Pilot], start: Start | None) -> Result:
        if self.pilot is None:
            _tell("There is no terminal, so an AI pilot takes your place.")
        names = " and ".join(seat.name or "" for seat in seats)
        _tell(f"Flying {names} in match {seats[0].match}." if self.url else f"Flying {names}.")
        if start and self.wait:
            _tell(f"Waiting for the other seats. Join with: {self._invitation(seats[0].match)}")
        elif start:
            await start()
        results = await asyncio.gather(*(seat.fly(pilot) for seat, pilot in zip(seats, pilots, strict=True)))
        return results[0]

    def _invitation(self, match: str) -> str:
        if self.url is None:
            return ""
        command = shlex.join(["furball", "play", self.url, "--match", match])
        return command + (" --password ..." if self.password else "")


async def _leave(seats: list[Seat]) -> None:
    """So that the others do not wait out the clock every turn for a player who has gone."""
    for seat in seats:
        if seat.result is None:
            with suppress(FurballError):
                await seat.leave()


def _note_failure(failures: dict[object, str], what: str, fields: Mapping[str, object]) -> None:
    """Each seat's first. The embedded server has no log, where a broken --fill pilot would show."""
    if what == "pilot failed":
        words = "The pilot of {seat} failed on turn {turn} and flew straight on: {why}"
        failures.setdefault(fields["seat"], words.format_map(fields))
    elif what in ("match failed", "request failed"):
        failures.setdefault(what, f"The server failed: {fields['exc_info']!r}")


def _tell(words: str) -> None:
    print(printable(words), file=sys.stderr)
