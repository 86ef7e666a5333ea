"""A view back as the censored record that it was made from."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec

from furball.convert.from_scenario import equip_aircraft, equip_ground, fill, new_battle
from furball.convert.orders import racks_of
from furball.convert.roster import SHARED_FIELDS, Roster
from furball.convert.words import code_of
from furball.errors import ScenarioError
from furball.limits import CM_PER_M, FACINGS, MAX_AIRCRAFT, MAX_GROUND_UNITS, MAX_MISSILES, MAX_TEAMS
from furball.plain import from_plain, to_plain
from furball.rules import state
from furball.rules.codes import ALL_TEAMS, NONE, Loss, Reason
from furball.rules.entries import censor_first, open_first
from furball.rules.gees import MILLI
from furball.rules.record import new_records
from furball.view import AircraftView, GroundView, MissileView, View

SAME_NAMED = (
    *("objective", "level", "speed", "pitch", "defensive", "hp", "engine_quarters", "engine_damage"),
    *("stalled", "engine_stalled", "burning", "airborne"),
)
CONVERTED = (
    "x_cm",
    "y_cm",
    "facing",
    "milligees",
    "blackout_turns",
    "fall_turns",
    "recovery_penalty",
    "flares",
)
MORE_CONVERTED = ("lost", "edge_over", "seen_by")
same_named = attrgetter(*SAME_NAMED)


class ViewReader:
    """Reads the views of one match. Cards are loaded once, so keep it from turn to turn."""

    def __init__(self, view: View) -> None:
        self._first, self._fixed = view, _fixed_part(view)
        self.roster = Roster.of_view(_checked(view))
        self._battles = new_battle(self.roster, view)
        self._battle = self._battles[0]
        self._aircraft = self._battle["aircraft"]
        self._changing = self._aircraft[[*SAME_NAMED, *CONVERTED, *MORE_CONVERTED]]
        self._equipped: dict[str, tuple[str, str]] = {}
        self._seen = new_records(state.Battle, 1)

    def __reduce__(self) -> tuple[object, ...]:
        """Its arrays share memory, which a plain copy would lose."""
        return type(self), (self._first,)

    def fits(self, view: View) -> bool:
        return _fixed_part(view) == self._fixed

    def read(self, view: View) -> Any:
        """An array of one censored battle, which the next call overwrites."""
        self._read_standing(view)
        self._aircraft["seen_by"] = self._battle["ground"]["seen_by"] = 0
        for seat, aircraft in view.aircraft.items():
            self._read_aircraft(seat, aircraft)
        for name, unit in view.ground.items():
            self._read_ground(name, unit)
        self._battle["missile_count"] = len(view.missiles)
        for index, (name, missile) in enumerate(view.missiles.items()):
            self._read_missile(self._battle["missiles"][index], name, missile)
        open_first(self._battles)
        censor_first(self._seen, self._battles, self.roster.team_index(view.team))
        return self._seen

    def _read_standing(self, view: View) -> None:
        reason = code_of(Reason, view.reason or "undecided")
        fill(self._battle, turn=view.turn, reason=reason, winner=self.roster.team_index(view.winner))
        for record, name in zip(self._battle["teams"], self.roster.teams, strict=False):
            team = view.teams[name]
            fill(record, has_objective=team.has_objective, out=team.out, control_points=team.control_points)

    def _read_aircraft(self, seat: str, aircraft: AircraftView) -> None:
        index = self.roster.seat_index(seat)
        if self._equipped.get(seat) != (aircraft.card, aircraft.crew):
            equip_aircraft(self._aircraft[index], self.roster, aircraft.card, aircraft.crew)
            self._equipped[seat] = (aircraft.card, aircraft.crew)
        self._changing[index] = (
            *same_named(aircraft),
            *(_cm(aircraft.x_m), _cm(aircraft.y_m), aircraft.facing % FACINGS, round(aircraft.gees * MILLI)),
            aircraft.blackout_turns or int(aircraft.blacked_out),
            *(aircraft.fall_turns or 0, aircraft.recovery_penalty or 0, aircraft.flares or 0),
            _loss(aircraft),
            self.roster.seat_indices.get(aircraft.edge_over or "", NONE),
            ALL_TEAMS,
        )
        if aircraft.missiles is not None:
            record = self._aircraft[index]
            _fill_column(record["guns"], "rounds", aircraft.rounds)
            _fill_column(record["racks"], "count", [count for _, count in sorted(aircraft.missiles.items())])
            _fill_column(record["crew"], "hp", aircraft.crew_hp)
            _fill_column(record["crew"], "aboard", aircraft.crew_aboard)

    def _read_ground(self, name: str, unit: GroundView) -> None:
        record = self._battle["ground"][self.roster.ground_indices[name]]
        equip_ground(record, self.roster, unit.card)
        fill(record, x_cm=_cm(unit.x_m), y_cm=_cm(unit.y_m), hp=unit.hp, lost=_loss(unit), seen_by=ALL_TEAMS)
        fill(record, objective=unit.objective, cover=unit.cover, full_cover=unit.full_cover)

    def _read_missile(self, record: Any, name: str, missile: MissileView) -> None:
        launcher = self.roster.seat_index(missile.launcher)
        fill(
            record, launcher=launcher, rack=racks_of(self._battles, launcher, self.roster).index(missile.card)
        )
        fill(record, launch_turn=int(name.rpartition("-m")[2]), target=self.roster.seat_index(missile.target))
        fill(record, x_cm=_cm(missile.x_m), y_cm=_cm(missile.y_m), altitude_cm=_cm(missile.altitude_m))
        record["fuel_turns"] = missile.fuel_turns


def _fixed_part(view: View) -> tuple[object, ...]:
    sizes = [(name, team.aircraft_count, team.ground_count) for name, team in view.teams.items()]
    return (view.scenario, sorted(sizes), *attrgetter(*SHARED_FIELDS)(view))


def _checked(view: View) -> View:
    """A view may come from the network or from a user's code, and the core checks no bounds."""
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


def _fill_column(records: Any, field: str, values: Sequence[int] | None) -> None:
    if values:
        records[field][: len(values)] = values


def _cm(metres: float) -> int:
    return round(metres * CM_PER_M)


def _loss(unit: AircraftView | GroundView) -> int:
    return code_of(Loss, unit.lost) if unit.lost else Loss.NOT_LOST.value
