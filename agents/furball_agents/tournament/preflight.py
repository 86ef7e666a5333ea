"""Builds and tries an entrant before a tournament, so that it cannot hold up or stop the others' games."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from furball import PilotError, Scenario
from furball_agents.bots.build import build_entrant
from furball_agents.bots.check import TrialGame, play_trials
from furball_agents.bots.diagnostics import with_last_lines
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.limits import FAULTS_TO_FORFEIT, BotLimits
from furball_agents.bots.referee import Referee

TRIAL_TURNS = FAULTS_TO_FORFEIT + 2  # enough for a bot that hangs by its third turn to forfeit
TRIAL_SEED = 0  # never the tournament's, whose dice are secret


def preflight(
    entrant: Entrant, scenarios: Sequence[Scenario], limits: BotLimits, *, skip_trial: bool
) -> Entrant:
    """Build an entrant's copy, start it, and play its trial games. Returns it, or raises PilotError.

    With `skip_trial` it is only started. The trial is timed, so a repeat could fail by chance.
    """
    build_entrant(entrant, limits)
    with Referee(limits) as referee:
        referee.check_starts(entrant)
        if not skip_trial:
            run_trial(referee, entrant, scenarios)
    return entrant


def run_trial(referee: Referee, entrant: Entrant, scenarios: Sequence[Scenario]) -> None:
    """Raise PilotError if the entrant has a bot that is stuck in every trial game."""
    if entrant.has_bot:
        _check_not_always_stuck(entrant, trial_games(referee, entrant, scenarios))


def trial_games(referee: Referee, entrant: Entrant, scenarios: Sequence[Scenario]) -> Iterator[TrialGame]:
    """Play the first few turns on each side of each scenario."""
    shortened = [(one.name, replace(one, turn_limit=min(one.turn_limit, TRIAL_TURNS))) for one in scenarios]
    return play_trials(referee, entrant, shortened, TRIAL_SEED)


def _check_not_always_stuck(entrant: Entrant, trials: Iterator[TrialGame]) -> None:
    """Play trial games only until the entrant gets through one."""
    first = next(trials)
    if first.stuck and all(trial.stuck for trial in trials):
        fault = next(fault for fault in first.faults if fault.kind == first.faults[-1].kind)
        message = f"{entrant.name} forfeited every trial game; on turn {fault.turn} it {fault.message}"
        raise PilotError(with_last_lines(message, first.stderr.get(fault.seat, "")))
