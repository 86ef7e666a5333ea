"""The trials of `furball bench debrief`. Each plays one fresh match, and returns what it measured."""

import time
from functools import cache
from itertools import pairwise, permutations
from random import Random
from typing import NamedTuple

from furball import Game, Leg, Order, Pilot, Recorder, Replay, Result, View, load_scenario, preview
from furball.limits import MAX_STEPS
from furball_agents.debrief import debrief_replay, hints
from furball_agents.debrief.chances import win_chances
from furball_agents.debrief.grades import SeatGrader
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


class Predictions(NamedTuple):
    pilot: str
    chances: list[tuple[float, float]]  # each team's as each turn opened, with its score at the end


class Side(NamedTuple):
    pilot: str
    errors: list[float]  # of each of the team's orders
    open_errors: list[float]  # of those given while the match was open. In a lost one, no order costs much


class Debriefed(NamedTuple):
    scenario: str
    seconds: float
    dice: float  # the first team's, over the whole match
    sides: list[Side]


class PlantedBlunder(NamedTuple):
    kind: str
    is_marked: bool
    cost: float  # its team's score without it, less that with it


class FirstHintPilot:
    def order(self, view: View) -> Order:
        return hints(view)[0].order


def predict_match(seed: int) -> Predictions:
    """Play a pilot against itself, and note the chances along the way."""
    pilot = PILOTS[seed // len(SCENARIOS) % len(PILOTS)]
    game = _new_game(seed)
    chances: list[tuple[str, float]] = []
    pilots = MatchPilots(seat_pilots(game.scenario, [pilot, pilot]), game)
    while game.result is None:
        chances += zip(game.teams, win_chances(game).tolist(), strict=True)
        game.step(pilots.orders(game))
    return Predictions(pilot, [(chance, _score(game.result, team)) for team, chance in chances])


def debrief_match(seed: int) -> Debriefed:
    """Play two different pilots, and debrief the match."""
    game, pairing = _new_game(seed), _pairing(seed)
    recorder = Recorder(game)
    play_match(game, seat_pilots(game.scenario, pairing), recorder.record)
    started = time.process_time()
    debrief = debrief_replay(Replay(recorder.to_bytes()))
    seconds, sides = time.process_time() - started, [Side(pilot, [], []) for pilot in pairing]
    for before, turn in pairwise(debrief.turns):
        for seat, error in turn.errors.items():
            team = game.team_of(seat)
            side = sides[game.teams.index(team)]
            side.errors.append(error)
            if OPEN_CHANCE < before.win_chance[team] < 1 - OPEN_CHANCE:
                side.open_errors.append(error)
    dice = debrief.teams[game.teams[0]].swing.dice
    return Debriefed(SCENARIOS[seed % len(SCENARIOS)], seconds, dice, sides)


def plant_blunder(seed: int) -> PlantedBlunder | None:
    """Replace one order with a bad one, and say whether its turn is among the seat's key turns.

    The seat, the turn and the kind are drawn, and the grader has no say. The same match without the
    planted order shows what it really cost. None is for a seat that cannot fly it in that turn.
    """
    game, untouched, dice = _new_game(seed), _new_game(seed), Random(seed)
    seat, turn, kind = dice.choice(game.seats), dice.randint(*BLUNDER_TURNS), dice.choice(BLUNDERS)
    factories, grader, team = seat_pilots(game.scenario, _pairing(seed)), SeatGrader(), game.team_of(seat)
    pilots = MatchPilots(factories, game)
    while game.result is None:
        orders = pilots.orders(game)
        if game.turn == turn:
            if seat not in orders or (blunder := _blunder(game.view(seat), kind)) is None:
                return None
            orders[seat] = blunder
        if seat in orders:
            grader.add(game.view(seat), orders[seat])
        game.step(orders)
    if game.result.turns < turn:
        return None
    cost = _score(play_match(untouched, factories), team) - _score(game.result, team)
    return PlantedBlunder(kind, any(grade.turn == turn for grade in grader.key_turns()), cost)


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
