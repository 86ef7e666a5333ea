"""One step of many battles, without the GIL: orders, rules, rewards, resets, observations and masks."""

from numpy import uint64

from furball.jit import entry_point, inlined
from furball.rules.censor import censor
from furball.rules.codes import NONE, Reason
from furball.rules.dice import PILOT_SEED_TAG, pilot_seed, siphash
from furball.rules.record import Array, Record
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order, Secret
from furball.rules.turn import resolve_turn
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.layout import Action, Mask, Observation, RewardTerms, Sights
from furball_agents.encoding.observations import observe
from furball_agents.envs.compiled.prefetching import OBSERVATION_BYTES, prefetch, prefetch_battle
from furball_agents.encoding.rewards import tally
from furball_agents.pilots.scripted.scripts import Script, fly_scripted_seats

NEXT_LOW_TAG, NEXT_HIGH_TAG = uint64(2 * PILOT_SEED_TAG), uint64(3 * PILOT_SEED_TAG)


class Episode(Record):
    next_secret: Secret
    running: bool  # if not, the next step starts a match


@inlined
def seats_flown_outside(scripts: Array[int]) -> int:
    """A bit for each seat of a learner or a Python pilot."""
    seats = 0
    for seat in range(len(scripts)):
        if scripts[seat] == Script.UNSCRIPTED:
            seats |= 1 << seat
    return seats


@inlined
def begin_episode(episode: Episode, battle: Battle, seeds: Array[int]) -> None:
    """Each match's secret follows from the last one's, so one seed fixes a whole run."""
    episode.next_secret.low = siphash(battle.secret, NEXT_LOW_TAG)
    episode.next_secret.high = siphash(battle.secret, NEXT_HIGH_TAG)
    for seat in range(battle.aircraft_count):
        seeds[seat] = pilot_seed(battle, seat)


@inlined
def pay(terms: Array[float], totals: Array[float], paid: Array[float], weights: Array[float]) -> float:
    reward = 0.0
    for term in range(len(weights)):
        change = totals[term] - paid[term]
        terms[term], paid[term] = change, totals[term]
        reward += weights[term] * change
    return reward


@entry_point
def step_battles(
    first: int,
    last: int,
    seen: Array[Battle],
    log: EventLog,
    openings: Array[Battle],
    learners: Array[int],
    weights: Array[float],
    # One for each battle:
    battles: Array[Battle],
    episodes: Array[Episode],
    scripts: Array[Array[int]],
    seeds: Array[Array[int]],
    orders: Array[Array[Order]],
    # One for each learner of each battle:
    actions: Array[Action],
    observations: Array[Observation],
    masks: Array[Mask],
    sights: Array[Sights],
    totals: Array[RewardTerms],
    total_values: Array[Array[float]],  # the same memory as `totals`
    paid: Array[Array[float]],
    terms: Array[Array[float]],
    rewards: Array[float],
) -> None:
    """Play each battle until a seat flown from outside owes an order, or it ends.

    When only Python pilots owe one, nothing is paid or observed: call again with their orders.
    """
    learning = 0
    for seat in learners:
        learning |= 1 << seat
    for index in range(first, last):
        battle, episode, rows = battles[index], episodes[index], index * len(learners)
        prefetch_battle(battles[min(index + 1, last - 1)], battle.aircraft_count)
        prefetch(observations[rows], OBSERVATION_BYTES)
        playing = episode.running
        if playing:
            for place in range(len(learners)):
                write_order(
                    battles, index, learners[place], rows + place, actions, masks, sights, orders[index]
                )
        else:
            start_battle(battle, openings[0], episode.next_secret, log)
            begin_episode(episode, battle, seeds[index])
        while playing:
            fly_scripted_seats(battle, scripts[index], seeds[index], seen, orders[index])
            resolve_turn(battles, index, orders[index], log)
            waiting = battle.awaiting & seats_flown_outside(scripts[index])
            playing = battle.reason == Reason.UNDECIDED and waiting == 0
        fresh, episode.running = not episode.running, battle.reason == Reason.UNDECIDED
        if episode.running and battle.awaiting & learning == 0:
            continue
        censored_for = NONE
        for place in range(len(learners)):
            me, row = battle.aircraft[learners[place]], rows + place
            tally(totals[row], battle, me)
            for _ in range(1 + fresh):  # a new match's first payment only sets its baseline
                rewards[row] = pay(terms[row], total_values[row], paid[row], weights)
            if me.team != censored_for:
                censored_for = me.team
                censor(seen[0], battle, censored_for)
            observe(seen, learners[place], row, observations, masks, sights)
