"""What the rules make of an order, counted from the events of many playouts."""

from typing import Any

import numpy as np

from furball import Order
from furball.convert.scratch import SCRATCH
from furball.debrief import Forecast
from furball.rules.enums import EventKind
from furball_agents.debrief.chances import rounded
from furball_agents.debrief.order_search import OrderSearch
from furball_agents.debrief.playouts import FUTURE, Playouts, awaited_seats, likely_orders, seed_of
from furball_agents.pilots.matrix_search.search import order_records

GUESSES, DICE_SETS = 25, 4
OWN_ATTACKS = (EventKind.BURST, EventKind.MISSILE_LAUNCH, EventKind.STRAFE)
DANGERS = (EventKind.BURST, EventKind.MISSILE_LAUNCH, EventKind.MISSILE_HIT, EventKind.GROUND_FIRE)
FIELDS = ("kind", "unit", "target", "team", "amount")


def forecast_turn(search: OrderSearch, order: Order) -> Forecast:
    """Forecast the turn of a legal order. All of one search's orders meet the same guesses and dice."""
    guesses, seed = _guesses_with(search, order), search.seed("forecast")
    events = _play_logged(Playouts(search.battle.seen), guesses.repeat(DICE_SETS, axis=0), seed)
    return _count(search, events)


def forecast_next_turn(search: OrderSearch, order: Order) -> Forecast:
    """Forecast the turn after that, in which every seat gives a likely order."""
    playouts, events = Playouts(search.battle.seen), []
    after = search.battle._replace(seen=playouts.battles[FUTURE:], turn=search.battle.turn + 1)
    for number, guess in enumerate(_guesses_with(search, order)):
        seed = seed_of(search.seed("next turn"), number)
        playouts.play(guess, (seed, 0))
        if after.seen["reason"][0]:
            events += [np.zeros((len(FIELDS), 0), int)] * DICE_SETS
        else:
            orders = likely_orders(search.network, after, awaited_seats(after), seed, DICE_SETS)
            events += _play_logged(Playouts(after.seen), orders, seed)
    return _count(search, events)


def _guesses_with(search: OrderSearch, order: Order) -> Any:
    guesses = search.guesses("forecast", GUESSES)
    guesses[:, search.battle.seat] = order_records(search.battle, [order])
    return guesses


def _play_logged(playouts: Playouts, orders: Any, seed: int) -> list[Any]:
    """Play each row of orders on dice of its own. Return each playout's events, as a row for each field."""
    columns, counts, logged = [SCRATCH.log[name] for name in FIELDS], playouts.battles["event_count"], []
    for number, records in enumerate(orders):
        playouts.play(records, (seed, number), SCRATCH.log)
        logged.append(np.array([column[: counts[FUTURE]] for column in columns]))
    return logged


def _count(search: OrderSearch, events: list[Any]) -> Forecast:
    kind, unit, target, team, amount = np.concatenate(events, axis=1)
    playout = np.arange(len(events)).repeat([logged.shape[1] for logged in events])

    def chance(matching: Any) -> float:
        return rounded(len(np.unique(playout[matching])) / len(events))

    def mean_amount(matching: Any) -> float:
        return rounded(amount[matching].sum() / len(events))

    by_me, at_me = unit == search.battle.seat, target == search.battle.seat
    is_own_team = team == search.battle.units.team_index(search.view.team)
    damage, edge, point = kind == EventKind.DAMAGE, kind == EventKind.EDGE, kind == EventKind.CONTROL_POINT
    return Forecast(
        shot_chance=chance(by_me & np.isin(kind, OWN_ATTACKS)),
        damage_dealt=mean_amount(by_me & damage),
        danger_chance=chance(at_me & np.isin(kind, DANGERS)),
        damage_taken=mean_amount(at_me & damage),
        loss_chance=chance(by_me & (kind == EventKind.LOST)),
        edge_chance=chance(by_me & edge),
        enemy_edge_chance=chance(at_me & edge),
        point_chance=chance(point & is_own_team),
        enemy_point_chance=chance(point & ~is_own_team),
    )
