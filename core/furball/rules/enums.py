"""The enums that records hold. In views and events, a member is its name in lower case, with hyphens."""

from enum import IntEnum, auto
from functools import cache

NONE = -1  # no unit, team, rack or amount
PILOT = 0  # the pilot's place among the crew
FIXED_BATTERY = 0  # flexible battery n is manned by the crew member in place n
ALL_TEAMS = 0b1111


@cache
def words(enum: type[IntEnum]) -> dict[int, str]:
    """Return the word for each of an enum's values."""
    return {member.value: member.name.lower().replace("_", "-") for member in enum}


def code_of(enum: type[IntEnum], word: str) -> int:
    """Return the value of the member that a word names."""
    return enum[word.upper().replace("-", "_")].value


class Difficulty(IntEnum):
    EASY = 0
    AVERAGE = 1
    DIFFICULT = 2
    FORMIDABLE = 3
    IMPOSSIBLE = 4
    HOPELESS = 5


class RollOutcome(IntEnum):
    UNTESTED = 0
    SUCCESS = 1
    FAILURE = 2
    CATASTROPHE = 3


class Calibre(IntEnum):
    RIFLE = 0
    HEAVY = 1
    CANNON = 2
    HEAVY_CANNON = 3


class Pitch(IntEnum):
    DIVING = -1
    LEVEL = 0
    CLIMBING = 1


class LossCause(IntEnum):
    NOT_LOST = 0
    DESTROYED = auto()
    ENGINE_DEAD = auto()
    PILOT_KILLED = auto()
    CRASHED = auto()
    ABANDONED = auto()
    LEFT_ARENA = auto()
    WITHDRAWN = auto()
    UNSEEN = auto()  # in a censored record: takes no part, but still counts for its team


class FlightMode(IntEnum):
    """How an aircraft moves this turn."""

    GROUNDED = 0
    ORDERED = auto()
    STALLED = auto()
    BLACKED_OUT = auto()
    FALLING = auto()


class HitLocation(IntEnum):
    """Where a hit lands. As an aim, AIRFRAME is no aim."""

    AIRFRAME = 0
    ENGINE = auto()
    CREW = auto()


class Seeker(IntEnum):
    INFRARED = 0
    RADAR = auto()


class WreckKind(IntEnum):
    EXPLODES = 0
    BURNS = auto()
    SPIRALS = auto()


class WoundCause(IntEnum):
    GUNFIRE = 0
    EXPLOSION = auto()
    FIRE = auto()
    IMPACT = auto()


class RevealCause(IntEnum):
    ATTACK = 0
    ZONE = auto()


class EndReason(IntEnum):
    UNDECIDED = 0
    ELIMINATION = auto()
    OBJECTIVE = auto()
    ZONE = auto()
    TURN_LIMIT = auto()


class CommandKind(IntEnum):
    NO_COMMAND = 0
    ATTACK = auto()
    COVER = auto()
    FORM_UP = auto()
    ENGAGE = auto()
    BREAK_OFF = auto()


class Unable(IntEnum):
    """Why an aircraft cannot obey its command."""

    ABLE = 0
    LOST = auto()
    NO_CONTROL = auto()
    LEADER_LOST = auto()
    TARGET_UNSPOTTED = auto()
    TARGET_LOST = auto()
    TARGET_IN_COVER = auto()
    NO_AMMUNITION = auto()


class TermRole(IntEnum):
    """What a term of a roll is added to."""

    MODIFIERS = 0
    BASIS = auto()
    HARDER = auto()


class TermSource(IntEnum):
    """Where a term of a roll comes from."""

    BASE = 0
    ATTACK_BONUS = auto()
    DEXTERITY = auto()
    LINKED_GUNS = auto()
    EDGE = auto()
    STRAIN = auto()
    UNTRAINED = auto()
    AIM = auto()
    RANGE = auto()
    ARMOUR = auto()
    SPEED = auto()
    DEFENSIVE = auto()
    COVER = auto()
    PILOTING = auto()
    CONSTITUTION = auto()
    INTELLIGENCE = auto()
    PILOT_BONUS = auto()
    HALF_HP = auto()
    ENGINE_DAMAGE = auto()
    CATASTROPHE = auto()
    FLARE = auto()
    NEAR = auto()
    BEHIND = auto()
    VISIBILITY = auto()


class EventKind(IntEnum):
    MANEUVER_POINTS = auto()
    STALL = auto()
    FLARE = auto()
    EVASION = auto()
    INITIATIVE = auto()
    FLIGHT = auto()
    MISSILE_FLIGHT = auto()
    CRASH = auto()
    REVEALED = auto()
    BURST = auto()
    GROUND_FIRE = auto()
    STRAFE = auto()
    STRAFE_ATTACK = auto()
    MISSILE_LAUNCH = auto()
    MISSILE_HIT = auto()
    MISSILE_SPENT = auto()
    CRITICAL = auto()
    DAMAGE = auto()
    ENGINE_CHECK = auto()
    ENGINE_WEAKENED = auto()
    ENGINE_STALL = auto()
    CREW_HIT = auto()
    WOUND = auto()
    CREW_KILLED = auto()
    WRECK = auto()
    FALL = auto()
    LOST = auto()
    STALL_RECOVERY = auto()
    RECOVERED = auto()
    RESTART = auto()
    BLACKOUT_TASK = auto()
    BLACKOUT = auto()
    WAKES = auto()
    AIRFRAME_STRESS = auto()
    BAIL_OUT = auto()
    PARACHUTE = auto()
    IMPACT = auto()
    SPOTTED = auto()
    CONTEST = auto()
    EDGE = auto()
    CONTROL_POINT = auto()
    TEAM_OUT = auto()
