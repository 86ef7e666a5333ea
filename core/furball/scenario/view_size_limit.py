"""The check that every view of a scenario fits in one protocol frame."""

import msgspec

from furball.scenario.errors import ScenarioFieldError
from furball.scenario.model import AircraftEntry, Scenario
from furball.view import AircraftView, GroundView, MissileView, TeamView, View

MAX_VIEW_BYTES = 57 * 1024  # leaves 3 KiB of a frame for the envelope and a pending order
FIELD_BYTES = 10  # punctuation and a value, on average at their longest
NUMBER_BYTES = 7  # one item of a list
GUNNERY_BYTES = 256  # its figures come from the rules, which a check must not load
SUFFIX_BYTES = len("-16-m1000")


def check_view_size(scenario: Scenario) -> None:
    if (size := largest_view_bytes(scenario)) > MAX_VIEW_BYTES:
        cause = f"a view of it could take {size} bytes, {MAX_VIEW_BYTES} allowed"
        raise ScenarioFieldError(
            (), f"{cause}; use shorter team names and card ids, fewer cards or fewer missiles"
        )


def largest_view_bytes(scenario: Scenario) -> int:
    """Return an upper bound on a view's size in JSON, with everything seen and every missile in flight."""
    name = max(_bytes(team.name) for team in scenario.teams) + SUFFIX_BYTES
    size = _fields(View) + GUNNERY_BYTES + _bytes([scenario.name, scenario.zone, scenario.cards]) + 3 * name
    for team in scenario.teams:
        size += _fields(TeamView) + name
        size += sum(entry.count * _aircraft_bytes(scenario, entry, name) for entry in team.aircraft)
        size += sum(one.count * (_fields(GroundView) + 2 * name + _bytes(one.card)) for one in team.ground)
    return size


def _aircraft_bytes(scenario: Scenario, entry: AircraftEntry, name: int) -> int:
    # An aircraft and a missile each hold a team's name four times at most.
    card = scenario.cards.aircraft[entry.card]
    own = _fields(AircraftView) + 4 * name + _bytes([entry.card, entry.crew, card.missiles])
    lists = NUMBER_BYTES * (len(card.guns) + 2 * card.crew)
    missiles = (
        count * (_fields(MissileView) + 4 * name + _bytes(one)) for one, count in card.missiles.items()
    )
    return own + lists + sum(missiles)


def _fields(kind: type[msgspec.Struct]) -> int:
    # Commands are not counted, or a stored scenario near the limit would no longer load.
    return sum(len(name) + FIELD_BYTES for name in kind.__struct_fields__ if name != "command")


def _bytes(value: object) -> int:
    return len(msgspec.json.encode(value))
