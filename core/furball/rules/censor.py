"""Rule 10.5: the one place where facts are hidden. Views, observations and built-in pilots all start here.

A censored record is a playable battle: what is hidden is replaced by a plain guess.
"""

from furball.jit import clear_record, compiled, copy_bytes, copy_record, inlined
from furball.rules.enums import ALL_TEAMS, NONE, LossCause
from furball.rules.record import offset_of
from furball.rules.setup import copy_all_but_aircraft
from furball.rules.state import Aircraft, Battle, Team, Unit
from furball.rules.unit_condition import is_falling

GUESSED_TURNS = 3  # left of a blackout or a fall
LASTING_BYTES = offset_of(Aircraft, "turn")  # that is its last field, and is always cleared


@compiled
def required_teams(battle: Battle, team: int) -> int:
    """Return a bit for each team that must see a thing for it to be shown. A spectator is team NONE."""
    return (1 << battle.team_count) - 1 if team == NONE else 1 << team


@compiled
def hide_unit(unit: Unit, team: Team) -> None:
    """Clear all but a unit's number and team. It counts as an objective if its team has any."""
    number, team_index = unit.number, unit.team
    clear_record(unit)
    unit.number, unit.team, unit.lost, unit.objective = (
        number,
        team_index,
        LossCause.UNSEEN,
        team.has_objective,
    )


@inlined
def guess_secrets(aircraft: Aircraft) -> None:
    """Replace what only its own team knows: it is taken to be unwounded, fully armed and uncommanded."""
    clear_record(aircraft.command)
    for index in range(aircraft.card.gun_group_count):
        aircraft.guns[index].rounds = aircraft.guns[index].full_rounds
    for index in range(aircraft.card.rack_count):
        aircraft.racks[index].count = aircraft.racks[index].full_count
    for index in range(aircraft.card.crew_count):
        aircraft.crew[index].hp, aircraft.crew[index].aboard = aircraft.crew_card.hp, True
    aircraft.flares, aircraft.recovery_penalty = aircraft.card.flares, 0
    aircraft.blackout_turns = GUESSED_TURNS if aircraft.blackout_turns > 0 else 0
    aircraft.fall_turns = GUESSED_TURNS if is_falling(aircraft) else 0


@inlined
def hide_aircraft(battle: Battle, team: int, needed: int) -> None:
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.seen_by & needed != needed:
            hide_unit(aircraft, battle.teams[aircraft.team])
            aircraft.edge_over = NONE
            battle.awaiting &= ~(1 << index)
            continue
        # Who else has spotted it is not known, so everyone is taken to have.
        aircraft.seen_by = aircraft.seen_before = ALL_TEAMS
        clear_record(aircraft.turn)
        if aircraft.team != team:
            guess_secrets(aircraft)
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.edge_over != NONE and battle.aircraft[aircraft.edge_over].lost == LossCause.UNSEEN:
            aircraft.edge_over = NONE


@inlined
def hide_ground(battle: Battle, needed: int) -> None:
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if unit.seen_by & needed != needed:
            hide_unit(unit, battle.teams[unit.team])
        else:
            unit.seen_by = unit.seen_before = ALL_TEAMS
            clear_record(unit.turn)


@inlined
def hide_missiles(battle: Battle) -> None:
    """Remove the missiles whose targets are unspotted, since they would point to them."""
    kept = 0
    for index in range(battle.missile_count):
        if battle.aircraft[battle.missiles[index].target].lost != LossCause.UNSEEN:
            if kept != index:
                copy_record(battle.missiles[kept], battle.missiles[index])
            kept += 1
    battle.missile_count = kept


@compiled
def censor(seen: Battle, battle: Battle, team: int) -> None:
    """Make `seen` the battle as `team` knows it."""
    copy_all_but_aircraft(seen, battle)
    for index in range(battle.aircraft_count):
        copy_bytes(seen.aircraft[index], battle.aircraft[index], LASTING_BYTES)
    clear_record(seen.secret)
    seen.options.jitter_cm = 0
    for index in range(seen.team_count):
        clear_record(seen.teams[index].dice)
        seen.teams[index].score = 0  # it counts unspotted aircraft
    hide_aircraft(seen, team, required_teams(seen, team))
    hide_ground(seen, required_teams(seen, team))
    hide_missiles(seen)
