"""Finding the allowed action that is nearest to an order, by trying the orders that actions stand for."""

from typing import NamedTuple

from furball.jit import clear_record, compiled, copy_record, long_entry_point
from furball.limits import CM_PER_LEVEL, CM_PER_M, FACINGS, IMPULSES, MAX_STEPS
from furball.rules.enums import NONE
from furball.rules.flight import plot_flight
from furball.rules.geometry import square_root, squared
from furball.rules.orders import take_order
from furball.rules.record import Array, Int32, Record, dtype_of, table
from furball.rules.state import Aircraft, Battle, EventLog, Order, Waypoint
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.layout import TURN_CHOICES, Action, ActionMask, EncodedRecords

# What a difference between two flights costs, in centimetres between their paths.
END_FACING_CM = 100 * CM_PER_M  # for each step
FACING_CM = PITCH_CM = 10 * CM_PER_M  # at an impulse, since they point the guns
MANEUVER_POINT_CM = 20 * CM_PER_M
# And between two uses of the weapons. Any difference in the range for opening fire costs less than a burst.
BURST_CM = 10**8
ATTACK_CM = 10 * BURST_CM
HALF_RANGE_CM = 500 * CM_PER_M
NO_COST_YET = 2**62

_HEADS = dtype_of(Action).names or ()
# Each is chosen alone. A head that overrides another comes before it.
_WEAPON_HEADS = ("bail_out", "defence", "strafe", "target", "missile", "guns", "aim")
WEAPON_HEADS = table(*(_HEADS.index(head) for head in _WEAPON_HEADS))
WEAPON_CHOICES = table(*(dtype_of(ActionMask)[head].shape[0] for head in _WEAPON_HEADS))


class ActionSearch(Record):
    """The scratch space of a search, and how well its action fits."""

    given: Aircraft  # having plotted the order that was given
    tried: Aircraft  # and that of the action being tried
    best: Action
    same_flight: bool
    same_weapons: bool  # but for the range
    same_range: bool
    end_distance_cm: int
    end_facing_steps: int


class SearchRecords(NamedTuple):
    """All that a search reads and writes. It uses item 0 of each array, and the seat's item of `orders`."""

    searches: Array[ActionSearch]
    seen: Array[Battle]
    seat: int
    encoded: EncodedRecords
    choices: Array[Int32]  # the action's memory, to be indexed by head
    orders: Array[Order]
    no_log: EventLog


@compiled
def plot_order(plotted: Aircraft, records: SearchRecords) -> None:
    """Plot the path of the seat's order on a copy of its aircraft, as if it won its maneuver points."""
    battle = records.seen[0]
    copy_record(plotted, battle.aircraft[records.seat])
    take_order(battle, plotted, records.orders[records.seat])
    plot_flight(battle, plotted, records.no_log)


@compiled
def try_action(records: SearchRecords) -> None:
    actions, masks, goals = records.encoded.actions, records.encoded.masks, records.encoded.goals
    write_order(records.seen, 0, records.seat, 0, actions, masks, goals, records.orders)
    plot_order(records.searches[0].tried, records)


@compiled
def steps_between(facing: int, other: int) -> int:
    return min((facing - other) % FACINGS, (other - facing) % FACINGS)


@compiled
def cm_between(place: Waypoint, other: Waypoint) -> int:
    over_ground = squared(place.x_cm - other.x_cm) + squared(place.y_cm - other.y_cm)
    return square_root(over_ground + squared((place.level - other.level) * CM_PER_LEVEL))


@compiled
def flight_cost(search: ActionSearch, limit: int) -> int:
    """Return how far apart the two flights are, summed over the impulses. It stops adding at `limit`."""
    given, tried = search.given.turn, search.tried.turn
    cost = END_FACING_CM * steps_between(given.path[IMPULSES].facing, tried.path[IMPULSES].facing)
    cost += MANEUVER_POINT_CM * abs(given.order.maneuver_points - tried.order.maneuver_points)
    cost = IMPULSES * cost + abs(search.given.milligees - search.tried.milligees)
    for impulse in range(IMPULSES, 0, -1):
        if cost >= limit:
            break
        place, other = given.path[impulse], tried.path[impulse]
        cost += cm_between(place, other) + FACING_CM * steps_between(place.facing, other.facing)
        cost += PITCH_CM * (place.pitch != other.pitch)
    return cost


@compiled
def squashed_range(order: Order) -> int:
    """Return the range for opening fire on a scale below `BURST_CM`, on which long ranges are much alike."""
    return BURST_CM * order.open_fire_cm // (order.open_fire_cm + HALF_RANGE_CM)


@compiled
def weapons_cost(given: Order, tried: Order) -> int:
    """Return how far two orders differ apart from their flight. No target agrees with any target."""
    differences = 10 * (given.defensive != tried.defensive) + (given.flare != tried.flare)
    differences += (given.bail_out != tried.bail_out) + (
        given.target != NONE and given.target != tried.target
    )
    differences += (given.strafe != tried.strafe) + ((given.strafe == NONE) != (tried.strafe == NONE))
    differences += (given.rack != tried.rack) + ((given.bursts == 0) != (tried.bursts == 0))
    cost = ATTACK_CM * differences + BURST_CM * abs(given.bursts - tried.bursts)
    if given.bursts > 0:
        cost += BURST_CM * (given.aim != tried.aim) + abs(squashed_range(given) - squashed_range(tried))
    return cost


@compiled
def choose_weapons(records: SearchRecords) -> None:
    search, choices = records.searches[0], records.choices
    for index in range(len(WEAPON_HEADS)):
        head, least, best = WEAPON_HEADS[index], NO_COST_YET, 0
        for choice in range(WEAPON_CHOICES[index]):
            choices[head] = choice
            try_action(records)  # which changes a masked choice to 0
            cost = weapons_cost(search.given.turn.order, search.tried.turn.order)
            if cost < least:
                least, best = cost, choice
        choices[head] = best


@compiled
def try_flights(records: SearchRecords, least: int, floor: int) -> int:
    """Try each flight with the action's turn, and keep any that costs below `least`. Return the new least.

    None can cost below `floor`.
    """
    search, action, mask = records.searches[0], records.encoded.actions[0], records.encoded.masks[0]
    for maneuver in range(len(mask.maneuver)):
        for shape in range(len(mask.shape) if action.turn else 1):
            for climb in range(len(mask.climb)):
                for speed in range(len(mask.speed) if mask.climb[climb] else 0):
                    if least <= floor:
                        return least
                    action.maneuver, action.shape, action.climb, action.speed = maneuver, shape, climb, speed
                    try_action(records)
                    cost = flight_cost(search, least)
                    if cost < least:
                        least = cost
                        copy_record(search.best, action)
    return least


@compiled
def choose_flight(records: SearchRecords) -> int:
    """Return the least cost of a flight. Turns are tried nearest first, so their facing rules most out."""
    search, action, mask = records.searches[0], records.encoded.actions[0], records.encoded.masks[0]
    least, wanted = NO_COST_YET, search.given.turn.path[IMPULSES].facing - search.given.facing
    for steps_off in range(MAX_STEPS + 1):
        for turn in range(TURN_CHOICES):
            steps = turn - TURN_CHOICES if turn > MAX_STEPS else turn
            if mask.turn[turn] and steps_between(steps, wanted) == steps_off:
                action.turn = turn
                least = try_flights(records, least, IMPULSES * END_FACING_CM * steps_off)
    copy_record(action, search.best)
    return least


@long_entry_point
def find_nearest_action(records: SearchRecords) -> None:
    """Write the allowed action that is nearest to the seat's order, which must be legal and is overwritten.

    Of actions that are equally near, the one with lower choices wins.
    """
    search = records.searches[0]
    plot_order(search.given, records)
    clear_record(records.encoded.actions[0])
    choose_weapons(records)  # first, because the target is the goal of some speeds and climbs
    search.same_flight = choose_flight(records) == 0
    try_action(records)
    given, tried = search.given.turn, search.tried.turn
    search.same_weapons = weapons_cost(given.order, tried.order) < BURST_CM
    search.same_range = given.order.bursts == 0 or given.order.open_fire_cm == tried.order.open_fire_cm
    search.end_distance_cm = cm_between(given.path[IMPULSES], tried.path[IMPULSES])
    search.end_facing_steps = steps_between(given.path[IMPULSES].facing, tried.path[IMPULSES].facing)
