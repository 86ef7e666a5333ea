"""Starting a battle, and opening each turn for orders."""

from furball.jit import compiled, copy_record, inlined
from furball.rules.damage import ENGINE_QUARTERS
from furball.rules.dice import roll_die, seed_turn_dice
from furball.rules.enums import EndReason
from furball.rules.event_log import AFTER_MOVEMENT
from furball.rules.geometry import inside_zone
from furball.rules.spotting import spot
from furball.rules.state import Battle, DiceSecret, EventLog
from furball.rules.unit_condition import in_play, needs_order
from furball.rules.victory import update_scores


@compiled
def copy_battle(target: Battle, source: Battle) -> None:
    """Copy a battle. Only the units in use are copied, since the whole record is many times larger."""
    copy_all_but_aircraft(target, source)
    for index in range(source.aircraft_count):
        copy_record(target.aircraft[index], source.aircraft[index])


@inlined
def copy_all_but_aircraft(target: Battle, source: Battle) -> None:
    target.turn, target.awaiting = source.turn, source.awaiting
    target.reason, target.winner = source.reason, source.winner
    target.team_count, target.aircraft_count = source.team_count, source.aircraft_count
    target.ground_count, target.missile_count = source.ground_count, source.missile_count
    copy_record(target.options, source.options)
    copy_record(target.secret, source.secret)
    for index in range(source.team_count):
        copy_record(target.teams[index], source.teams[index])
    for index in range(source.ground_count):
        copy_record(target.ground[index], source.ground[index])
    for index in range(source.missile_count):
        copy_record(target.missiles[index], source.missiles[index])


@inlined
def open_turn(battle: Battle) -> None:
    """Set each aircraft's speed limit and points, and who owes an order. Engine damage applies from here."""
    battle.awaiting = 0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.top_speed = aircraft.card.top_speed * aircraft.engine_quarters // ENGINE_QUARTERS
        aircraft.points = aircraft.top_speed + aircraft.crew_card.skill
        aircraft.in_zone = in_play(aircraft) and inside_zone(battle, aircraft)
        if needs_order(aircraft) and battle.reason == EndReason.UNDECIDED:
            battle.awaiting |= 1 << index


@compiled
def apply_jitter(battle: Battle, jitter_cm: int) -> None:
    """Move each aircraft's start by up to the scenario's jitter."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.x_cm += roll_die(aircraft.turn.dice, 2 * jitter_cm + 1) - jitter_cm - 1
        aircraft.y_cm += roll_die(aircraft.turn.dice, 2 * jitter_cm + 1) - jitter_cm - 1


@compiled
def start_battle(battle: Battle, start: Battle, secret: DiceSecret, log: EventLog) -> None:
    """Begin a match from a scenario's starting position. Set-up is turn 0."""
    copy_battle(battle, start)
    copy_record(battle.secret, secret)
    battle.event_count, battle.impulse = 0, AFTER_MOVEMENT
    seed_turn_dice(battle)
    apply_jitter(battle, battle.options.jitter_cm)
    spot(battle, log)
    update_scores(battle)
    battle.turn = 1
    open_turn(battle)
