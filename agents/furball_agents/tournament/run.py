"""A tournament from its settings to its last stored game."""

import math
import secrets
from contextlib import chdir, closing
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from furball import RULES_VERSION, PilotError
from furball_agents.bots.entrants import Entrant
from furball_agents.bots.manifest import MANIFEST
from furball_agents.reports import Broken
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.dispatch import play_chunks
from furball_agents.tournament.enrolling import call_roll, check_same_terms
from furball_agents.tournament.entering import Tell, digest_of, load_entrants, make_ready
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.games import parcel_of
from furball_agents.tournament.pairs import load_scenarios
from furball_agents.tournament.publishing import withdraw_reports
from furball_agents.tournament.records import Commission, Enrolled, Terms
from furball_agents.tournament.settings import SEED_BITS, Settings
from furball_agents.tournament.stamps import file_stamps, rewritten_file
from furball_agents.tournament.store import Store
from furball_agents.tournament.tally import Tally

MOST_NAMED = 5  # entrants in one message


class Watcher(Protocol):
    def tell(self, words: str) -> None:
        """A remark that the user should see."""

    def preparing(self, entrant: Entrant) -> None: ...

    def progress(self, tally: Tally) -> None: ...


class Tournament:
    """Making one checks all that can be checked without touching its folder or running an entrant."""

    def __init__(self, settings: Settings, watcher: Watcher) -> None:
        self._settings, self._watcher = settings, watcher
        self._scenarios = load_scenarios(settings.scenarios)
        self._entrants, self._broken = _load(settings, watcher.tell)
        self._check_field()
        if (settings.folder / MANIFEST).is_file():
            raise TournamentError(
                f"{settings.folder} is a bot's folder: give another --out, or one inside it"
            )
        unit = 2 * len(self._scenarios)
        self._pairs = math.ceil(settings.games / unit)
        if settings.games % unit:
            watcher.tell(
                f"Each pairing plays {self._pairs * unit:,} games, to have whole pairs in each scenario."
            )

    def play(self, store: Store, *, discard: bool = False) -> Tally:
        """Plays whatever `store` lacks. `discard` lets go the games of entrants that changed or left."""
        terms, entrants = self._enrol(store, discard)
        tally = Tally.of(store, terms)
        unplayed = tally.unplayed()
        if tally.games:
            self._watcher.tell(
                f"{self._settings.folder} holds {tally.games:,} of {tally.games_planned:,} games."
            )
        if not unplayed:
            return tally
        withdraw_reports(self._settings.folder)
        stamps = {number: file_stamps(entrant) for number, entrant in entrants.items()}
        commission = Commission(int(terms.seed), terms.scenarios, entrants, terms.limits)
        self._watcher.progress(tally)
        with closing(
            play_chunks(commission, unplayed, self._settings.workers, self._settings.cluster)
        ) as chunks:
            for played in chunks:
                for number in played.chunk.pairing:
                    if path := rewritten_file(entrants[number], stamps[number]):
                        problem = f"{path.name} of {entrants[number].spec} changed during the tournament"
                        raise TournamentError(f"{problem}: put it back and run again, or add --discard")
                store.add(played)
                tally.add(played)
                self._watcher.progress(tally)
        return tally

    def _enrol(self, store: Store, discard: bool) -> tuple[Terms, dict[int, Entrant]]:
        stored = store.terms() if store.has_games() else None
        terms, known = self._terms(stored), stored.entrants if stored else {}
        self._roll(known, discard)  # first, so that a refusal does not wait for the builds
        self._drop_those_that_cannot_play({entrant.digest for entrant in known.values()})
        entrants, stale = self._roll(known, discard)
        enrolled = {number: self._enrolled(entrant) for number, entrant in entrants.items()}
        terms = replace(terms, entrants=enrolled, broken=self._broken)
        parcels = {number: parcel_of(entrant) for number, entrant in entrants.items() if entrant.batchable}
        store.begin(terms, parcels, stale)
        for why in stale.values():
            self._watcher.tell(f"{why}, so its games are discarded.")
        return terms, entrants

    def _terms(self, stored: Terms | None) -> Terms:
        settings = self._settings
        unasked = stored.seed if stored else str(secrets.randbits(SEED_BITS))
        asked = Terms(
            rules_version=RULES_VERSION,
            seed=unasked if settings.seed is None else str(settings.seed),
            scenarios=self._scenarios,
            scenario_digests=[scenario_digest(scenario) for scenario in self._scenarios],
            limits=settings.limits,
            pairs=self._pairs,
            gauntlet=bool(settings.gauntlet),
            entrants={},
        )
        if stored is None:
            return asked
        check_same_terms(stored, asked, str(settings.folder))
        return replace(stored, pairs=asked.pairs)  # whose scenarios may be in another order

    def _roll(self, known: dict[int, Enrolled], discard: bool) -> tuple[dict[int, Entrant], dict[int, str]]:
        numbers, stale = call_roll(known, [self._enrolled(entrant) for entrant in self._entrants])
        errors = {broken.pilot: _in_brief(broken) for broken in self._broken}
        stale = {number: errors.get(known[number].pilot, why) for number, why in stale.items()}
        if stale and not discard:
            raise TournamentError(
                f"{self._settings.folder} holds other entrants' games: {_listed([*stale.values()])}. "
                "Give another --out, or --discard to drop those games and keep the rest"
            )
        return dict(sorted(zip(numbers, self._entrants, strict=True))), stale

    def _enrolled(self, entrant: Entrant) -> Enrolled:
        challenger = entrant.spec in self._settings.gauntlet
        return Enrolled(
            pilot=entrant.spec, name=entrant.name, digest=digest_of(entrant), challenger=challenger
        )

    def _drop_those_that_cannot_play(self, enrolled_digests: set[str]) -> None:
        """A trial is by the clock, so nobody who has passed one is put to it again."""
        asked, self._entrants, limits = self._entrants, [], self._settings.limits
        for entrant in asked:
            self._watcher.preparing(entrant)
            qualified = digest_of(entrant) in enrolled_digests
            try:
                self._entrants.append(make_ready(entrant, self._scenarios, limits, qualified=qualified))
            except PilotError as error:
                self._broken.append(Broken(pilot=entrant.spec, error=str(error)))
        self._check_field()
        for broken in self._broken:
            self._watcher.tell(_in_brief(broken))

    def _check_field(self) -> None:
        challengers = sum(entrant.spec in self._settings.gauntlet for entrant in self._entrants)
        if self._settings.gauntlet and not 0 < challengers < len(self._entrants):
            need = "a gauntlet needs a challenger and another entrant"
        elif len(self._entrants) < 2:
            need = "a tournament needs two different entrants"
        else:
            return
        causes = _listed([f"{broken.pilot}: {' '.join(broken.error.split())}" for broken in self._broken])
        raise TournamentError(f"{need} that can play; {causes}" if causes else need)


def _load(settings: Settings, tell: Tell) -> tuple[list[Entrant], list[Broken]]:
    """A challenger may be among the entrants too, as with `--gauntlet bots/new bots/*`."""
    specs = [*settings.gauntlet, *(spec for spec in settings.entrants if spec not in settings.gauntlet)]
    skip = [settings.folder.absolute(), *([settings.file] if settings.file else [])]
    with chdir(settings.file.parent if settings.file else Path.cwd()):
        return load_entrants(specs, skip, tell)


def _in_brief(broken: Broken) -> str:
    return f"{broken.pilot} cannot play: " + broken.error.partition("\n")[0]


def _listed(phrases: list[str]) -> str:
    more = [f"and {len(phrases) - MOST_NAMED} more"] if len(phrases) > MOST_NAMED else []
    return "; ".join(phrases[:MOST_NAMED] + more)
