"""What compiled code needs to know to serialize one scenario in one encoding. `build_layout` fills it in."""

from enum import IntEnum, auto
from typing import Annotated

from furball.rules.enums import EventKind
from furball.rules.record import Array, Byte, Record

MAX_COLUMNS = 32
MAX_WORDS = 1_024
MAX_TEXT_BYTES = 64 * 1024  # more than a whole view may have


class Key(IntEnum):
    """The words that compiled code writes by name. They are the first of a layout's words."""

    TURN = 0
    TEAMS = auto()
    AIRCRAFT = auto()
    GROUND = auto()
    MISSILES = auto()
    AWAITING = auto()
    TEAM = auto()
    REASON = auto()
    WINNER = auto()
    INDEX = auto()
    CARD = auto()
    ROUNDS = auto()
    CREW_HP = auto()
    CREW_ABOARD = auto()
    FLARES = auto()
    KIND = auto()
    IMPULSE = auto()
    UNIT = auto()
    TARGET = auto()
    MISSILE = auto()
    CREW_MEMBER = auto()
    AMOUNT = auto()
    DETAIL = auto()
    ROLL = auto()
    PATH = auto()
    DICE = auto()
    VALUE = auto()
    OUTCOME = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    DIFFICULTY = auto()
    SECOND = auto()
    COMMAND = auto()
    LEADER = auto()
    UNABLE = auto()


class Form(IntEnum):
    """How a stored number is written."""

    INTEGER = 0
    FLAG = auto()  # true unless it is 0
    DECIMAL = auto()  # divided by the column's divisor
    WORD = auto()  # the word that it numbers, counting from the column's first


class Column(Record):
    """One field of plain data, and where a record holds it."""

    key: int  # a word
    offset: int
    is_byte: bool
    form: Form
    divisor: int
    first_word: int
    is_optional: bool
    absent: int  # the stored value at which an optional field is left out


class Table(Record):
    count: int
    columns: Annotated[Array[Column], MAX_COLUMNS]


class Layout(Record):
    is_json: bool
    aircraft: Table
    team_only: Table  # an aircraft's numbers that only its own team is shown
    ground: Table
    missile: Table
    team: Table
    # The first word of each list of names.
    units: int
    teams: int
    missile_cards: int
    reasons: int
    kinds: int
    roles: int
    sources: int
    outcomes: int
    difficulties: int
    commands: int
    inabilities: int
    details: Annotated[Array[int], len(EventKind) + 1]  # by kind of event
    # Word n is the text from start n to start n + 1, in UTF-8. For JSON it is escaped, but has no quotes.
    starts: Annotated[Array[int], MAX_WORDS + 1]
    text: Annotated[Array[Byte], MAX_TEXT_BYTES]
