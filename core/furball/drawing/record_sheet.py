"""Draws the heading, the record sheet and the table of contacts, in lines that fit a narrow panel."""

import math

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from furball.drawing.symbols import ARROWS, CAUTION, DANGER, DEGREES_PER_FACING, FAINT, GOOD, team_colours
from furball.limits import CM_PER_LEVEL, CM_PER_M, FACINGS
from furball.narration import command_words
from furball.text import printable
from furball.view import AircraftView, CommandView, GroundView, MissileView, View

BAR_CELLS = 10
NAME_CELLS = 10
CARD_CELLS = 8
M_PER_LEVEL = CM_PER_LEVEL // CM_PER_M
ENGINE_QUARTERS = 4

Unit = AircraftView | GroundView | MissileView


def draw_heading(view: View) -> Text:
    """The scenario, the turn and the teams' control points."""
    turn = f"ended on turn {view.turn - 1}" if view.reason else f"turn {view.turn}/{view.turn_limit}"
    text = Text.assemble((printable(view.scenario), "bold"), f"  {turn}")
    return Text.assemble(text, "  ", draw_standings(view)) if view.zone else text


def draw_standings(view: View) -> Text:
    """The teams' control points, and who is out, as in "points: blue 3, red 7  out: green"."""
    groups: dict[str, list[Text]] = {"points": [], "out": []}
    for name, colour in team_colours(view).items():
        team = view.teams[name]
        words = name if team.out else f"{name} {team.control_points}"
        groups["out" if team.out else "points"].append(Text(printable(words), colour))
    return Text("  ").join(
        Text.assemble(f"{label}: ", Text(", ").join(teams)) for label, teams in groups.items() if teams
    )


def draw_sheet(view: View, seat: str) -> Text:
    """One aircraft's record sheet, as far as the view knows it."""
    one = view.aircraft[seat]
    card = view.cards.aircraft[one.card]
    lines = [
        Text.assemble(
            (printable(seat), f"bold {team_colours(view)[one.team]}"),
            printable(f" {card.name or one.card}, {one.crew}"),
        ),
        Text.assemble("hp ", _hp_bar(one.hp, card.hp), f" {max(one.hp, 0)}/{card.hp}", _crew(view, one)),
        Text(f"level {one.level}  speed {one.speed}  heading {one.facing * DEGREES_PER_FACING:03}"),
    ]
    if stores := _stores(one):
        lines.append(Text(stores))
    if view.zone and not one.lost:
        band = f"levels {view.zone.floor}-{view.zone.ceiling}"
        hour, distance_m = bearing(one, view.zone.x_m, view.zone.y_m)
        outside = Text(f"zone {hour}h {distance_m} m, {band}")
        lines.append(Text(f"in the zone, {band}", GOOD) if one.in_zone else outside)
    return Text("\n").join(lines + _conditions(view, seat))


def draw_contacts(view: View) -> Text:
    """Every other unit still in play: missiles, then enemies, then friends, the nearest first.

    From a seat, each has its clock bearing, its distance on the plot and its levels above or below.
    A ground unit has its card in place of a height and a speed.
    """
    me = view.me if view.seat else None
    units = _contacts(view, me)
    width = min(max((cell_len(printable(name)) for name in units), default=0), NAME_CELLS) + 2
    header = "clock   dist   up" if me else " level"
    lines = [Text(f"{'':{width}}{header} spd  hp", FAINT)] if units else []
    colours = team_colours(view)
    for name, unit in units.items():
        label = set_cell_size(f"{_mark(unit)} {printable(name)}", width)
        lines.append(
            Text.assemble((label, colours[unit.team]), _bearing_columns(me, unit), _status_columns(me, unit))
        )
        if isinstance(unit, AircraftView) and (state := _state(unit)):
            lines.append(Text(f"  {state}", CAUTION))
        elif isinstance(unit, GroundView) and unit.full_cover:
            lines.append(Text("  in full cover", FAINT))
        if isinstance(unit, AircraftView) and unit.command:
            lines.append(Text.assemble("  ", _command(unit.command)))
    if me and (unseen := _unseen_aircraft(view)):
        lines.append(Text(f"{unseen} enemy aircraft not yet spotted", FAINT))
    return Text("\n").join(lines)


def bearing(me: AircraftView, x_m: float, y_m: float) -> tuple[int, int]:
    """The clock hour off the nose, and the distance over the ground in metres."""
    east, north = x_m - me.x_m, y_m - me.y_m
    hour = round(math.degrees(math.atan2(east, north)) / DEGREES_PER_FACING - me.facing) % FACINGS
    return hour or FACINGS, round(math.hypot(east, north))


def _contacts(view: View, me: AircraftView | None) -> dict[str, Unit]:
    units: dict[str, Unit] = {
        seat: one for seat, one in view.aircraft.items() if one is not me and not one.lost
    }
    units |= {name: one for name, one in view.ground.items() if not one.lost}
    units |= view.missiles

    def sort_key(name: str) -> tuple[bool, bool, int]:
        unit = units[name]
        chasing = isinstance(unit, MissileView) and unit.target == view.seat
        return not chasing, unit.team == view.team, bearing(me, unit.x_m, unit.y_m)[1] if me else 0

    return {name: units[name] for name in sorted(units, key=sort_key)}


def _unseen_aircraft(view: View) -> int:
    in_play = {name: team for name, team in view.teams.items() if not team.out and name != view.team}
    seen = sum(one.team in in_play for one in view.aircraft.values())
    return sum(team.aircraft_count for team in in_play.values()) - seen


def _mark(unit: Unit) -> str:
    if isinstance(unit, AircraftView):
        return "◆" if unit.objective else ARROWS[unit.facing]
    return "*" if isinstance(unit, MissileView) else "◆" if unit.objective else "■"


def _bearing_columns(me: AircraftView | None, unit: Unit) -> str:
    if me is None:
        return " "
    hour, distance_m = bearing(me, unit.x_m, unit.y_m)
    return f"{hour:4}h {distance_m:5}m"


def _status_columns(me: AircraftView | None, unit: Unit) -> str:
    if isinstance(unit, GroundView):
        return f" {set_cell_size(printable(unit.card), CARD_CELLS)}{unit.hp:4}"
    level = unit.level if isinstance(unit, AircraftView) else round(unit.altitude_m / M_PER_LEVEL)
    height = str(level) if me is None else f"{level - me.level:+}" if level != me.level else "0"
    return f"{height:>5}" + (f"{unit.speed:4}{unit.hp:4}" if isinstance(unit, AircraftView) else "")


def _state(one: AircraftView) -> str:
    states = {"stalled": one.stalled, "blacked out": one.blacked_out, "engine stalled": one.engine_stalled}
    return ", ".join(name for name, holds in states.items() if holds)


def _command(command: CommandView) -> Text:
    words = f"radio: {command_words(command.kind, command.target)}"
    return Text(f"{words}, unable", CAUTION) if command.unable else Text(words)


def _hp_bar(hp: int, full_hp: int) -> Text:
    filled = math.ceil(BAR_CELLS * max(hp, 0) / full_hp)
    return Text.assemble(
        ("█" * filled, GOOD if 2 * hp > full_hp else DANGER), ("░" * (BAR_CELLS - filled), FAINT)
    )


def _crew(view: View, one: AircraftView) -> str:
    if not one.crew_hp:
        return ""
    if len(one.crew_hp) > 1:
        return f"  crew {sum(hp > 0 for hp in one.crew_hp)}/{len(one.crew_hp)}"
    return f"  pilot {max(one.crew_hp[0], 0)}/{view.cards.crew[one.crew].hp}"


def _stores(one: AircraftView) -> str:
    stores = ["rounds " + "/".join(map(str, one.rounds))] if one.rounds else []
    stores += [f"{printable(kind)} {count}" for kind, count in (one.missiles or {}).items()]
    if one.flares:
        stores.append(f"flares {one.flares}")
    return "  ".join(stores)


def _conditions(view: View, seat: str) -> list[Text]:
    one = view.aircraft[seat]
    if one.lost:
        return [
            Text(f"LOST: {printable(one.lost).replace('-', ' ')}{', burning' if one.burning else ''}", DANGER)
        ]
    lines = [
        Text(f"MISSILE {printable(name)}: {view.cards.missiles[it.card].seeker}", DANGER)
        for name, it in view.missiles.items()
        if it.target == seat
    ]
    if state := _state(one):
        turns = one.fall_turns or one.blackout_turns
        lines.append(Text(state.upper() + (f", turns left: {turns}" if turns else ""), DANGER))
    if one.engine_quarters < ENGINE_QUARTERS:
        lines.append(Text(f"engine at {one.engine_quarters}/4: top speed {one.top_speed}", CAUTION))
    if one.command:
        lines.append(_command(one.command))
    if one.edge_over:
        lines.append(Text(f"has the edge on {printable(one.edge_over)}", GOOD))
    if rivals := [name for name, it in view.aircraft.items() if it.edge_over == seat]:
        lines.append(Text(printable(f"edge lost to {', '.join(rivals)}"), CAUTION))
    return lines
