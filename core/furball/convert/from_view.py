"""A view back as the censored record that it was made from."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec

from furball.convert.censored_battle import CensoredBattle
from furball.convert.commands import command_values
from furball.convert.fields import AIRCRAFT, GROUND, MISSILE, TEAM, TEAM_ONLY_NUMBERS
from furball.convert.from_scenario import equip_aircraft, equip_ground, new_battle, set_fields
from furball.convert.orders import racks_of
from furball.convert.unit_index import SCENARIO_FIELDS_IN_VIEW, UnitIndex
from furball.errors import ScenarioError, UnknownSeat
from furball.limits import MAX_AIRCRAFT, MAX_GROUND_UNITS, MAX_MISSILES, MAX_TEAMS
from furball.plain_data import from_plain, to_plain
from furball.rules import state
from furball.rules.entry_points import censor_first, open_first
from furball.rules.enums import ALL_TEAMS, EndReason, code_of
from furball.rules.record import new_records
from furball.view import AircraftView, MissileView, View

_scenario_fields = attrgetter(*SCENARIO_FIELDS_IN_VIEW)


class ViewReader:
    """Turns the views of one match into records. It loads the cards once, so keep it from turn to turn."""

    def __init__(self, view: View) -> None:
        self._first, self._constant = view, _constant_part(view)
        self.units = UnitIndex.of_view(_checked(view))
        self._battles = new_battle(self.units, view)
        self._battle = self._battles[0]
        self._aircraft = self._battle["aircraft"]
        self._commands = self._aircraft["command"]
        self._aircraft_columns: Any = None  # those that `_read_aircraft` sets, all in one assignment
        self._equipped: dict[str, tuple[str, str]] = {}
        self._seen = new_records(state.Battle, 1)

    def __reduce__(self) -> tuple[object, ...]:
        # Its arrays share memory, which a plain copy would lose.
        return type(self), (self._first,)

    def fits(self, view: View) -> bool:
        """Say whether a view has the same scenario, teams and cards as the first."""
        return _constant_part(view) == self._constant

    def read(self, view: View) -> Any:
        """Return an array of one censored battle, which the next call overwrites."""
        battle, units = self._battle, self.units
        reason = code_of(EndReason, view.reason or "undecided")
        set_fields(battle, turn=view.turn, reason=reason, winner=units.team_index(view.winner))
        for record, name in zip(battle["teams"], units.teams, strict=False):
            set_fields(record, TEAM.to_record(view.teams[name], units))
        self._aircraft["seen_by"] = battle["ground"]["seen_by"] = 0
        for seat, aircraft in view.aircraft.items():
            self._read_aircraft(seat, aircraft)
        for name, unit in view.ground.items():
            record = battle["ground"][units.ground_indices[name]]
            equip_ground(record, units, unit.card)
            set_fields(record, GROUND.to_record(unit, units), seen_by=ALL_TEAMS)
        battle["missile_count"] = len(view.missiles)
        for index, (name, missile) in enumerate(view.missiles.items()):
            self._read_missile(battle["missiles"][index], name, missile)
        open_first(self._battles)
        censor_first(self._seen, self._battles, units.team_index(view.team))
        return self._seen

    def _read_aircraft(self, seat: str, aircraft: AircraftView) -> None:
        index = self.units.seat_index(seat)
        if self._equipped.get(seat) != (aircraft.card, aircraft.crew):
            equip_aircraft(self._aircraft[index], self.units, aircraft.card, aircraft.crew)
            self._equipped[seat] = (aircraft.card, aircraft.crew)
        values = AIRCRAFT.to_record(aircraft, self.units)
        values["seen_by"] = ALL_TEAMS
        for name in (
            "flares",
            *TEAM_ONLY_NUMBERS,
        ):  # if one is hidden, a public field may give it
            values[name] = getattr(aircraft, name) or values.get(name, 0)
        if self._aircraft_columns is None:
            self._aircraft_columns = self._aircraft[list(values)]
        self._aircraft_columns[index] = tuple(values.values())
        self._commands[index] = command_values(aircraft.command, self.units) if aircraft.command else 0
        if aircraft.missiles is not None:
            record = self._aircraft[index]
            _set_column(record["guns"], "rounds", aircraft.rounds)
            _set_column(record["racks"], "count", [count for _, count in sorted(aircraft.missiles.items())])
            _set_column(record["crew"], "hp", aircraft.crew_hp)
            _set_column(record["crew"], "aboard", aircraft.crew_aboard)

    def _read_missile(self, record: Any, name: str, missile: MissileView) -> None:
        values = MISSILE.to_record(missile, self.units)
        rack = racks_of(self._battles, values["launcher"], self.units).index(missile.card)
        set_fields(record, values, rack=rack, launch_turn=int(name.rpartition("-m")[2]))


class SeatReader:
    """Turns a seat's views into censored battles. They may be of one match after another."""

    def __init__(self) -> None:
        self._reader: ViewReader | None = None

    def read(self, view: View) -> CensoredBattle:
        if view.seat is None:
            raise UnknownSeat("a spectator's view has no aircraft to fly")
        if self._reader is None or not self._reader.fits(view):
            self._reader = ViewReader(view)
        units = self._reader.units
        return CensoredBattle(self._reader.read(view), units, units.seat_index(view.seat), view.turn)


def _constant_part(view: View) -> tuple[object, ...]:
    sizes = [(name, team.aircraft_count, team.ground_count) for name, team in view.teams.items()]
    return (view.scenario, sorted(sizes), *_scenario_fields(view))


def _checked(view: View) -> View:
    """Check a view's types and sizes. It may come from anywhere, and the rules check no bounds."""
    try:
        from_plain(to_plain(view), View)
    except msgspec.ValidationError as error:
        raise ScenarioError(f"malformed view: {error}") from error
    teams = view.teams.values()
    if (
        len(teams) > MAX_TEAMS
        or sum(team.aircraft_count for team in teams) > MAX_AIRCRAFT
        or sum(team.ground_count for team in teams) > MAX_GROUND_UNITS
        or len(view.missiles) > MAX_MISSILES
    ):
        raise ScenarioError("malformed view: it has more teams or units than a match can")
    return view


def _set_column(records: Any, field: str, values: Sequence[int] | None) -> None:
    if values:
        records[field][: len(values)] = values
