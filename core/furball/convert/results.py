"""The records of an order's preview and of a finished battle, as plain data."""

from typing import Any

from furball.convert.events import flown_path
from furball.convert.fields import AIRCRAFT, TEAM
from furball.convert.rows import RecordReader, memory_of
from furball.convert.unit_index import UnitIndex
from furball.convert.views import AIRCRAFT_AT, AIRCRAFT_BYTES, BATTLE, CREW, CREW_AT, TEAMS_AT
from furball.convert.words import words
from furball.events import Waypoint
from furball.order import Preview
from furball.result import Result
from furball.rules.codes import NONE, Reason
from furball.rules.entries import Forecast
from furball.rules.gees import MILLI
from furball.rules.rolls import D20

FORECAST = RecordReader(Forecast)


def read_preview(forecasts: Any, flown: memoryview, seat: int) -> Preview:
    forecast = FORECAST.read(memory_of(forecasts))
    return Preview(
        path=[
            Waypoint(x_m, y_m, int(level), int(facing)) for x_m, y_m, level, facing in flown_path(flown, seat)
        ],
        speed=forecast.speed,
        mph=forecast.mph,
        gees=forecast.milligees / MILLI,
        strain=forecast.strain,
        blackout_chance=forecast.blackout_faces / D20,
        damage_rolls=forecast.damage_rolls,
        maneuver_chance=forecast.maneuver_faces / D20,
        stalls=forecast.stalls,
        crashes=forecast.crashes,
        leaves_arena=forecast.leaves_arena,
        ends_in_zone=forecast.ends_in_zone,
    )


def read_result(memory: memoryview, units: UnitIndex) -> Result | None:
    battle = BATTLE.read(memory)
    if battle.reason == Reason.UNDECIDED:
        return None
    teams = TEAM.reader.read_array(memory, TEAMS_AT, battle.team_count)
    return Result(
        winner=None if battle.winner == NONE else units.teams[battle.winner],
        reason=words(Reason)[battle.reason],
        turns=battle.turn - 1,
        scores={name: team.score for name, team in zip(units.teams, teams, strict=True)},
        fates={
            seat: _fates(memory, AIRCRAFT_AT + index * AIRCRAFT_BYTES)
            for index, seat in enumerate(units.seats)
        },
    )


def _fates(memory: memoryview, at: int) -> list[str]:
    aircraft = AIRCRAFT.reader.read(memory, at)
    return [
        _fate(aircraft, member) for member in CREW.read_array(memory, at + CREW_AT, aircraft.card_crew_count)
    ]


def _fate(aircraft: Any, member: Any) -> str:
    if member.hp == 0:
        return "killed"
    if not member.aboard:
        return "bailed-out"
    if aircraft.level == 0:
        return "survived-crash"
    return "wounded" if member.hp < aircraft.crew_card_hp else "unhurt"
