"""Runs a tournament: prepares its entrants, has workers play the missing games, and stores the results."""

import math
from contextlib import chdir, closing
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from furball import RULES_VERSION, PilotError
from furball.files import readable_name
from furball_agents.bots.entrant import Entrant
from furball_agents.pilots.spec import MANIFEST
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.config import TournamentConfig, random_seed
from furball_agents.tournament.entrant_copies import EntrantCopies
from furball_agents.tournament.entrants import load_entrants, versioned_digest
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import BrokenEntrant, StoredConfig, StoredEntrant
from furball_agents.tournament.replays import pilots_to_store
from furball_agents.tournament.report.save import delete_reports
from furball_agents.tournament.resume import check_same_config, match_entrants
from furball_agents.tournament.scoreboard import Scoreboard
from furball_agents.tournament.seeds import renew_seed
from furball_agents.tournament.store import ResultStore
from furball_agents.tournament.workers.bundle import TOO_LARGE, too_large
from furball_agents.tournament.workers.dispatch import play_chunks
from furball_agents.tournament.workers.process import WorkerConfig

MAX_LISTED = 5  # entrants in one message


class ProgressListener(Protocol):
    """Shows the user what a running tournament is doing."""

    def notify(self, message: str) -> None: ...

    def on_preparing(self, entrant: Entrant) -> None: ...

    def on_progress(self, scoreboard: Scoreboard) -> None: ...


class TournamentRunner:
    """One run of a tournament.

    The constructor makes every check that needs neither the results folder nor an entrant's code, so that a
    bad command leaves nothing behind.
    """

    def __init__(self, config: TournamentConfig, listener: ProgressListener) -> None:
        self._config, self._listener = config, listener
        self._cluster = config.cluster_address()
        self._scenarios = config.load_scenarios()
        self._entrants, self._broken = self._load_entrants()
        self._check_enough_entrants()
        if (config.folder / MANIFEST).is_file():
            raise TournamentError(f"{config.folder} is a bot's folder: give another --out, or one inside it")
        multiple = 2 * len(self._scenarios)
        self._pairs = math.ceil(config.games / multiple)
        if config.games % multiple:
            games = self._pairs * multiple
            listener.notify(f"Each pairing plays {games:,} games, to have whole pairs in each scenario.")

    def play(self, store: ResultStore, *, discard: bool = False) -> Scoreboard:
        """Play the games that `store` lacks. `discard` drops those of entrants that changed or left."""
        with EntrantCopies(self._config) as copies:
            stored, entrants = self._register(store, copies, discard)
            return self._play_missing_games(store, stored, entrants)

    def _play_missing_games(
        self, store: ResultStore, stored: StoredConfig, entrants: dict[int, Entrant]
    ) -> Scoreboard:
        config = self._config
        scoreboard = Scoreboard.load(store, stored)
        if scoreboard.games:
            counts = f"{scoreboard.games:,} of {scoreboard.games_planned:,}"
            self._listener.notify(f"{config.folder} holds {counts} games.")
        if not (unplayed := scoreboard.unplayed()):
            return scoreboard
        delete_reports(config.folder)
        worker_config = WorkerConfig(int(stored.seed), stored.scenarios, entrants, stored.limits)
        self._listener.on_progress(scoreboard)
        with closing(play_chunks(worker_config, unplayed, config.workers, self._cluster)) as results:
            for result in results:
                store.add(result)
                scoreboard.add(result)
                self._listener.on_progress(scoreboard)
        return scoreboard

    def _load_entrants(self) -> tuple[list[Entrant], list[BrokenEntrant]]:
        config = self._config
        # A challenger may be among the entrants too, as with `--gauntlet bots/new bots/*`.
        specs = [*config.gauntlet, *(spec for spec in config.entrants if spec not in config.gauntlet)]
        skip = [config.folder.absolute(), *([config.file] if config.file else [])]
        with chdir(config.file.parent if config.file else Path.cwd()):
            return load_entrants(specs, skip, self._listener.notify)

    def _register(
        self, store: ResultStore, copies: EntrantCopies, discard: bool
    ) -> tuple[StoredConfig, dict[int, Entrant]]:
        """Copy, prepare and number the entrants, and save the config."""
        previous = store.config() if store.has_games() else None
        stored, known = self._config_to_store(previous), previous.entrants if previous else {}
        # The first release's digests also covered files that a copy lacks, such as a link's target.
        digests = self._copy_entrants(copies)
        known = {
            number: replace(one, digest=digests.get(one.digest, one.digest)) for number, one in known.items()
        }
        self._number_entrants(known, discard)  # first, so that a refusal does not wait for the builds
        self._prepare_entrants(copies, {entrant.digest for entrant in known.values()})
        entrants, stale = self._number_entrants(known, discard)
        records = {number: self._to_stored(entrant) for number, entrant in entrants.items()}
        stored = replace(stored, entrants=records, broken=self._broken)
        stored = renew_seed(store, stored, seed_given=self._config.seed is not None)
        pilots = {number: pilots_to_store(one) for number, one in entrants.items() if not one.has_bot}
        store.save_config(stored, pilots, discarded=stale)
        for reason in stale.values():
            self._listener.notify(f"{reason}, so its games are discarded.")
        return stored, entrants

    def _config_to_store(self, previous: StoredConfig | None) -> StoredConfig:
        config = self._config
        default_seed = previous.seed if previous else str(random_seed())
        requested = StoredConfig(
            rules_version=RULES_VERSION,
            seed=default_seed if config.seed is None else str(config.seed),
            scenarios=self._scenarios,
            scenario_digests=[scenario_digest(scenario) for scenario in self._scenarios],
            limits=config.limits,
            pairs=self._pairs,
            gauntlet=bool(config.gauntlet),
            entrants={},
        )
        if previous is None:
            return requested
        check_same_config(previous, requested, str(config.folder))
        # Stored games refer to the stored order of scenarios.
        return replace(previous, pairs=requested.pairs, limits=requested.limits)

    def _number_entrants(
        self, known: dict[int, StoredEntrant], discard: bool
    ) -> tuple[dict[int, Entrant], dict[int, str]]:
        """The entrants by number, and why each stored entrant that is not among them is stale."""
        numbers, stale = match_entrants(known, [self._to_stored(entrant) for entrant in self._entrants])
        errors = {broken.pilot: _cannot_play(broken) for broken in self._broken}
        stale = {number: errors.get(known[number].pilot, reason) for number, reason in stale.items()}
        if stale and not discard:
            raise TournamentError(
                f"{self._config.folder} holds other entrants' games: {_join_some([*stale.values()])}. "
                "Give another --out, or --discard to drop those games and keep the rest"
            )
        return dict(sorted(zip(numbers, self._entrants, strict=True))), stale

    def _is_challenger(self, entrant: Entrant) -> bool:
        return entrant.spec in map(readable_name, self._config.gauntlet)

    def _to_stored(self, entrant: Entrant) -> StoredEntrant:
        challenger = self._is_challenger(entrant)
        digest = versioned_digest(entrant)
        return StoredEntrant(pilot=entrant.spec, name=entrant.name, digest=digest, challenger=challenger)

    def _copy_entrants(self, copies: EntrantCopies) -> dict[str, str]:
        """Replace each entrant with its frozen copy. Returns the digests that this changes, old to new."""
        loaded, self._entrants, digests = self._entrants, [], {}
        for entrant in loaded:
            try:
                self._entrants.append(copy := copies.copy(entrant))
                digests[versioned_digest(entrant)] = versioned_digest(copy)
            except PilotError as error:
                self._broken.append(BrokenEntrant(pilot=entrant.spec, error=str(error)))
        for entrant in too_large(self._entrants) if self._config.cluster else []:
            self._entrants.remove(entrant)
            self._broken.append(BrokenEntrant(pilot=entrant.spec, error=TOO_LARGE))
        return {original: copy for original, copy in digests.items() if original not in digests.values()}

    def _prepare_entrants(self, copies: EntrantCopies, stored_digests: set[str]) -> None:
        """Build and try each entrant, and move those that fail to the broken ones."""
        loaded, self._entrants = self._entrants, []
        for entrant in loaded:
            self._listener.on_preparing(entrant)
            passed = versioned_digest(entrant) in stored_digests
            try:
                self._entrants.append(copies.prepare(entrant, skip_trial=passed))
            except PilotError as error:
                self._broken.append(BrokenEntrant(pilot=entrant.spec, error=str(error)))
        self._check_enough_entrants()
        for broken in self._broken:
            self._listener.notify(_cannot_play(broken))

    def _check_enough_entrants(self) -> None:
        challengers = sum(map(self._is_challenger, self._entrants))
        if self._config.gauntlet and not 0 < challengers < len(self._entrants):
            need = "a gauntlet needs a challenger and another entrant"
        elif len(self._entrants) < 2:
            need = "a tournament needs two different entrants"
        else:
            return
        causes = _join_some([f"{broken.pilot}: {' '.join(broken.error.split())}" for broken in self._broken])
        raise TournamentError(f"{need} that can play; {causes}" if causes else need)


def _cannot_play(broken: BrokenEntrant) -> str:
    return f"{broken.pilot} cannot play: " + broken.error.partition("\n")[0]


def _join_some(phrases: list[str]) -> str:
    more = [f"and {len(phrases) - MAX_LISTED} more"] if len(phrases) > MAX_LISTED else []
    return "; ".join(phrases[:MAX_LISTED] + more)
