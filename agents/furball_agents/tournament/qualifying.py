"""A bot's trial before a tournament, so that it cannot hold up or stop everyone else's games."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from msgspec.structs import replace

from furball import PilotError, Scenario
from furball_agents.bots.building import noting_new_files
from furball_agents.bots.checking import Trial, fly_trials
from furball_agents.bots.entrants import Entrant, Kind
from furball_agents.bots.limits import FAULTS_TO_FORFEIT, BotLimits
from furball_agents.bots.referee import Referee
from furball_agents.bots.transcript import with_trace
from furball_agents.tournament.stamps import file_stamps, rewritten_file

OPENING_TURNS = FAULTS_TO_FORFEIT + 2  # time to forfeit, for a bot that hangs by its third turn
TRIAL_SEED = 0  # never the tournament's, whose dice are secret


def qualify(entrant: Entrant, scenarios: Sequence[Scenario], limits: BotLimits) -> None:
    """Raises PilotError if it does not start, is stuck in every opening, or rewrites its own files."""
    stamps = file_stamps(entrant)
    openings = [(one.name, replace(one, turn_limit=min(one.turn_limit, OPENING_TURNS))) for one in scenarios]
    with ExitStack() as stack:
        for member in {member for member in entrant.members if member.kind == Kind.FOLDER}:
            stack.enter_context(noting_new_files(member))
        referee = stack.enter_context(Referee(limits))  # last, since a bot may write as it leaves
        referee.try_out(entrant)
        _check_not_always_stuck(entrant, fly_trials(referee, entrant, openings, TRIAL_SEED))
    if path := rewritten_file(entrant, stamps):
        raise PilotError(
            f"{entrant.name} changes its own file {path.name} as it plays: list that under `ignore` "
            "in a bot.toml"
        )


def _check_not_always_stuck(entrant: Entrant, trials: Iterator[Trial]) -> None:
    first = next(trials)
    if first.stuck and all(trial.stuck for trial in trials):
        fault = next(fault for fault in first.faults if fault.kind == first.faults[-1].kind)
        words = f"{entrant.name} forfeited every trial game; on turn {fault.turn} it {fault.message}"
        raise PilotError(with_trace(words, first.stderr.get(fault.seat, "")))
