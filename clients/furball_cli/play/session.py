"""The wiring behind `furball play`: find or host a server, take seats, and hand them to whoever flies."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from furball import FurballError, Pilot, Result
from furball.narration import describe_result
from furball_cli.output import tell
from furball_cli.play.embedded_server import server_for
from furball_cli.play.join import Berth, Boarding
from furball_cli.play.options import Plan
from furball_clients import Client, Seat, connect

RECONNECT_SECONDS = 600
LEAVE_SECONDS = 5


async def fly(plan: Plan) -> Result:
    """A player who quits early gets a result whose reason is "left"."""
    async with prepared(plan) as sortie:
        return await sortie.fly()


@asynccontextmanager
async def prepared(plan: Plan) -> AsyncIterator["Sortie"]:
    makers = [] if plan.by_hand or plan.watch else _load_pilots(plan)
    pilots = [make() for make in makers]  # one that cannot be made must not take a seat
    async with (
        server_for(plan) as url,
        connect(
            url,
            name=plan.player_name,
            token=plan.token if plan.url else None,
            reconnect_seconds=RECONNECT_SECONDS,
            ordered=plan.by_hand,
        ) as client,
    ):
        yield Sortie(plan, client, makers, pilots)


class Sortie:
    def __init__(
        self, plan: Plan, client: Client, makers: list[Callable[[], Pilot]], pilots: list[Pilot]
    ) -> None:
        self._plan = plan
        self.client = client
        self._makers = makers
        self._pilots = pilots
        self._boarding = Boarding(plan, client)
        self._matches_flown = 0
        self.on_result: Callable[[Seat], None] = lambda _: None

    async def fly(self) -> Result:
        if self._matches_flown:  # a pilot flies one match, and may keep what it learns there
            self._pilots = [await asyncio.to_thread(make) for make in self._makers]
        try:
            berth = await self._boarding.board(max(len(self._pilots), 1))
            outcome = await self._fly_match(berth)
            while isinstance(outcome, Berth):
                self._boarding.keep(outcome)
                outcome = await self._fly_match(outcome)
            return outcome
        finally:
            if self._boarding.keeper.release():
                tell("Your seat is kept: run the same command to get it back.")

    async def _fly_match(self, berth: Berth) -> Result | Berth:
        """A `Berth` is a seat in a rematch."""
        seat = berth.seats[0]
        replay = _beside(self._plan.replay, seat.match) if self._matches_flown else self._plan.replay
        self._matches_flown += 1
        saving = asyncio.create_task(self._save_replay(seat, replay))
        try:
            outcome = await (self._fly_by_hand(berth) if self._plan.by_hand else self._fly_headless(berth))
            if seat.result:
                await saving
            elif replay:
                tell("There is no replay, since the match had not ended.")
            return outcome
        finally:
            saving.cancel()
            if seat.result:
                self._boarding.keeper.forget()
                self.on_result(seat)
            elif seat.rated and seat.view:
                tell("The rated match goes on, and so does your clock: run the same command to get back in.")

    async def _save_replay(self, seat: Seat, path: Path | None) -> None:
        """As soon as the match ends, since a player may sit over the result until the server has gone."""
        if path and (result := await seat.ended()):
            try:
                (await self.client.replay(seat.match, password=self._plan.password)).save(path)
            except FurballError as error:
                raise FurballError(f"{describe_result(result)}, but {error}") from error

    async def _fly_by_hand(self, berth: Berth) -> Result | Berth:
        from furball_clients.terminal import Table, TerminalClient

        [seat] = berth.seats
        if berth.created and self._plan.url is None:
            await self.client.start(berth.created)
        on_move = partial(self._boarding.keep, berth)
        app = TerminalClient(
            Table(self.client, seat, berth.created, self._plan.invitation(seat.match), on_move)
        )
        outcome = await app.run_async()
        if isinstance(outcome, FurballError):
            raise outcome
        if app.return_code:
            raise SystemExit(app.return_code)
        if outcome:
            return berth.sequel(outcome)
        if app.gave_up:
            await self._give_up(seat)
        return seat.result or Result(winner=None, reason="left", turns=seat.view.turn - 1 if seat.view else 0)

    async def _give_up(self, seat: Seat) -> None:
        with suppress(FurballError, TimeoutError):
            await asyncio.wait_for(seat.leave(), LEAVE_SECONDS)
            self._boarding.keeper.forget()

    async def _fly_headless(self, berth: Berth) -> Result:
        plan, seats = self._plan, berth.seats
        if plan.watch:
            return await _watch(seats[0])
        if plan.pilot is None:
            tell("There is no terminal, so an AI pilot takes your place.")
        names = " and ".join(seat.name or "" for seat in seats)
        tell(f"Flying {names} in match {seats[0].match}." if plan.url else f"Flying {names}.")
        if berth.created and plan.wait:
            tell(f"Waiting for the other seats. Join with: {plan.invitation(seats[0].match)}")
        elif berth.created:
            await self.client.start(berth.created)
        flights = (seat.fly(pilot) for seat, pilot in zip(seats, self._pilots, strict=True))
        return (await asyncio.gather(*flights))[0]


async def _watch(watcher: Seat) -> Result:
    tell(f"Watching match {watcher.match} for its result.")
    async for update in watcher.updates():
        if isinstance(update, Result):
            return update
    raise FurballError("the watch ended before the match did")


def _load_pilots(plan: Plan) -> list[Callable[[], Pilot]]:
    from furball_agents.pilots.registry import DEFAULT_PILOT, load_pilot, split_team

    return [load_pilot(spec) for spec in split_team(plan.pilot or DEFAULT_PILOT)]


def _beside(replay: Path | None, match: str) -> Path | None:
    """A later match's replay must not replace the first one."""
    return replay and replay.with_stem(f"{replay.stem}-{quote(match, safe='')}")
