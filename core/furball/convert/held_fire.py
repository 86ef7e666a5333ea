"""The records of weapons that held their fire, as events."""

from typing import Any

from furball.convert.unit_index import UnitIndex
from furball.events import Event
from furball.limits import CM_PER_M
from furball.rules.enums import NONE, words
from furball.rules.event_log import AFTER_MOVEMENT
from furball.rules.held_fire import FIXED_GUNS, GUNNERS, MISSILE, STRAFE, HoldReason

KINDS = {FIXED_GUNS: "guns-held", GUNNERS: "guns-held", MISSILE: "missile-held", STRAFE: "strafe-held"}
REASONS = words(HoldReason)


def read_held_fire(records: Any, seat: str, units: UnitIndex) -> list[Event]:
    return [
        Event(
            kind=KINDS[weapon],
            impulse=AFTER_MOVEMENT,
            unit=seat,
            target=units.unit_ids.get(target),
            crew_member=None if battery == NONE else battery + 1,
            amount=None if target == NONE else -(-range_cm // CM_PER_M),  # up, so that it is past the limit
            detail=REASONS[reason],
        )
        for weapon, (reason, target, range_cm, battery) in enumerate(records.tolist())
        if reason != HoldReason.NOT_HELD
    ]
