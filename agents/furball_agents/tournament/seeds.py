"""Replaces a tournament's random seed once a report may have shown it, so that nobody knows new dice."""

from msgspec.structs import replace

from furball_agents.tournament.config import random_seed
from furball_agents.tournament.records import StoredConfig
from furball_agents.tournament.scoreboard import Scoreboard
from furball_agents.tournament.store import ResultStore

# Version 1 of the store did not record who chose its seed. One random seed in 2**48 is below this.
MIN_RANDOM_SEED = 2**80


def renew_seed(store: ResultStore, config: StoredConfig, *, seed_given: bool) -> StoredConfig:
    """The config to save in `store` for a run: `config`, with a new seed if its games need one.

    `seed_given` says whether this run's command gave the seed. A seed that the user gave is never replaced.
    """
    previous = store.config() if store.has_games() else None
    if previous is None or seed_given:
        return replace(config, seed_given=seed_given)
    from_version_1 = previous.seed_given is None
    if previous.seed_given or (from_version_1 and int(previous.seed) < MIN_RANDOM_SEED):
        return replace(config, seed_given=True)
    if Scoreboard.load(store, previous).finished:
        renew = config.pairs > previous.pairs or not config.entrants.keys() <= previous.entrants.keys()
    else:
        renew = from_version_1  # it may once have been finished, and then been given more games
    if renew:
        config = replace(config, seed=str(random_seed()), earlier_seeds=[*config.earlier_seeds, config.seed])
    return replace(config, seed_given=False)
