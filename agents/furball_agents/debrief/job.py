"""Working out a replay's debrief, all at once or a slice at a time."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from furball import Game, Replay, ReplayError
from furball.debrief import DEBRIEF_FORMAT, Debrief, DebriefTurn, SeatDebrief, Swing, TeamDebrief
from furball.replay.resimulate import replayed_games
from furball_agents.debrief.chances import rounded, rounded_chances, win_chances
from furball_agents.debrief.grades import SeatGrader
from furball_agents.debrief.summaries import match_notes, summarize_team
from furball_agents.debrief.swings import measure_luck, split_swings, sum_swings
from furball_agents.encoding.arrays import Doubles

MOST_GRADED_ORDERS = 2_000  # twice what any built-in scenario can have


def debrief_replay(replay: Replay) -> Debrief:
    """Return a replay's debrief. Raise ReplayError if it has other rules, or does not play the same again."""
    job = DebriefJob(replay)
    while (debrief := job.advance()) is None:
        pass
    return debrief


class DebriefJob:
    """One debrief in the making. It may move between threads, and to stop it is to drop it."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._turns: list[DebriefTurn] = []
        self._graders = {seat: SeatGrader() for seat in replay.pilots}
        orders = sum(len(entry.orders) for entry in replay.entries)
        self._graded_every = max(math.ceil(orders / MOST_GRADED_ORDERS), 1)
        self._slices = self._work()
        self._debrief: Debrief | None = None

    @property
    def progress(self) -> float:
        """The share of the work that is done, from 0 to 1."""
        return 1.0 if self._debrief else len(self._turns) / (self._replay.turns + 2)

    def advance(self) -> Debrief | None:
        """Do one slice of the work: about one order's. Return the debrief once it is whole.

        It raises as `debrief_replay` does, and that ends the job.
        """
        try:
            self._debrief = self._debrief or next(self._slices)
        except ReplayError as error:
            raise ReplayError(f"the replay cannot be debriefed: {error}") from error
        return self._debrief

    def _work(self) -> Iterator[Debrief | None]:
        replay, games = self._replay, replayed_games(self._replay)
        game = next(games)
        chances = win_chances(game)
        self._add_turn(game, chances, [], {})
        for turn in range(1, replay.turns + 1):
            orders, errors = replay.orders(turn), {}
            for seat in game.awaiting if turn % self._graded_every == 0 else ():
                errors[seat] = self._graders[seat].add(game.view(seat), orders[seat])
                yield None
            luck, team_errors = measure_luck(game, orders), np.zeros(len(game.teams))
            for seat, error in errors.items():
                team_errors[game.teams.index(game.team_of(seat))] += error
            self._add_turn(game, luck.chances, split_swings(chances, luck, team_errors), errors)
            game, chances = next(games), luck.chances
            yield None
        seats = {}
        for seat, pilot in replay.credits().items():
            seats[seat] = self._seat_debrief(seat, game.team_of(seat), pilot)
            yield None
        yield Debrief(
            format=DEBRIEF_FORMAT,
            result=replay.result,
            turns=self._turns,
            teams={team: self._team_debrief(team) for team in game.teams},
            seats=seats,
            notes=list(match_notes(replay, self._graded_every)),
        )

    def _add_turn(
        self, game: Game, chances: Doubles, swings: list[Swing], errors: Mapping[str, float]
    ) -> None:
        self._turns.append(
            DebriefTurn(
                turn=len(self._turns),
                win_chance=dict(zip(game.teams, map(rounded, rounded_chances(chances)), strict=True)),
                swing=dict(zip(game.teams, swings, strict=False)),
                errors=dict(errors),
            )
        )

    def _seat_debrief(self, seat: str, team: str, pilot: str) -> SeatDebrief:
        errors = [turn.errors[seat] for turn in self._turns if seat in turn.errors]
        key_turns = self._graders[seat].key_turns()
        return SeatDebrief(
            team=team, pilot=pilot, orders=len(errors), error=rounded(sum(errors)), key_turns=key_turns
        )

    def _team_debrief(self, team: str) -> TeamDebrief:
        whole = sum_swings(turn.swing[team] for turn in self._turns[1:])
        summary = summarize_team(self._replay, team, self._turns, whole)
        return TeamDebrief(
            swing=whole, flying=rounded(whole.flying), luck=rounded(whole.luck), summary=summary
        )
