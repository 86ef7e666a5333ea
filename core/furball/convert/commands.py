"""Commands to their records, and the messages for illegal ones."""

from typing import Any

from furball.command import Command
from furball.convert.record_bytes import RecordReader
from furball.convert.unit_index import UnitIndex
from furball.errors import IllegalCommand
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.enums import NONE, CommandKind, code_of
from furball.view import CommandView

COMMAND = RecordReader(state.Command)
_AIRCRAFT = RecordReader(state.Aircraft)
_FIRST_COMMAND_AT = RecordReader(state.Battle).offset_of("aircraft") + _AIRCRAFT.offset_of("command")
_TURN_COLUMN = COMMAND.columns.index("turn")


def wingmen_of(leader: str, command: Command, battle: Any, units: UnitIndex) -> list[str]:
    """Return the seats that a command goes to, or raise IllegalCommand. It reveals nothing of the enemy."""
    team, lost = units.team_of[leader], battle["aircraft"]["lost"]
    teammates = [seat for seat in units.seats if units.team_of[seat] == team and seat != leader]
    flying = [seat for seat in teammates if not lost[units.seat_indices[seat]]]
    if lost[units.seat_indices[leader]]:
        raise IllegalCommand(f"{leader} is lost, and can give no command")
    if not flying:
        raise IllegalCommand(f"{leader} has no teammate in the fight")
    if command.to is not None and command.to not in flying:
        problem = "is lost" if command.to in teammates else f"is not a teammate of {leader}"
        raise IllegalCommand(f"{command.to!r} {problem}: the choices are {', '.join(flying)}")
    _check_target(command, team, units)
    return flying if command.to is None else [command.to]


def _check_target(command: Command, team: str, units: UnitIndex) -> None:
    if command.kind != "attack":
        if command.target is not None:
            raise IllegalCommand(f"only attack takes a target, and the command is {command.kind}")
    elif command.target is None:
        raise IllegalCommand("attack needs a target: an enemy aircraft or ground unit")
    elif (units.team_of | units.ground_team_of).get(command.target, team) == team:
        raise IllegalCommand(f"the target {command.target!r} is not an enemy aircraft or ground unit")


def target_number(target: str | None, units: UnitIndex) -> int:
    """Return the unit number of a command's target, or NONE."""
    if target is None:
        return NONE
    is_ground = target in units.ground_indices
    return MAX_AIRCRAFT + units.ground_indices[target] if is_ground else units.seat_index(target)


def unit_id(number: int, units: UnitIndex) -> str:
    """Return the id of the aircraft or ground unit that has this number."""
    return units.seats[number] if number < MAX_AIRCRAFT else list(units.ground_indices)[number - MAX_AIRCRAFT]


def command_values(command: CommandView, units: UnitIndex) -> tuple[int, int, int, int]:
    """Return the values of a `state.Command`, in its order."""
    kind, leader = code_of(CommandKind, command.kind), units.seat_index(command.leader)
    return kind, leader, target_number(command.target, units), command.turn


def seats_commanded_in(turn: int, memory: memoryview, units: UnitIndex) -> list[str]:
    """Return the seats of a battle whose command was given in `turn`, from 1."""
    return [
        seat
        for seat, index in units.seat_indices.items()
        if COMMAND.unpack(memory, _FIRST_COMMAND_AT + index * _AIRCRAFT.size)[_TURN_COLUMN] == turn
    ]
