"""How `furball play` comes by its seats: kept from last time, or joined, in a match found or made."""

from dataclasses import dataclass

from msgspec.structs import replace

from furball import FurballError, PilotError, Scenario, load_scenario
from furball.protocol import Created, ErrorCode, Refusal
from furball.text import printable
from furball_cli.output import tell
from furball_cli.play.embedded_server import DEFAULT_SCENARIO, EMBEDDED_SCENARIO, fill_pilots
from furball_cli.play.options import Plan
from furball_cli.play.saved_seats import KEPT_FORMAT, Keeper, Kept, digest
from furball_clients import Client, Seat
from furball_clients.client import is_scenario_file

GONE = (ErrorCode.UNKNOWN_MATCH, ErrorCode.WRONG_TOKEN)


@dataclass
class Berth:
    seats: list[Seat]
    created: Created | None = None

    def sequel(self, seat: Seat) -> "Berth":
        """The creator's token serves in a rematch too."""
        return Berth([seat], self.created and replace(self.created, match=seat.match))


class Boarding:
    def __init__(self, plan: Plan, client: Client) -> None:
        self._plan = plan
        self._client = client
        self._flier = f"{plan.player_name} {plan.pilot or ''}".strip()
        self.keeper = Keeper()

    async def board(self, count: int) -> Berth:
        plan, client = self._plan, self._client
        if plan.watch and plan.match:
            return Berth([await client.watch(plan.match, password=plan.password, all_seeing=plan.all_seeing)])
        if plan.ladder:
            if count > 1:
                raise FurballError("--ladder takes one seat, so give it one pilot")
            return Berth([await client.queue()])
        berth = await self._return(count) if plan.url and not plan.new else None
        berth = berth or await self._find_seats(count)
        self.keep(berth)
        return berth

    def keep(self, berth: Berth) -> None:
        if self._plan.url is None or self._plan.ladder:  # the ladder finds a seat by its holder's name
            return
        kept = Kept(
            format=KEPT_FORMAT,
            server=self._client.url,
            match=berth.seats[0].match,
            flier=self._flier,
            setup=digest(self._plan.setup),
            tokens={seat.name or "": seat.token for seat in berth.seats},
            created=berth.created,
        )
        try:
            self.keeper.keep(kept)
        except FurballError as error:
            tell(f"If you quit, you cannot get this seat back: {error}")

    def _is_mine(self, kept: Kept) -> bool:
        plan = self._plan
        same_seat = kept.match == plan.match and plan.seat in (None, *kept.tokens)
        same_player = (kept.server, kept.flier) == (self._client.url, self._flier)
        return same_player and (same_seat or kept.setup == digest(plan.setup))

    async def _return(self, count: int) -> Berth | None:
        if (kept := self.keeper.claim(lambda it: self._is_mine(it) and len(it.tokens) == count)) is None:
            return None
        try:
            seats = [await self._client.resume(kept.match, *held) for held in kept.tokens.items()]
        except Refusal as refusal:
            if refusal.code not in GONE:
                raise
            tell(f"Your seat in match {kept.match} is gone.")
            self.keeper.forget()
            return None
        tell(f"Back in match {kept.match}; --new would take another seat.")
        return Berth(seats, kept.created)

    async def _find_seats(self, count: int) -> Berth:
        plan, client = self._plan, self._client
        if plan.quick:
            if count > 1:
                raise FurballError("--quick takes one seat, so give it one pilot")
            return Berth([await client.quick(plan.scenario or DEFAULT_SCENARIO)])
        created = None if plan.match else await self._create()
        first = await client.join(
            created.match if created else plan.match or "", plan.seat, password=plan.password
        )
        return Berth([first, *await self._join_wingmen(first, count - 1)], created)

    async def _create(self) -> Created:
        plan = self._plan
        name = (plan.scenario or DEFAULT_SCENARIO) if plan.url else EMBEDDED_SCENARIO
        scenario = load_scenario(name) if is_scenario_file(name) else name
        return await self._client.create(
            scenario,
            turn_seconds=plan.turn_seconds,
            bank_seconds=plan.bank_seconds or 0,
            fill=self._fill(scenario),
            password=plan.password,
            private=plan.private,
            late_join=plan.late_join,
            reveal_after_turns=plan.reveal_after_turns,
        )

    def _fill(self, scenario: str | Scenario) -> dict[str, str] | None:
        if not (names := [name for name, _ in fill_pilots(self._plan)]):
            return None
        if isinstance(scenario, Scenario):
            teams = [team.seats for team in scenario.teams]
        else:
            info = self._client.welcome.scenarios.get(scenario)
            teams = list(info.teams.values()) if info else []
        return {
            seat: names[min(place, len(names) - 1)] for seats in teams for place, seat in enumerate(seats)
        }

    async def _join_wingmen(self, first: Seat, count: int) -> list[Seat]:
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
            await self._client.join(first.match, name, password=self._plan.password) for name in free[:count]
        ]
