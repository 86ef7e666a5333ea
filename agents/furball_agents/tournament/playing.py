"""Playing chunks, inside a worker."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np

from furball import Scenario
from furball.convert.words import words
from furball.rules.codes import NONE, Reason
from furball_agents.bots.entrants import Entrant
from furball_agents.bots.referee import Referee
from furball_agents.bots.report import GameReport
from furball_agents.pilots.registry import load_pilot
from furball_agents.ratings import Outcome
from furball_agents.scenario_digest import scenario_digest
from furball_agents.sim.run_matches import play_matches
from furball_agents.tournament.pairs import (
    first_side_outcome,
    pair_secrets,
    seat_sides,
    team_sides,
)
from furball_agents.tournament.records import ENDING, REASONS, Commission, Conduct, GameId, Played, Trace
from furball_agents.tournament.schedule import Chunk, Pairing

_loaded = cache(load_pilot)


class Player(ExitStack):
    """Leaving it stops its bots."""

    def __init__(self, commission: Commission) -> None:
        super().__init__()
        self._commission = commission
        self._digests = [scenario_digest(scenario) for scenario in commission.scenarios]
        self._referee: Referee | None = None
        self._pairing: Pairing | None = None
        self._unseen_from: dict[int, int] = {}  # by scenario, the first pair that its bots have not met

    def play(self, chunk: Chunk) -> Played:
        started = time.perf_counter()
        scenario = self._commission.scenarios[chunk.scenario]
        entrants = [self._commission.entrants[number] for number in chunk.pairing]
        secrets = pair_secrets(self._commission.seed, self._digests[chunk.scenario], chunk.numbers)
        endings = np.zeros((len(secrets), 2), ENDING)
        traces = {}
        for leg, sides in enumerate((entrants, entrants[::-1])):
            if all(entrant.batchable for entrant in entrants):
                _play_in_core(scenario, sides, secrets, endings[:, leg])
                continue
            referee = self._referee_for(chunk) if leg == 0 else self._referee
            assert referee
            flying = {team.name: sides[side] for team, side in team_sides(scenario) if team.seats}
            for place, (number, secret) in enumerate(zip(chunk.numbers, secrets, strict=True)):
                report = referee.play(scenario, flying, secret, leg)
                endings[place, leg], traces[GameId.of(chunk, number, leg)] = _read(scenario, report)
        endings["half_points"][:, 1] = Outcome.WIN - endings["half_points"][:, 1]
        return Played(chunk, endings, traces, time.perf_counter() - started)

    def _referee_for(self, chunk: Chunk) -> Referee:
        """Every pairing meets the same dice, so a bot's process must not outlast its pairing."""
        seen = chunk.numbers.start < self._unseen_from.get(chunk.scenario, 0)
        if self._referee is None or chunk.pairing != self._pairing or seen:
            self.close()
            self._referee = self.enter_context(Referee(self._commission.limits))
            self._pairing, self._unseen_from = chunk.pairing, {}
        self._unseen_from[chunk.scenario] = chunk.numbers.stop
        return self._referee


def _play_in_core(scenario: Scenario, sides: Sequence[Entrant], secrets: list[bytes], endings: Any) -> None:
    pilots = {seat: _loaded(sides[side].member(place).spec) for seat, side, place in seat_sides(scenario)}
    ended = play_matches(scenario, pilots, secrets)
    winners = {NONE: None} | {index: team.name for index, team in enumerate(scenario.teams)}
    for index, winner in winners.items():
        endings["half_points"][ended["winner"] == index] = first_side_outcome(scenario, winner)
    for code in np.unique(ended["reason"]).tolist():
        endings["reason"][ended["reason"] == code] = REASONS.index(words(Reason)[code])
    endings["turns"] = ended["turns"]


def _read(scenario: Scenario, report: GameReport) -> tuple[tuple[int, int, int], Trace]:
    conduct = [Conduct(), Conduct()]
    for team, side in team_sides(scenario):
        conduct[side].faults += (fault for fault in report.faults if fault.team == team.name)
        conduct[side].forfeited += (name for name in report.forfeited if name == team.name)
        conduct[side].stderr |= {seat: text for seat, text in report.stderr.items() if seat in team.seats}
    result = report.result
    outcome = first_side_outcome(scenario, result.winner, report.forfeited)
    return (outcome, REASONS.index(result.reason), result.turns), Trace.of(conduct, report.orders)
