"""Checks one bot under a tournament's terms: the work of `furball bot check`."""

from collections.abc import Iterator

from furball import load_scenario
from furball_agents.bots.check import TrialGame, play_trials
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.referee import Referee
from furball_agents.tournament.config import TournamentConfig
from furball_agents.tournament.entrant_copies import EntrantCopies
from furball_agents.tournament.preflight import run_trial


def check_bot(entrant: Entrant, config: TournamentConfig, seed: int) -> Iterator[TrialGame]:
    """Prepare a bot as a tournament would, and play a whole game on each side of each scenario.

    Raises PilotError if the tournament would leave it out. It stops after a game in which the bot was stuck,
    since every other game would take as long.
    """
    scenarios = {name: load_scenario(name) for name in config.scenarios}
    with EntrantCopies(config) as copies:
        # The trial comes last, since the whole games tell a stuck bot's author more, and sooner.
        entrant = copies.prepare(copies.copy(entrant), skip_trial=True)
        with Referee(config.limits) as referee:
            for game in play_trials(referee, entrant, scenarios.items(), seed):
                yield game
                if game.stuck:
                    return
        with Referee(config.limits) as referee:
            run_trial(referee, entrant, config.load_scenarios())
