"""Plays games between entrants under a tournament's limits, where a fault costs only the bot that made it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Self

from msgspec import Struct

from furball import Game, Order, PilotError, Result, Scenario, load_scenario
from furball.game import straight_on
from furball.result import forfeit_result
from furball.sketch import Sketches, sketches_in
from furball_agents.bots.diagnostics import with_last_lines
from furball_agents.bots.entrant import Entrant, PilotFiles
from furball_agents.bots.limits import FAULTS_TO_FORFEIT, BotFault, BotLimits
from furball_agents.bots.pool import ProcessPool
from furball_agents.bots.sandbox import precompile_for
from furball_agents.bots.session import BotSession, wait_for_answers
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.in_process import load_in_process
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import PilotKind, assign_seats


class RefereedResult(Struct, frozen=True, kw_only=True):
    """A finished game: its result, its orders, and how its bots behaved."""

    result: Result
    forfeited: list[str]  # teams
    faults: list[BotFault]
    stderr: dict[str, str]  # by seat, for the bots that wrote any
    sketches: Sketches
    orders: list[dict[str, Order]]  # as flown, turn by turn
    slowest_seconds: dict[str, float]  # each bot's slowest order, by seat


class Referee:
    """Plays games one after another on one thread, and keeps the bots' processes until it is closed."""

    def __init__(self, limits: BotLimits) -> None:
        self._pool = ProcessPool(limits, capture_stderr=True)
        self._factories: dict[PilotFiles, PilotFactory] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def keep_only(self, entrants: Iterable[Entrant]) -> None:
        """Stop every other entrant's processes."""
        self._pool.keep_only({source for entrant in entrants for source in entrant.pilots})

    def check_starts(self, entrant: Entrant) -> None:
        """Raise PilotError unless each of the entrant's pilots loads and gets ready."""
        for source in dict.fromkeys(entrant.pilots):
            if not source.is_bot:
                self._factory(source)
                continue
            if source.kind == PilotKind.PYTHON:
                precompile_for(source)
            seat = load_scenario("duel").seats[0]
            session = self._pool.start_sessions({seat: source}, lambda _: 0)[seat]
            self._pool.stop([session.process])
            if session.failure:
                message = f"{source.name} {session.failure.message}"
                raise PilotError(with_last_lines(message, session.process.take_transcript()))

    def play(
        self, scenario: Scenario, entrants: Mapping[str, Entrant], secret: bytes, reuse_key: int = 0
    ) -> RefereedResult:
        """Play one game, with an entrant for each team that has seats.

        Games with different `reuse_key`s never share a process, so a bot cannot remember one in the other.
        """
        game = Game(scenario, secret=secret)
        sources = {
            seat: source
            for team in scenario.teams
            if team.seats
            for seat, source in assign_seats(entrants[team.name].pilots, team.seats).items()
        }
        factories = {seat: self._factory(source) for seat, source in sources.items() if not source.is_bot}
        bots = {seat: source for seat, source in sources.items() if source.is_bot}
        sessions = self._pool.start_sessions(bots, game.pilot_seed, reuse_key)
        try:
            return _GameRunner(game, entrants, MatchPilots(factories, game), sessions).play()
        finally:
            self._pool.release(sessions.values())

    def _factory(self, source: PilotFiles) -> PilotFactory:
        if source not in self._factories:
            self._factories[source] = load_in_process(source.in_process_spec)
        return self._factories[source]


class _GameRunner:
    """Plays one game. `pilots` fly in this process and make no faults; `sessions` are the bots."""

    def __init__(
        self,
        game: Game,
        entrants: Mapping[str, Entrant],
        pilots: MatchPilots,
        sessions: dict[str, BotSession],
    ) -> None:
        self._game, self._entrants, self._pilots, self._sessions = game, entrants, pilots, sessions
        self._team_of = {seat: game.team_of(seat) for seat in sessions}
        self._faults: list[BotFault] = []
        self._faults_by_seat = Counter[str]()
        self._forfeited: set[str] = set()

    def play(self) -> RefereedResult:
        game, flown = self._game, []
        for session in self._sessions.values():
            self._record_fault(session, turn=0)
        while game.result is None:
            orders = self._gather_orders()
            if self._forfeited:
                break
            game.step(orders)
            flown.append(orders)
        forfeited = self._forfeited_teams()
        result = game.result or forfeit_result(game.view_data(None), forfeited)
        stderr = self._finish(result)
        return RefereedResult(
            result=result,
            forfeited=forfeited,
            faults=self._faults,
            stderr=stderr,
            sketches=sketches_in({seat: session.sketch_book for seat, session in self._sessions.items()}),
            orders=flown,
            slowest_seconds={seat: session.slowest_seconds for seat, session in self._sessions.items()},
        )

    def _gather_orders(self) -> dict[str, Order]:
        game = self._game
        # These go before any bot's clock starts, since we could not answer its previews meanwhile.
        orders = self._pilots.orders(game)
        asked, team_data = [self._sessions[seat] for seat in game.awaiting if seat in self._sessions], {}
        for session in asked:
            if (team := self._team_of[session.seat]) not in team_data:
                team_data[team] = game.view_data(team), game.event_data(team)
            session.request_order(*team_data[team], game)
        wait_for_answers(asked)
        for session in asked:
            orders[session.seat] = session.order or straight_on(game.view(session.seat))
            self._record_fault(session, game.turn)
        return orders

    def _record_fault(self, session: BotSession, turn: int) -> None:
        if session.failure:
            seat, team, (kind, message) = session.seat, self._team_of[session.seat], session.failure
            self._faults.append(BotFault(seat=seat, team=team, turn=turn, kind=kind, message=message))
            self._faults_by_seat[seat] += 1
            if self._faults_by_seat[seat] >= FAULTS_TO_FORFEIT:
                self._forfeited.add(team)

    def _forfeited_teams(self) -> list[str]:
        """The teams that forfeit. An entrant on several teams forfeits them all, unless it plays itself."""
        losers = [self._entrants[team] for team in self._forfeited]
        teams = {team for team, entrant in self._entrants.items() if entrant in losers}
        forfeited = self._forfeited if len(teams) == len(self._entrants) else teams
        return [team for team in self._game.teams if team in forfeited]

    def _finish(self, result: Result) -> dict[str, str]:
        """Give everyone the result, and return the bots' transcripts by seat."""
        self._pilots.finish(result)
        transcripts = {seat: session.process.take_transcript() for seat, session in self._sessions.items()}
        for session in self._sessions.values():
            session.finish(result)
        return {seat: text for seat, text in transcripts.items() if text}
