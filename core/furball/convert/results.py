"""The records of an order's preview and of a finished battle, as plain data."""

from typing import Any

from furball.convert.fields import AIRCRAFT, TEAM
from furball.convert.record_bytes import RecordReader, memory_of
from furball.convert.unit_index import UnitIndex
from furball.events import Waypoint
from furball.limits import CM_PER_M
from furball.order import Preview
from furball.result import Result
from furball.rules import state
from furball.rules.dice_rolls import D20
from furball.rules.entry_points import PreviewRecord
from furball.rules.enums import NONE, EndReason, words
from furball.rules.g_forces import MILLI

BATTLE = RecordReader(state.Battle, until="options")
PREVIEW, CREW = RecordReader(PreviewRecord), RecordReader(state.CrewMember)
TEAMS_AT, AIRCRAFT_AT = BATTLE.offset_of("teams"), BATTLE.offset_of("aircraft")
AIRCRAFT_BYTES, CREW_AT = AIRCRAFT.reader.size, AIRCRAFT.reader.offset_of("crew")


def read_preview(previews: Any, flown: Any, seat: int) -> Preview:
    preview = PREVIEW.read(memory_of(previews))
    turn = flown["aircraft"]["turn"][0, seat]
    path = turn["path"][: turn["path_length"]].tolist()
    return Preview(
        path=[
            Waypoint(x_cm / CM_PER_M, y_cm / CM_PER_M, level, facing) for x_cm, y_cm, level, facing, _ in path
        ],
        speed=preview.speed,
        mph=preview.mph,
        gees=preview.milligees / MILLI,
        strain=preview.strain,
        blackout_chance=preview.blackout_faces / D20,
        damage_rolls=preview.damage_rolls,
        maneuver_chance=preview.maneuver_faces / D20,
        stalls=preview.stalls,
        crashes=preview.crashes,
        leaves_arena=preview.leaves_arena,
        ends_in_zone=preview.ends_in_zone,
    )


def read_result(memory: memoryview, units: UnitIndex) -> Result | None:
    battle = BATTLE.read(memory)
    if battle.reason == EndReason.UNDECIDED:
        return None
    teams = TEAM.reader.read_array(memory, TEAMS_AT, battle.team_count)
    return Result(
        winner=None if battle.winner == NONE else units.teams[battle.winner],
        reason=words(EndReason)[battle.reason],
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
