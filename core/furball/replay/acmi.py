"""A replay as Tacview's ACMI 2.2 text: https://www.tacview.net/documentation/acmi/"""

import math
from collections.abc import Iterator
from itertools import pairwise

from furball.drawing.symbols import DEGREES_PER_FACING, TEAM_COLOURS, team_colours
from furball.events import Event
from furball.limits import IMPULSES
from furball.narration import describe_event, describe_result, is_routine
from furball.replay.interpolate import M_PER_LEVEL, view_at_impulse
from furball.replay.reader import Replay
from furball.text import printable
from furball.view import AircraftView, GroundView, MissileView, View

TURN_SECONDS = 5
M_PER_DEGREE = 111_195  # the arena's centre is at 0° N, 0° E: open sea, and square degrees
REFERENCE_TIME = "2000-06-01T12:00:00Z"  # a match has no date, and Tacview lights the scene by the hour
COLOURS = {TEAM_COLOURS[name]: name.title() for name in ("blue", "red", "green")}
OTHER_COLOUR = "Violet"
LEFT_WHOLE = ("left-arena", "withdrawn")

Unit = AircraftView | GroundView | MissileView


def to_acmi(replay: Replay, team: str | None = None) -> str:
    """Return a replay as ACMI text, with a frame for every impulse."""
    views = replay.views(team)
    lines = ["FileType=text/acmi/tacview", "FileVersion=2.2", f"0,ReferenceTime={REFERENCE_TIME}"]
    lines += ["0,DataSource=Furball", f"0,Title={_text(views[0].scenario)}"]
    scene = _AcmiWriter(replay.credits())
    lines += scene.frame(0, views[0], [])
    for turn, (before, after) in enumerate(pairwise(views)):
        for impulse in range(1, IMPULSES + 1):
            view = after if impulse == IMPULSES else view_at_impulse(before, after, impulse)
            events = [event for event in after.events if min(max(event.impulse, 1), IMPULSES) == impulse]
            lines += scene.frame((turn + impulse / IMPULSES) * TURN_SECONDS, view, events)
    lines.append(f"0,Event=Bookmark|{_text(describe_result(replay.result))}")
    return "\n".join(lines) + "\n"


class _AcmiWriter:
    """Writes frames, and remembers which objects it has declared and where they last were."""

    def __init__(self, pilots: dict[str, str]) -> None:
        self._pilots = pilots
        self._ids: dict[str, str] = {}
        self._present: dict[str, Unit] = {}

    def frame(self, seconds: float, view: View, events: list[Event]) -> Iterator[str]:
        yield f"#{seconds:.1f}"
        units: dict[str, Unit] = {seat: one for seat, one in view.aircraft.items() if one.airborne}
        units |= {name: one for name, one in view.ground.items() if not one.lost} | view.missiles
        for name, unit in units.items():
            last = self._present.get(name)
            number = self._ids.setdefault(name, f"{len(self._ids) + 1:x}")
            if last is None:
                yield f"{number},T={_transform(unit, None)},{self._properties(view, name, unit)}"
            elif not isinstance(unit, GroundView):
                yield f"{number},T={_transform(unit, last)}"
        for event in events:
            if not is_routine(event):
                yield self._event(event)
        yield from (f"-{self._ids[name]}" for name in self._present if name not in units)
        self._present = units

    def _event(self, event: Event) -> str:
        words = _text(describe_event(event))
        if event.unit not in self._present:
            return f"0,Event=Message|{words}"
        kind = (
            "Message" if event.kind != "lost" else "LeftArea" if event.detail in LEFT_WHOLE else "Destroyed"
        )
        return f"0,Event={kind}|{self._ids[event.unit]}|{words}"

    def _properties(self, view: View, name: str, unit: Unit) -> str:
        properties = {
            "Coalition": unit.team,
            "Color": COLOURS.get(team_colours(view)[unit.team], OTHER_COLOUR),
        }
        if isinstance(unit, AircraftView):
            card = view.cards.aircraft[unit.card]
            kind = "Air+Rotorcraft" if card.silhouette == "helicopter" else "Air+FixedWing"
            pilot = self._pilots.get(name) or name
            properties |= {"Type": kind, "Name": card.name or unit.card, "CallSign": name, "Pilot": pilot}
        elif isinstance(unit, GroundView):
            ground = view.cards.ground[unit.card]
            kind = "Ground+AntiAircraft" if ground.guns else "Ground+Vehicle"
            properties |= {"Type": kind, "Name": ground.name or unit.card, "CallSign": name}
        else:
            properties |= {"Type": "Weapon+Missile", "Name": unit.card}
            if unit.launcher in self._ids:
                properties["Parent"] = self._ids[unit.launcher]
        return ",".join(f"{key}={_text(value)}" for key, value in properties.items())


def _transform(unit: Unit, last: Unit | None) -> str:
    """Return a unit's position in ACMI's flat-world notation. An aircraft's includes its attitude."""
    place = f"{unit.x_m / M_PER_DEGREE:.7f}|{unit.y_m / M_PER_DEGREE:.7f}|{_altitude_m(unit):.1f}"
    native = f"{unit.x_m:.2f}|{unit.y_m:.2f}"
    if not isinstance(unit, AircraftView):
        return f"{place}|{native}"
    pitch = 0.0
    if last is not None:
        run_m = math.hypot(unit.x_m - last.x_m, unit.y_m - last.y_m)
        pitch = math.degrees(math.atan2(_altitude_m(unit) - _altitude_m(last), run_m))
    heading = unit.facing * DEGREES_PER_FACING
    return f"{place}|0|{pitch:.1f}|{heading}|{native}|{heading}"


def _altitude_m(unit: Unit) -> float:
    if isinstance(unit, AircraftView):
        return unit.level * M_PER_LEVEL
    return unit.altitude_m if isinstance(unit, MissileView) else 0


def _text(text: str) -> str:
    """Escape text for ACMI. It has no escape for a backslash or a bar, so those are replaced."""
    return printable(text).replace("\\", "/").replace("|", "/").replace(",", "\\,")
