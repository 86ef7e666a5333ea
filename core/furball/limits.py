"""The scale of the game and the sizes of its records, shared by the rules and by plain data."""

RULES_VERSION = 1

CM_PER_M = 100
CM_PER_POINT = 1_000
CM_PER_LEVEL = 1_000
FACINGS = 12
IMPULSES = 10

# One point of flight along each facing, clockwise from north (+y).
EAST_CM = (0, 500, 866, 1000, 866, 500, 0, -500, -866, -1000, -866, -500)
NORTH_CM = (1000, 866, 500, 0, -500, -866, -1000, -866, -500, 0, 500, 866)

LEVELS_DOWN_PER_POINT = 2
MAX_LEGS = 6
MAX_STEPS = 6
MAX_BURSTS = 3
MANEUVER_POINT_CHOICES = (0, 1, 2, 4)

MAX_TEAMS = 4
MAX_AIRCRAFT = 16
MAX_GROUND_UNITS = 32
MAX_CREW = 10
MAX_GUN_GROUPS = 10
MAX_MISSILE_KINDS = 2
MAX_MISSILES_CARRIED = 8
MAX_MISSILES = MAX_AIRCRAFT * MAX_MISSILES_CARRIED

# These keep every position within 32 bits and every squared distance exact in a double.
MAX_ARENA_RADIUS_M = 50_000
MAX_LEVEL = 10_000
MAX_SPEED = 1_000
MAX_TURN_LIMIT = 1_000


def vertical_points(climb: int) -> int:
    """Rule 3.1: return the points that a change of level costs. The rules compile this same function."""
    return climb if climb >= 0 else -(climb // LEVELS_DOWN_PER_POINT)
