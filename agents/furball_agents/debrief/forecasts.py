"""What the rules make of an order, counted from the events of many playouts."""

from typing import Any

import numpy as np

from furball import Order
from furball.convert.scratch import SCRATCH
from furball.debrief import Forecast
from furball.rules.enums import EventKind
from furball_agents.debrief.order_search import OrderSearch
from furball_agents.debrief.playouts import FUTURE, Playouts
from furball_agents.debrief.swings import rounded
from furball_agents.pilots.matrix_search.search import order_records

GUESSES, DICE_SETS = 25, 4
PLAYOUTS = GUESSES * DICE_SETS
ATTACKS = (EventKind.BURST, EventKind.MISSILE_LAUNCH, EventKind.MISSILE_HIT)
OWN_ATTACKS = (EventKind.BURST, EventKind.MISSILE_LAUNCH, EventKind.STRAFE)
FIELDS = ("kind", "unit", "target", "team", "amount")


def forecast_order(search: OrderSearch, order: Order) -> Forecast:
    """Forecast a legal order. All of one search's orders meet the same guesses and dice."""
    playout, kind, unit, target, team, amount = _events(search, order)
    seat = search.battle.seat
    own_team = search.battle.units.team_index(search.view.team)

    def chance(matching: Any) -> float:
        return rounded(len(np.unique(playout[matching])) / PLAYOUTS)

    def mean_amount(matching: Any) -> float:
        return rounded(amount[matching].sum() / PLAYOUTS)

    by_me, at_me = unit == seat, target == seat
    damage, edge, point = kind == EventKind.DAMAGE, kind == EventKind.EDGE, kind == EventKind.CONTROL_POINT
    return Forecast(
        shot_chance=chance(by_me & np.isin(kind, OWN_ATTACKS)),
        damage_dealt=mean_amount(by_me & damage),
        danger_chance=chance(at_me & np.isin(kind, (*ATTACKS, EventKind.GROUND_FIRE))),
        damage_taken=mean_amount(at_me & damage),
        loss_chance=chance(by_me & (kind == EventKind.LOST)),
        edge_chance=chance(by_me & edge),
        enemy_edge_chance=chance(at_me & edge),
        point_chance=chance(point & (team == own_team)),
        enemy_point_chance=chance(point & (team != own_team)),
    )


def _events(search: OrderSearch, order: Order) -> Any:
    """Return every playout's events as rows of numbers: the playout's, and then the `FIELDS`."""
    guesses, seed = search.guesses("forecast", GUESSES), search.seed("forecast")
    guesses[:, search.battle.seat] = order_records(search.battle, [order])
    playouts, columns, logged = Playouts(search.battle.seen), [SCRATCH.log[name] for name in FIELDS], []
    counts = playouts.battles["event_count"]
    for number in range(PLAYOUTS):
        playouts.play(guesses[number % GUESSES], (seed, number), SCRATCH.log)
        count = counts[FUTURE]
        logged.append(np.array([np.full(count, number), *(column[:count] for column in columns)]))
    return np.concatenate(logged, axis=1)
