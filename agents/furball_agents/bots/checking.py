"""Trying a bot in every scenario, as a tournament would."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from furball import Scenario
from furball.result import FORFEIT
from furball.secret import secret_from_seed
from furball_agents.bots.building import build_entrant
from furball_agents.bots.entrants import Entrant, load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.referee import Referee
from furball_agents.bots.report import Fault, FaultKind, GameReport

SPARRING_PARTNER = "pursuit"  # it shoots back, so the bot meets damage too
STUCK = (FaultKind.TIMEOUT, FaultKind.MEMORY)


class Trial(Struct, frozen=True, kw_only=True):
    """One game, with the bot on `team`."""

    scenario: str
    team: str
    seed: int
    winner: str | None
    reason: str
    turns: int
    slowest_ms: int
    faults: list[Fault]
    stderr: dict[str, str]

    @property
    def stuck(self) -> bool:
        return self.reason == FORFEIT and self.faults[-1].kind in STUCK


def check_bot(
    entrant: Entrant, scenarios: Mapping[str, Scenario], limits: BotLimits, seed: int
) -> Iterator[Trial]:
    """A game on each side of each scenario. Raises PilotError if the bot does not build or start.

    It stops at a game that the bot forfeits by hanging, since every other would take as long.
    """
    build_entrant(entrant, limits)
    with Referee(limits) as referee:
        referee.try_out(entrant)
        for trial in fly_trials(referee, entrant, scenarios.items(), seed):
            yield trial
            if trial.stuck:
                return


def fly_trials(
    referee: Referee, entrant: Entrant, scenarios: Iterable[tuple[str, Scenario]], seed: int
) -> Iterator[Trial]:
    partner = load_entrant(SPARRING_PARTNER)
    for name, scenario in scenarios:
        teams = [team.name for team in scenario.teams if team.seats]
        for team in teams:
            entrants = dict.fromkeys(teams, partner) | {team: entrant}
            yield _trial(name, team, seed, referee.play(scenario, entrants, secret_from_seed(seed), leg=0))


def _trial(scenario: str, team: str, seed: int, report: GameReport) -> Trial:
    return Trial(
        scenario=scenario,
        team=team,
        seed=seed,
        winner=report.result.winner,
        reason=report.result.reason,
        turns=report.result.turns,
        slowest_ms=round(max(report.slowest_seconds.values(), default=0) * 1000),
        faults=report.faults,
        stderr=report.stderr,
    )
