"""Whole matches side by side, of any scenarios. Only the seats that owe an order cost anything."""

from furball.jit import compiled, entry_point
from furball.rules.censor import censor
from furball.rules.codes import NONE, Reason
from furball.rules.dice import pilot_seed
from furball.rules.record import Array
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order, Secret
from furball.rules.turn import resolve_turn
from furball_agents.envs.compiled.acting import write_order
from furball_agents.envs.compiled.layout import Action, Mask, Observation, RewardTerms, Sights
from furball_agents.envs.compiled.observing import observe
from furball_agents.envs.compiled.rewards import tally
from furball_agents.policies.compiled.choosing import Call
from furball_agents.scripted.scripts import Script, fly_scripted_seats


@compiled
def is_called(battle: Battle, scripts: Array[int], seat: int) -> bool:
    owes = battle.reason == Reason.UNDECIDED and battle.awaiting >> seat & 1 == 1
    return owes and scripts[seat] == Script.UNSCRIPTED


@compiled
def plays_on(battle: Battle, scripts: Array[int]) -> bool:
    for seat in range(battle.aircraft_count):
        if is_called(battle, scripts, seat):
            return False
    return battle.reason == Reason.UNDECIDED


@compiled
def deal_seeds(battle: Battle, seeds: Array[int]) -> None:
    for seat in range(battle.aircraft_count):
        seeds[seat] = pilot_seed(battle, seat)


@entry_point
def fly_matches(
    answered: int,
    seen: Array[Battle],
    log: EventLog,
    openings: Array[Battle],
    # One for each match:
    opening_of: Array[int],
    secrets: Array[Secret],
    battles: Array[Battle],
    scripts: Array[Array[int]],
    seeds: Array[Array[int]],
    orders: Array[Array[Order]],
    totals: Array[Array[RewardTerms]],
    # One for each call:
    calls: Array[Call],
    actions: Array[Action],
    observations: Array[Observation],
    masks: Array[Mask],
    sights: Array[Sights],
) -> int:
    """Take the actions of the `answered` calls, or with none start every match. Then play each match
    until it ends or an unscripted seat owes an order, and return the number of new calls.
    """
    for row in range(answered):
        match = int(calls[row].match)
        write_order(battles, match, int(calls[row].seat), row, actions, masks, sights, orders[match])
    row = 0
    for match in range(len(battles)):
        battle, ordered = battles[match], answered > 0
        if not ordered:
            start_battle(battle, openings[opening_of[match]], secrets[match], log)
            deal_seeds(battle, seeds[match])
        elif battle.reason != Reason.UNDECIDED:
            continue
        while ordered or plays_on(battle, scripts[match]):
            fly_scripted_seats(battle, scripts[match], seeds[match], seen, orders[match])
            resolve_turn(battles, match, orders[match], log)
            ordered = False
        censored_for = NONE
        for seat in range(battle.aircraft_count):
            me, called = battle.aircraft[seat], is_called(battle, scripts[match], seat)
            if called or battle.reason != Reason.UNDECIDED:
                tally(totals[match][seat], battle, me)
            if called:
                if me.team != censored_for:
                    censored_for = me.team
                    censor(seen[0], battle, censored_for)
                observe(seen, seat, row, observations, masks, sights)
                calls[row].match, calls[row].seat, calls[row].turn = match, seat, battle.turn
                row += 1
    return row
