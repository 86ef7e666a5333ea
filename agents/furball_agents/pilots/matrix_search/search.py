"""Searching one turn from a seat's censored battle: both sides' likely orders, their payoffs and mixes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from furball import Order
from furball.convert.censored_battle import CensoredBattle
from furball.convert.orders import order_record, racks_of
from furball.convert.scratch import NO_LOG
from furball.rules import state
from furball.rules.record import dtype_of, new_records
from furball_agents.blas import one_blas_thread
from furball_agents.encoding.arrays import CHOICE_COUNT, Doubles, LearnerArrays
from furball_agents.pilots.matrix_search.leaves import Leaf, play_leaves
from furball_agents.pilots.matrix_search.likely_orders import draw_orders
from furball_agents.pilots.matrix_search.regret_matching import Choice, solve_matrix
from furball_agents.pilots.neural.network import GRID, Network, tanh

CANDIDATES = 16
TEMPERATURES = 1 + np.arange(2 * CANDIDATES) / 4  # rising, since a policy repeats its favourite orders
GUESSES = 12
GUESS_SEEDS = 1 << 16  # keeps the guesses' dice apart from the candidates'
DICE_SETS, CROWD_DICE_SETS = 4, 2
CROWD = 5  # aircraft, from which a turn is slow to play

# The payoffs are noisy, and a plain equilibrium of them is timid. So both sides are held near the policy.
POLICY_SHARE = 0.75  # of the others' mix, which is spread evenly over the guesses
SCORE_PER_LOGIT = 0.001  # a candidate's bonus for being likely


class TurnSearch(NamedTuple):
    """One turn as a matrix game between a seat and all the others."""

    candidates: list[Order]  # the rows: the seat's orders. The first is the one that the policy would give
    guesses: list[dict[str, Order]]  # the columns: an order for each other seen seat that owes one
    payoffs: Doubles  # the team's expected score, from 0 to 1, by candidate and guess
    mix: Doubles  # the chance of each candidate
    guess_mix: Doubles


def search_turn(network: Network, battle: CensoredBattle, seed: int) -> TurnSearch:
    """Search the turn of a seat that owes an order, with a network that has a result head."""
    candidates, logits = draw_candidates(network, battle, seed, TEMPERATURES, CANDIDATES)
    awaiting = int(battle.seen["awaiting"][0])
    seats = [seat for seat in range(len(battle.units.seats)) if awaiting >> seat & 1]
    guesses, _ = draw_orders(network, battle, seats, seed ^ GUESS_SEEDS, np.ones(GUESSES))
    dice_sets = DICE_SETS if len(battle.units.seats) < CROWD else CROWD_DICE_SETS
    payoffs = play_payoffs(network, battle, seed, candidates, guesses, dice_sets)
    mix, guess_mix = _solve(payoffs, logits)
    others = {battle.units.seats[seat]: battle._replace(seat=seat) for seat in seats if seat != battle.seat}
    return TurnSearch(
        candidates,
        [{name: other.read_order(guess[other.seat]) for name, other in others.items()} for guess in guesses],
        payoffs,
        mix,
        guess_mix,
    )


def draw_candidates(
    network: Network, battle: CensoredBattle, seed: int, temperatures: Doubles, most: int
) -> tuple[list[Order], Doubles]:
    """Return the first distinct orders that the policy draws for the seat, and their sums of logits."""
    records, logits = draw_orders(network, battle, [battle.seat], seed, temperatures)
    orders = [battle.read_order(draw[battle.seat]) for draw in records]
    kept = [index for index, order in enumerate(orders) if orders.index(order) == index][:most]
    return [orders[index] for index in kept], logits[kept]


def order_records(battle: CensoredBattle, orders: Sequence[Order]) -> Any:
    """Return an array of `state.Order`, from legal orders of the battle's seat."""
    racks = racks_of(battle.seen, battle.seat, battle.units)
    packed = bytearray().join(order_record(order, battle.units, racks) for order in orders)
    return np.frombuffer(packed, dtype_of(state.Order))


def play_payoffs(
    network: Network, battle: CensoredBattle, seed: int, candidates: list[Order], guesses: Any, dice_sets: int
) -> Doubles:
    """Return the team's expected score by candidate and guess. Every sum is exact, so machines agree."""
    records = order_records(battle, candidates)
    leaves = new_records(Leaf, (len(candidates), len(guesses), dice_sets))
    arrays, scratch = LearnerArrays(leaves.size), (new_records(state.Battle, 1), new_records(state.Battle, 1))
    play_leaves(battle.seen, battle.seat, seed, records, guesses, leaves, arrays.records, *scratch, NO_LOG)
    with one_blas_thread():
        logits = network.outputs(arrays.observed(network.has_radio))[:, CHOICE_COUNT]
    leads = np.rint(tanh(logits * (GRID / 2))) / GRID  # twice the logistic function, less 1
    payoffs: Doubles = (1 + leaves["outcome"] + leaves["sign"] * leads.reshape(leaves.shape)).mean(axis=2) / 2
    return payoffs


def _solve(payoffs: Doubles, logits: Doubles) -> tuple[Doubles, Doubles]:
    """Return the mixes of the candidates and of the guesses, each held near the policy."""
    against_policy = payoffs.mean(axis=1)
    fixed = POLICY_SHARE * against_policy + SCORE_PER_LOGIT * logits
    rows, columns = (new_records(Choice, count) for count in payoffs.shape)
    game: Any = fixed[:, None] + (1 - POLICY_SHARE) * payoffs
    solve_matrix(game, rows, columns)
    return rows["mean_share"], POLICY_SHARE / len(columns) + (1 - POLICY_SHARE) * columns["mean_share"]
