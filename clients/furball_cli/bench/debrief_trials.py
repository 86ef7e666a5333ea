"""The trials of `furball bench debrief`. Each plays one fresh match, and returns what it measured."""

import time
from functools import cache
from itertools import permutations
from random import Random
from typing import NamedTuple

from furball import Game, Leg, Order, Pilot, Recorder, Replay, Result, View, load_scenario, preview
from furball.limits import MAX_STEPS
from furball_agents.debrief import debrief_replay, hints
from furball_agents.debrief.chances import Positions, win_chances
from furball_agents.debrief.grades import SeatGrader
from furball_agents.debrief.swings import measure_luck
from furball_agents.encoding.arrays import Doubles
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DEFAULT_PILOT, PilotFactory
from furball_agents.sim.run_match import play_match, seat_pilots

SCENARIOS = ("duel", "dogfight")
PILOTS = ("random", "pursuit", "tactician", "trained", "champion")
PAIRINGS = list(permutations(PILOTS, 2))
OPEN_CHANCE = 0.1  # a match is open while each team has more
BLUNDERS = ("blackout", "stall")
BLUNDER_TURNS = (2, 6)  # the first and last in which one may be planted
BLUNDER_BLACKOUT_CHANCE = 0.5

scenario_named = cache(load_scenario)


class SelfPlay(NamedTuple):
    pilot: str
    odds: Doubles  # as each turn opened, before calibration
    stages: Doubles
    scores: list[float]  # by team


class GradedSeat(NamedTuple):
    pilot: str
    errors: list[float]  # of each of its orders
    open_errors: list[float]  # of those given while the match was open. In a lost one, no order costs much
    dice: float  # its team's luck, over the whole match


class PlantedBlunder(NamedTuple):
    kind: str
    is_marked: bool
    error: float  # by its grade
    cost: float  # its team's score without it, less that with it


class FirstHintPilot:
    def order(self, view: View) -> Order:
        return hints(view)[0].order


def play_itself(seed: int) -> SelfPlay:
    """Play a pilot against itself, and note the result head's odds along the way."""
    game, pilot = _new_game(seed), PILOTS[seed // len(SCENARIOS) % len(PILOTS)]
    pilots = MatchPilots(seat_pilots(game.scenario, [pilot, pilot]), game)
    positions = Positions(game.scenario.turn_limit, len(game.teams))
    while game.result is None:
        positions.add(game.uncensored(), 0)
        game.step(pilots.orders(game))
    return SelfPlay(
        pilot, positions.odds(), positions.stages(), [_score(game.result, team) for team in game.teams]
    )


def grade_seat(seed: int) -> GradedSeat:
    """Play two different pilots, and measure one seat's errors and dice luck as a debrief does."""
    game, pairing, grader = _new_game(seed), _pairing(seed), SeatGrader()
    seat, pilots = Random(seed).choice(game.seats), MatchPilots(seat_pilots(game.scenario, pairing), game)
    team = game.teams.index(game.team_of(seat))
    errors, open_errors, dice, chances = [], [], 0.0, win_chances(game)
    while game.result is None:
        orders = pilots.orders(game)
        if seat in orders:
            errors.append(grader.add(game.view(seat), orders[seat]))
            if OPEN_CHANCE < chances[team] < 1 - OPEN_CHANCE:
                open_errors.append(errors[-1])
        luck = measure_luck(game, orders)
        dice, chances = dice + luck.dice[team], luck.chances
        game.step(orders)
    return GradedSeat(pairing[team], errors, open_errors, dice)


def time_debrief(seed: int) -> tuple[str, float]:
    """Play two different pilots. Return the scenario, and the CPU seconds that the whole debrief takes."""
    recorder = Recorder(game := _new_game(seed))
    play_match(game, seat_pilots(game.scenario, _pairing(seed)), recorder.record)
    started = time.process_time()
    debrief_replay(Replay(recorder.to_bytes()))
    return SCENARIOS[seed % len(SCENARIOS)], time.process_time() - started


def plant_blunder(seed: int) -> PlantedBlunder | None:
    """Replace one order with a bad one, and say whether its turn is among the seat's key turns.

    The seat, the turn and the kind are drawn, and the grader has no say. The same match without the
    planted order shows what it really cost. None is for a seat that cannot fly it in that turn.
    """
    game, untouched, dice = _new_game(seed), _new_game(seed), Random(seed)
    seat, turn, kind = dice.choice(game.seats), dice.randint(*BLUNDER_TURNS), dice.choice(BLUNDERS)
    factories, grader, team = seat_pilots(game.scenario, _pairing(seed)), SeatGrader(), game.team_of(seat)
    pilots, errors = MatchPilots(factories, game), {}
    while game.result is None:
        orders = pilots.orders(game)
        if game.turn == turn:
            if seat not in orders or (blunder := _blunder(game.view(seat), kind)) is None:
                return None
            orders[seat] = blunder
        if seat in orders:
            errors[game.turn] = grader.add(game.view(seat), orders[seat])
        game.step(orders)
    if game.result.turns < turn:
        return None
    cost = _score(play_match(untouched, factories), team) - _score(game.result, team)
    return PlantedBlunder(kind, turn in grader.key_turn_numbers, errors[turn], cost)


def follow_hints(seed: int) -> float:
    """Return the score of always taking the first hint, in a duel with the default enemy."""
    game = Game(scenario_named("duel"), seed)
    seat, enemy = game.seats if seed % 2 else game.seats[::-1]
    hinted: type[Pilot] = FirstHintPilot
    factories: dict[str, PilotFactory] = {seat: hinted, enemy: BUILT_IN_PILOTS[DEFAULT_PILOT].factory}
    return _score(play_match(game, factories), game.team_of(seat))


def _blunder(view: View, kind: str) -> Order | None:
    """Return a stall, or the gentlest turn at full speed that has an even chance of a blackout."""
    if view.me.engine_stalled:
        return None
    if kind == "stall":
        return Order(legs=[Leg(forward=min(view.me.min_speed - 1, view.me.points))])
    points = view.me.points
    turns = [Order(legs=[Leg(points - steps, steps)]) for steps in range(1, min(MAX_STEPS, points // 2) + 1)]
    return next((one for one in turns if preview(view, one).blackout_chance >= BLUNDER_BLACKOUT_CHANCE), None)


def _new_game(seed: int) -> Game:
    return Game(scenario_named(SCENARIOS[seed % len(SCENARIOS)]), seed)


def _pairing(seed: int) -> tuple[str, ...]:
    return PAIRINGS[seed // len(SCENARIOS) % len(PAIRINGS)]


def _score(result: Result, team: str) -> float:
    return 0.5 if result.winner is None else float(result.winner == team)
