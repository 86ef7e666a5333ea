"""How `furball play` gets its seats: by resuming stored ones, or by joining or creating a match."""

from dataclasses import dataclass

from msgspec.structs import replace

from furball import FurballError, PilotError, Scenario, load_scenario
from furball.protocol import Created, ErrorCode, Refusal
from furball.text import printable
from furball_cli.output import tell
from furball_cli.play.embedded_server import DEFAULT_SCENARIO, EMBEDDED_SCENARIO, fill_pilots, wingman_name
from furball_cli.play.options import PlayOptions
from furball_cli.play.stored_seats import STORED_SEAT_FORMAT, SeatStore, StoredSeat, digest
from furball_clients import Client, Seat
from furball_clients.client import is_scenario_file

GONE = (ErrorCode.UNKNOWN_MATCH, ErrorCode.WRONG_TOKEN)


@dataclass
class HeldSeats:
    """The command's seats in one match."""

    seats: list[Seat]
    created: Created | None = None  # as in `StoredSeat`

    def for_rematch(self, seat: Seat) -> "HeldSeats":
        """Return the seat in a rematch. The creator's token is valid there too."""
        return HeldSeats([seat], self.created and replace(self.created, match=seat.match))


class SeatFinder:
    """Takes the seats that the options ask for, and stores their tokens for a later run."""

    def __init__(self, options: PlayOptions, client: Client, *, alone: bool) -> None:
        self._rejoins = alone and options.pilot is None and not options.new  # bots may share an access token
        self._options = options
        self._client = client
        self._player = f"{options.player_name} {options.pilot or ''}".strip()
        self.store = SeatStore()

    async def take_seats(self, count: int) -> HeldSeats:
        """Take `count` seats of one team, or watch."""
        options, client = self._options, self._client
        if options.watch and options.match:
            watcher = await client.watch(
                options.match, password=options.password, all_seeing=options.all_seeing
            )
            return HeldSeats([watcher])
        if options.ladder:
            if count > 1:
                raise FurballError("--ladder takes one seat, so give it one pilot")
            return HeldSeats([await client.queue()])
        held = await self._resume_stored(count) if options.url and not options.new else None
        held = held or await self._take_new_seats(count)
        self.store_seats(held)
        return held

    def store_seats(self, held: HeldSeats) -> None:
        """Store the seats' tokens, so that the same command gets them back."""
        if self._options.url is None or self._options.ladder:  # the ladder finds a seat by its holder's name
            return
        stored = StoredSeat(
            format=STORED_SEAT_FORMAT,
            server=self._client.url,
            match=held.seats[0].match,
            flier=self._player,
            setup=digest(self._options.setup),
            tokens={seat.name or "": seat.token for seat in held.seats},
            created=held.created,
        )
        try:
            self.store.save(stored)
        except FurballError as error:
            tell(f"If you quit, you cannot get this seat back: {error}")

    def _is_mine(self, stored: StoredSeat) -> bool:
        options = self._options
        same_seat = stored.match == options.match and options.seat in (None, *stored.tokens)
        same_player = (stored.server, stored.flier) == (self._client.url, self._player)
        return same_player and (same_seat or stored.setup == digest(options.setup))

    async def _resume_stored(self, count: int) -> HeldSeats | None:
        """Resume the seats that an earlier run of this command stored, if they still exist."""
        if (stored := self.store.claim(lambda it: self._is_mine(it) and len(it.tokens) == count)) is None:
            return None
        try:
            seats = [await self._client.resume(stored.match, token=token) for token in stored.tokens.values()]
        except Refusal as refusal:
            if refusal.code not in GONE:
                raise
            tell(f"Your seat in match {stored.match} is gone.")
            self.store.forget()
            return None
        tell(f"Back in match {stored.match}; --new would take another seat.")
        return HeldSeats(seats, stored.created)

    async def _take_new_seats(self, count: int) -> HeldSeats:
        options, client = self._options, self._client
        if options.quick:
            if count > 1:
                raise FurballError("--quick takes one seat, so give it one pilot")
            return HeldSeats([await client.quick(options.scenario or DEFAULT_SCENARIO)])
        match = options.match or (await self._create()).match
        first = await client.join(match, options.seat, password=options.password, rejoin=self._rejoins)
        return HeldSeats([first, *await self._join_wingmen(first, count - 1)])

    async def _create(self) -> Created:
        options = self._options
        name = (options.scenario or DEFAULT_SCENARIO) if options.url else EMBEDDED_SCENARIO
        scenario = load_scenario(name) if is_scenario_file(name) else name
        return await self._client.create(
            scenario,
            turn_seconds=options.turn_seconds,
            bank_seconds=options.bank_seconds or 0,
            fill=self._fill(scenario),
            wingman=wingman_name(options.wingman) if options.wingman and not options.url else options.wingman,
            password=options.password,
            private=options.private,
            late_join=options.late_join,
            reveal_after_turns=options.reveal_after_turns,
        )

    def _fill(self, scenario: str | Scenario) -> dict[str, str] | None:
        """Assign the --fill pilots to each team's seats in order. The last pilot takes the rest."""
        if not (names := [name for name, _ in fill_pilots(self._options)]):
            return None
        if isinstance(scenario, Scenario):
            teams = [team.seats for team in scenario.teams]
        else:
            info = self._client.welcome.scenarios.get(scenario)
            teams = list(info.teams.values()) if info else []
        from furball_agents.pilots.spec import assign_seats

        return {seat: name for seats in teams for seat, name in assign_seats(names, seats).items()}

    async def _join_wingmen(self, first: Seat, count: int) -> list[Seat]:
        """Take `count` more seats in the team of the first."""
        if count == 0:
            return []
        await anext(first.updates())  # its roster
        seats = first.roster.seats if first.roster else {}
        team = seats[first.name or ""].team
        free = [name for name, info in seats.items() if info.team == team and info.name is None]
        if len(free) < count:
            await first.leave()
            raise PilotError(
                printable(f"{count + 1} pilots for team {team}, which has room for {len(free) + 1}")
            )
        return [
            await self._client.join(first.match, name, password=self._options.password)
            for name in free[:count]
        ]
