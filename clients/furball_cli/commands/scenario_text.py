"""A scenario and its record sheets as plain text."""

from collections.abc import Iterator
from itertools import islice

from furball import Scenario
from furball.cards import AircraftCard, CrewCard, GroundCard, GunGroup, MissileCard
from furball.limits import FACINGS, MAX_STEPS
from furball.scenario.model import Team
from furball_cli.commands.speed_tables import SpeedRow, SpeedTable

CELL = 11
LEGEND = (
    "Each cell is the Gs pulled and the chance of a blackout, in level flight; - is too slow for that turn."
)


def scenario_lines(scenario: Scenario, sheets: list[SpeedTable]) -> Iterator[str]:
    yield from filter(None, [scenario.name, scenario.description])
    yield from _options(scenario)
    for team in scenario.teams:
        yield ""
        yield from _team(team)
    for sheet in sheets:
        yield ""
        yield from _sheet(scenario, sheet)
    yield LEGEND
    for name, card in scenario.cards.ground.items():
        yield ""
        yield from _ground(name, card)


def _options(scenario: Scenario) -> Iterator[str]:
    yield (
        f"{scenario.turn_limit} turns, arena radius {scenario.arena_radius_m} m, "
        f"visibility {scenario.visibility}, jitter {scenario.jitter_m} m, armour {scenario.speed_armour}"
    )
    if zone := scenario.zone:
        levels = f"levels {zone.floor} to {zone.ceiling}"
        yield f"Zone: {zone.radius_m} m around ({zone.x_m}, {zone.y_m}), {levels}"


def _team(team: Team) -> Iterator[str]:
    yield f"Team {team.name}"
    seats, ground = iter(team.seats), iter(team.ground_units)
    for entry in team.aircraft:
        start = f"({entry.x_m}, {entry.y_m}), level {entry.level}, facing {entry.facing}"
        role = ", objective" if entry.objective else ""
        yield f"  {_span(seats, entry.count)}: {entry.card} ({entry.crew}) at {start}{role}"
    for column in team.ground:
        start = f"({column.x_m}, {column.y_m}), cover {column.cover}"
        role = ", objective" if column.objective else ""
        yield f"  {_span(ground, column.count)}: {column.card} at {start}{role}"


def _span(ids: Iterator[str], count: int) -> str:
    first, *others = islice(ids, count)
    return f"{first} to {others[-1]}" if others else first


def _sheet(scenario: Scenario, sheet: SpeedTable) -> Iterator[str]:
    card = scenario.cards.aircraft[sheet.card]
    yield f"{card.name or sheet.card} ({sheet.crew}): {', '.join(sheet.seats)}"
    yield from _airframe(card, sheet.points)
    yield from _crew(card.crew, scenario.cards.crew[sheet.crew])
    yield from map(_guns, card.guns)
    for name, count in card.missiles.items():
        yield _missiles(name, count, scenario.cards.missiles[name])
    if card.flares:
        yield f"  Flares    {card.flares}"
    angles = (f"{steps * 360 // FACINGS} deg" for steps in range(1, MAX_STEPS + 1))
    yield "  speed   mph" + "".join(angle.rjust(CELL) for angle in angles)
    yield from map(_speed_row, sheet.speeds)


def _airframe(card: AircraftCard, points: int) -> Iterator[str]:
    ceiling = f"ceiling {card.ceiling}" if card.ceiling else "no ceiling"
    yield f"  Flight    speed {card.min_speed} to {card.top_speed}, {points} points a turn, {ceiling}"
    yield f"  Airframe  AC {card.armour_class}, {card.hp} hp, tech level {card.tech_level}"


def _crew(count: int, crew: CrewCard) -> Iterator[str]:
    scores = f"dexterity {crew.dexterity}, intelligence {crew.intelligence}, constitution {crew.constitution}"
    yield f"  Crew      {count} of {crew.hp} hp; {scores}"
    bonuses = f"skill {crew.skill}, pilot bonus +{crew.pilot_bonus}, attack bonus +{crew.attack_bonus}"
    yield f"            {bonuses}, {'' if crew.pilot_class else 'no '}Pilot class"


def _guns(group: GunGroup) -> str:
    mount = f"{group.arc[0]} to {group.arc[1]} o'clock" if group.arc else "fixed"
    name = f" ({group.name})" if group.name else ""
    return f"  Guns      {group.count} {group.calibre}, {group.rounds} rounds each, {mount}{name}"


def _missiles(name: str, count: int, card: MissileCard) -> str:
    reach = f"speed {card.speed} for {card.fuel_turns} turns, {card.min_range_m} to {card.max_range_m} m"
    return f"  Missiles  {count} {name}: {card.seeker}, {reach}, {card.damage_d6}d6, {card.evasion} to evade"


def _speed_row(row: SpeedRow) -> str:
    cells = {turn.steps: f"{turn.gees:.2f} {turn.blackout_chance:4.0%}" for turn in row.turns}
    turns = (cells.get(steps, "-").rjust(CELL) for steps in range(1, MAX_STEPS + 1))
    return f"  {row.speed:5} {row.mph:5}{''.join(turns)}"


def _ground(name: str, card: GroundCard) -> Iterator[str]:
    yield f"{card.name or name}: AC {card.armour_class}, {card.hp} hp"
    if guns := card.guns:
        yield f"  Guns      {guns.count} {guns.calibre}, attack bonus +{guns.attack_bonus}"
