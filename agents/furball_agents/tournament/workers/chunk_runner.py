"""Plays chunks of games, inside a worker process."""

import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from furball import Scenario
from furball.rules.enums import NONE, EndReason, words
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.referee import Referee, RefereedResult
from furball_agents.pilots.in_process import load_in_process
from furball_agents.ratings import HalfPoints
from furball_agents.scenario_digest import scenario_digest
from furball_agents.sim.run_match import play_matches
from furball_agents.tournament.game_pairs import (
    assign_sides,
    first_side_points,
    pair_secrets,
    team_sides,
    without_unknown_ids,
)
from furball_agents.tournament.records import (
    END_REASONS,
    PACKED_RESULT,
    ChunkResult,
    FaultLog,
    GameId,
    OrdersAndFaults,
)
from furball_agents.tournament.schedule import Chunk, Pairing
from furball_agents.tournament.workers.process import WorkerConfig

_load_once = cache(load_in_process)


class ChunkRunner:
    """Plays games with a bot through a referee, and all others in compiled batches."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._entrants: dict[int, Entrant] = {}
        self._digests = [scenario_digest(scenario) for scenario in config.scenarios]
        self._referee = Referee(config.limits)
        self._pairing: Pairing | None = None  # that the running bots have played in
        self._next_pair: dict[int, int] = {}  # by scenario, the first pair that they have not seen

    def close(self) -> None:
        """Stop the bots."""
        self._referee.close()

    def play(self, chunk: Chunk, new_entrants: Mapping[int, Entrant]) -> ChunkResult:
        started = time.perf_counter()
        self._entrants |= new_entrants
        scenario = self._config.scenarios[chunk.scenario]
        entrants = [self._entrants[number] for number in chunk.pairing]
        secrets = pair_secrets(self._config.seed, self._digests[chunk.scenario], chunk.pairs)
        packed, traces = np.zeros((len(secrets), 2), PACKED_RESULT), {}
        if any(entrant.has_bot for entrant in entrants):
            self._stop_unfit_bots(chunk, entrants)
            traces = self._referee_pairs(chunk, secrets, packed, started + self._config.max_chunk_seconds)
            packed = packed[: len(traces) // 2]
        else:
            for index_in_pair, sides in enumerate((entrants, entrants[::-1])):
                _play_batch(scenario, sides, secrets, packed[:, index_in_pair])
        # So far the points are side 0's, which in each second game is the pairing's second entrant.
        packed["half_points"][:, 1] = HalfPoints.WIN - packed["half_points"][:, 1]
        played = chunk._replace(pairs=chunk.pairs[: len(packed)])
        return ChunkResult(played, packed, traces, time.perf_counter() - started)

    def _referee_pairs(
        self, chunk: Chunk, secrets: list[bytes], packed: Any, deadline: float
    ) -> dict[GameId, OrdersAndFaults]:
        """Play pairs until one ends after the deadline. Fills in `packed`, and returns their traces."""
        scenario, traces = self._config.scenarios[chunk.scenario], {}
        flying = [(team.name, side) for team, side in team_sides(scenario) if team.seats]
        for row, (pair, secret) in enumerate(zip(chunk.pairs, secrets, strict=True)):
            for index_in_pair in range(2):
                game_id = GameId.of(chunk, pair, index_in_pair)
                by_team = {team: self._entrants[game_id.sides[side]] for team, side in flying}
                # The two games of a pair have the same dice, so they must not share a process.
                game = self._referee.play(scenario, by_team, secret, reuse_key=index_in_pair)
                packed[row, index_in_pair] = _pack_result(scenario, game)
                traces[game_id] = _trace(scenario, game)
            if time.perf_counter() > deadline:
                break
        return traces

    def _stop_unfit_bots(self, chunk: Chunk, entrants: Sequence[Entrant]) -> None:
        """Stop the running bots that are not in this chunk, and all of them if they may know its dice."""
        new_pairing = self._config.shared_dice and chunk.pairing != self._pairing
        if new_pairing or chunk.pairs.start < self._next_pair.get(chunk.scenario, 0):
            self._referee.close()
            self._referee = Referee(self._config.limits)
            self._pairing, self._next_pair = chunk.pairing, {}
        self._referee.keep_only(entrants)
        self._next_pair[chunk.scenario] = chunk.pairs.stop


def _play_batch(scenario: Scenario, sides: Sequence[Entrant], secrets: list[bytes], packed: Any) -> None:
    """Play a game for each secret between two entrants with no bot, and fill in `packed`."""
    sources = assign_sides(scenario, [entrant.pilots for entrant in sides])
    pilots = {seat: _load_once(source.in_process_spec) for seat, source in sources.items()}
    endings = play_matches(scenario, pilots, secrets)
    winners = {NONE: None} | {index: team.name for index, team in enumerate(scenario.teams)}
    for index, winner in winners.items():
        packed["half_points"][endings["winner"] == index] = first_side_points(scenario, winner)
    for code in np.unique(endings["reason"]).tolist():
        packed["reason"][endings["reason"] == code] = END_REASONS.index(words(EndReason)[code])
    packed["turns"] = endings["turns"]


def _pack_result(scenario: Scenario, game: RefereedResult) -> tuple[int, int, int]:
    half_points = first_side_points(scenario, game.result.winner, game.forfeited)
    return half_points, END_REASONS.index(game.result.reason), game.result.turns


def _trace(scenario: Scenario, game: RefereedResult) -> OrdersAndFaults:
    logs = [FaultLog(), FaultLog()]
    for team, side in team_sides(scenario):
        logs[side].faults += (fault for fault in game.faults if fault.team == team.name)
        logs[side].forfeited += (name for name in game.forfeited if name == team.name)
        logs[side].stderr |= {seat: text for seat, text in game.stderr.items() if seat in team.seats}
        logs[side].add_sketches({seat: drawn for seat, drawn in game.sketches.items() if seat in team.seats})
    return OrdersAndFaults.pack(logs, without_unknown_ids(game.orders, scenario))
