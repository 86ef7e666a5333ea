"""Games between entrants, in which a fault costs only the bot that made it."""

from collections import Counter
from collections.abc import Mapping
from typing import Self

from furball import Game, Order, Pilot, PilotError, Result, Scenario, load_scenario
from furball.game import straight_on
from furball.pilot import finish_pilot, start_pilot
from furball.result import forfeit_result
from furball_agents.bots.cockpit import Cockpit
from furball_agents.bots.entrants import Entrant, Kind, Member
from furball_agents.bots.hangar import Hangar
from furball_agents.bots.limits import FAULTS_TO_FORFEIT, BotLimits
from furball_agents.bots.report import Fault, GameReport
from furball_agents.bots.transcript import with_trace
from furball_agents.bots.waiting import start_all, wait_for
from furball_agents.bots.warming import compile_for
from furball_agents.pilots.registry import PilotFactory, load_pilot

TRIAL_LEG = 0


class Referee:
    """Owns the bots' processes, which stay alive from game to game. It is for one thread."""

    def __init__(self, limits: BotLimits) -> None:
        self._limits = limits
        self._hangar = Hangar(limits)
        self._factories: dict[Member, PilotFactory] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._hangar.close()

    def try_out(self, entrant: Entrant) -> None:
        """Raise a PilotError unless each of its pilots loads and gets ready."""
        for member in dict.fromkeys(entrant.members):
            if not member.is_process:
                self._pilot(member)
                continue
            if member.kind == Kind.PYTHON:
                compile_for(member)
            seat = load_scenario("duel").seats[0]
            cockpit = Cockpit(seat, self._hangar.launch(member, TRIAL_LEG), self._limits)
            try:
                cockpit.start(seed=0)
                wait_for([cockpit])
            finally:
                self._hangar.put_back([])
            if cockpit.trouble:
                words = f"{member.name} {cockpit.trouble.message}"
                raise PilotError(with_trace(words, cockpit.process.take_transcript()))

    def play(
        self, scenario: Scenario, entrants: Mapping[str, Entrant], secret: bytes, leg: int
    ) -> GameReport:
        """`entrants` is by team. Games of different `leg`s never share a process."""
        game = Game(scenario, secret=secret)
        members = {
            seat: entrants[team.name].member(place)
            for team in scenario.teams
            for place, seat in enumerate(team.seats)
        }
        pilots = {seat: self._pilot(member) for seat, member in members.items() if not member.is_process}
        cockpits: dict[str, Cockpit] = {}

        def anew(seat: str) -> Cockpit:
            return Cockpit(seat, self._hangar.launch(members[seat], leg), self._limits)

        try:
            for seat in (seat for seat in members if seat not in pilots):
                cockpits[seat] = Cockpit(seat, self._hangar.take(members[seat], leg), self._limits)
            start_all(cockpits, game.pilot_seed, anew)
            return _Bout(game, entrants, pilots, cockpits).play()
        finally:
            self._hangar.put_back([cockpit.process for cockpit in cockpits.values() if cockpit.in_step])

    def _pilot(self, member: Member) -> Pilot:
        if member not in self._factories:
            self._factories[member] = load_pilot(member.spec)
        return self._factories[member]()


class _Bout:
    """One game. `pilots` are Furball's own, which fly in this process and make no faults."""

    def __init__(
        self,
        game: Game,
        entrants: Mapping[str, Entrant],
        pilots: dict[str, Pilot],
        cockpits: dict[str, Cockpit],
    ) -> None:
        self._game, self._entrants, self._pilots, self._cockpits = game, entrants, pilots, cockpits
        self._team_of = {seat: game.team_of(seat) for seat in cockpits}
        self._faults: list[Fault] = []
        self._counts = Counter[str]()
        self._forfeited: set[str] = set()

    def play(self) -> GameReport:
        game, flown = self._game, []
        for seat, pilot in self._pilots.items():
            start_pilot(pilot, seat, game.pilot_seed(seat))
        for cockpit in self._cockpits.values():
            self._note_trouble(cockpit, turn=0)
        while game.result is None:
            orders = self._gather_orders()
            if self._forfeited:
                break
            game.step(orders)
            flown.append(orders)
        forfeited = self._all_forfeited()
        result = game.result or forfeit_result(game.view_data(None), forfeited)
        stderr = self._finish(result)
        return GameReport(
            result=result,
            forfeited=forfeited,
            faults=self._faults,
            stderr=stderr,
            orders=flown,
            slowest_seconds={seat: cockpit.slowest_seconds for seat, cockpit in self._cockpits.items()},
        )

    def _gather_orders(self) -> dict[str, Order]:
        game, awaiting = self._game, self._game.awaiting
        # Before any bot's clock runs, since we could not answer its previews meanwhile.
        orders = {
            seat: self._pilots[seat].order(game.view(seat)) for seat in awaiting if seat in self._pilots
        }
        asked, known = [self._cockpits[seat] for seat in awaiting if seat in self._cockpits], {}
        for cockpit in asked:
            if (team := self._team_of[cockpit.seat]) not in known:
                known[team] = game.view_data(team), game.event_data(team)
            cockpit.ask(*known[team], game)
        wait_for(asked)
        for cockpit in asked:
            orders[cockpit.seat] = cockpit.order or straight_on(game.view(cockpit.seat))
            self._note_trouble(cockpit, game.turn)
        return orders

    def _note_trouble(self, cockpit: Cockpit, turn: int) -> None:
        if cockpit.trouble:
            seat, team, (kind, message) = cockpit.seat, self._team_of[cockpit.seat], cockpit.trouble
            self._faults.append(Fault(seat=seat, team=team, turn=turn, kind=kind, message=message))
            self._counts[seat] += 1
            if self._counts[seat] >= FAULTS_TO_FORFEIT:
                self._forfeited.add(team)

    def _all_forfeited(self) -> list[str]:
        """An entrant on several teams forfeits them all, unless it is playing itself."""
        losers = [self._entrants[team] for team in self._forfeited]
        teams = {team for team, entrant in self._entrants.items() if entrant in losers}
        forfeited = self._forfeited if len(teams) == len(self._entrants) else teams
        return [team for team in self._game.teams if team in forfeited]

    def _finish(self, result: Result) -> dict[str, str]:
        for pilot in self._pilots.values():
            finish_pilot(pilot, result)
        written = {seat: cockpit.process.take_transcript() for seat, cockpit in self._cockpits.items()}
        for cockpit in self._cockpits.values():
            cockpit.finish(result)
        return {seat: text for seat, text in written.items() if text}
