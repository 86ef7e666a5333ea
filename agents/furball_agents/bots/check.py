"""Plays a bot on each side of each scenario to find its faults."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from furball import Scenario
from furball.dice_secret import secret_from_seed
from furball.result import FORFEIT
from furball_agents.bots.entrant import Entrant, load_entrant
from furball_agents.bots.limits import BotFault, FaultKind
from furball_agents.bots.referee import Referee

OPPONENT = "pursuit"  # it shoots back, so the bot has to handle damage too
SLOW_FAULTS = (FaultKind.TIMEOUT, FaultKind.MEMORY)


class TrialGame(Struct, frozen=True, kw_only=True):
    """One game of a check, with the bot on `team`. `furball bot check --json` prints these fields."""

    scenario: str
    team: str
    seed: int
    winner: str | None
    reason: str
    turns: int
    slowest_ms: int
    faults: list[BotFault]
    stderr: dict[str, str]

    @property
    def stuck(self) -> bool:
        """Whether the bot forfeited by running out of time or memory."""
        return self.reason == FORFEIT and self.faults[-1].kind in SLOW_FAULTS


def play_trials(
    referee: Referee, entrant: Entrant, scenarios: Iterable[tuple[str, Scenario]], seed: int
) -> Iterator[TrialGame]:
    """Play one game with the entrant on each team of each named scenario."""
    opponent = load_entrant(OPPONENT)
    for name, scenario in scenarios:
        teams = [team.name for team in scenario.teams if team.seats]
        for team in teams:
            entrants = dict.fromkeys(teams, opponent) | {team: entrant}
            game = referee.play(scenario, entrants, secret_from_seed(seed))
            yield TrialGame(
                scenario=name,
                team=team,
                seed=seed,
                winner=game.result.winner,
                reason=game.result.reason,
                turns=game.result.turns,
                slowest_ms=round(max(game.slowest_seconds.values(), default=0) * 1000),
                faults=game.faults,
                stderr=game.stderr,
            )
